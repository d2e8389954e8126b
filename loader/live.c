#include "loader/live.h"

#include <sys/resource.h>
#include <sys/statvfs.h>

#include "base/text/number.h"

static bool declare_at_once(struct intake *intake, void (*change)(struct intake *intake))
{
	change(intake);
	return true;
}

struct intake intake_for_opening(struct source *source)
{
	return (struct intake){ .source = source, .declare = declare_at_once };
}

void source_stage_saved_name(struct source *source, int32_t task, struct task_name name)
{
	if (source->recording->is_staging)
		vec_push(source->growth.names, (struct staged_name){ .task = task, .name = name });
	else
		source_replace_saved_name(source, task, name);
}

uint64_t source_room_in_spool(const struct source *source, int spool_fd, uint64_t size, struct error *cause)
{
	uint64_t most = source->options.most_kept ?: UINT64_MAX, half = UINT64_MAX;
	struct statvfs disk;
	struct rlimit file_size;

	if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur != RLIM_INFINITY)
		most = MIN(most, file_size.rlim_cur);
	if (fstatvfs(spool_fd, &disk) == 0 && disk.f_blocks)
		half = ((uint64_t)disk.f_bavail * disk.f_frsize + size) / 2;
	if (size >= most)
		error_set(cause, NO_OFFSET, "the limit of %s is reached", byte_size(most).text);
	else if (size >= half)
		error_set(cause, NO_OFFSET, "its %s take half of the free disk; TMPDIR chooses another",
			  byte_size(size).text);
	return cause->is_set ? 0 : MIN(most, half) - size;
}
