/* This reads a trace's metadata file, and tells of what is wrong with it. */
#include "loader/ctf/ctf.h"

#include <errno.h>

bool ctf_read_metadata(struct source *source, const char *path, struct text *out, struct error *err)
{
	struct stat status;
	struct file file;

	if (lstat(path, &status) < 0)
		return error_set(err, NO_OFFSET, "%s; the streams cannot be read without it", strerror(errno));
	if (S_ISLNK(status.st_mode))
		return error_set(err, NO_OFFSET,
				 "is a symbolic link, which is not followed; cp -rL makes a plain copy");
	if (!file_open(&file, path, err))
		return false;
	if (file.size > CTF_LARGEST_METADATA)
		error_set(err, NO_OFFSET, "is larger than the limit of %d MiB", CTF_LARGEST_METADATA >> 20);
	else
		file_append(&file, 0, file.size, out, err);
	if (source->file.fd < 0)
		source->file = file;
	else
		file_close(&file);
	return !err->is_set;
}

void ctf_report_faults(struct ctf *ctf, struct ctf_trace *trace)
{
	vec_each(fault, trace->metadata.faults) {
		error_wrap(fault, "%s" CTF_METADATA_FILE, trace->folder);
		source_add_damage(ctf->source, fault);
	}
}
