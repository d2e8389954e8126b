/* Recognising a format by its content, and handing the file to its reader. */
#include "loader/reader.h"
#include "loader/tracecmd/reader.h"

static const struct reader_ops *const readers[] = { &tracecmd_reader };

/* What people may well try, so that the message can say what it is. */
static const struct {
	const char *magic, *advice;
} strangers[] = {
	{ "PERFILE2", "is a perf recording, which this version cannot read" },
	{ "2ELIFREP", "is a perf recording, which this version cannot read" },
	{ "# tracer:", "is the text of a trace, which this version cannot read" },
	{ "\x28\xb5\x2f\xfd", "is compressed as a whole; unpack it with zstd -d" },
	{ "\x1f\x8b", "is compressed as a whole; unpack it with gzip -d" },
	{ "\xfd"
	  "7zXZ",
	  "is compressed as a whole; unpack it with xz -d" },
};

static bool choose_reader(struct recording *recording, struct error *err)
{
	char bytes[64];
	struct span head = { bytes, MIN(recording->file.size, sizeof(bytes)) };

	if (!head.len)
		return error_set(err, NO_OFFSET, "the file is empty");
	if (!file_read(&recording->file, 0, head.len, bytes, err))
		return false;
	for (size_t i = 0; i < COUNT_OF(readers); i++) {
		if (readers[i]->recognise(head)) {
			recording->reader = readers[i];
			return true;
		}
	}
	for (size_t i = 0; i < COUNT_OF(strangers); i++)
		if (span_eat(&head, strangers[i].magic))
			return error_set(err, NO_OFFSET, "%s", strangers[i].advice);
	return error_set(err, 0, "not a recording: it lacks the signature of a trace.dat");
}

struct recording *recording_open(const char *path, const struct open_options *options, struct error *err)
{
	struct recording *recording = recording_new(path, NULL);

	recording->options = *options;
	if (file_open(&recording->file, path, err) && choose_reader(recording, err) &&
	    recording->reader->open(recording, err))
		return recording;
	recording_close(recording);
	return NULL;
}
