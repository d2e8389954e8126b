/*
 * A CTF trace: its metadata in either language, two stream files and the index of the first, with separators between.
 */
#include "tests/fuzz/target.h"
#include "tests/support/check.h"
#include "tests/support/scratch.h"
#include "tests/support/workout.h"

#define SEPARATOR "\n====\n"

static const char *const names[] = { "metadata", "stream_0", "stream_1", "index/stream_0.idx" };

static struct slice cut_part(struct slice *rest)
{
	const char *end = memmem(rest->at, rest->len, SEPARATOR, strlen(SEPARATOR));
	struct slice part = { rest->at, end ? (size_t)(end - rest->at) : rest->len };

	*rest = slice_from(*rest, part.len + strlen(SEPARATOR));
	return part;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice rest = { size ? (const char *)data : "", size };
	SCOPED(opened) opened = { 0 };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		scratch_write(cut_part(&rest), "trace/%s", names[i]);
	opened.trace = trace_open(&(struct source_request){ .path = scratch_path("trace") }, 1,
				  &(struct trace_options){ .threads = 2 }, &opened.refusal);
	if (opened.trace) {
		trace_wait_indexed(opened.trace);
		work_out(&opened);
	} else {
		assert_true(opened.refusal.is_set);
	}
	return 0;
}
