/*
 * A CTF trace: its metadata in either language, two stream files and the index of the first, with separators between.
 */
#include <fcntl.h>
#include <unistd.h>

#include "tests/fuzz/support/trial.h"
#include "tests/fuzz/target.h"
#include "tests/support/check.h"
#include "tests/support/scratch.h"

#define SEPARATOR "\n====\n"

static const char *const names[] = { "metadata", "stream_0", "stream_1", "index/stream_0.idx" };

static struct slice cut_part(struct slice *rest)
{
	const char *end = memmem(rest->at, rest->len, SEPARATOR, strlen(SEPARATOR));
	struct slice part = { rest->at, end ? (size_t)(end - rest->at) : rest->len };

	*rest = slice_from(*rest, part.len + strlen(SEPARATOR));
	return part;
}

/* Returns the folder. Its files are made once, and stay open. */
static const char *write_trace(struct slice rest)
{
	static const char *folder;
	static int fds[COUNT_OF(names)];

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct slice part = cut_part(&rest);

		if (!folder)
			fds[i] = open(scratch_write(part, "trace/%s", names[i]), O_WRONLY | O_CLOEXEC);
		assert_int_equal(pwrite(fds[i], part.at, part.len, 0), part.len);
		assert_int_equal(ftruncate(fds[i], (off_t)part.len), 0);
	}
	if (!folder)
		folder = scratch_path("trace");
	return folder;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice bytes = { size ? (const char *)data : "", size };
	struct trial trial = trial_for(bytes);
	SCOPED(opened) opened = { 0 };

	opened.trace =
		trace_open(&(struct source_request){ .path = write_trace(bytes) }, 1, &trial.options, &opened.refusal);
	if (opened.trace) {
		trace_wait_indexed(opened.trace);
		work_out_parts(&opened, trial.parts);
	} else {
		assert_true(opened.refusal.is_set);
	}
	return 0;
}
