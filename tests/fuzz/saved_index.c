/*
 * Changes to a sound saved index, which must change no answer. A file from elsewhere would fail at the identity of the
 * recording, so the input is a length to cut off, and then offsets with a byte to flip there.
 */
#include <fcntl.h>
#include <unistd.h>

#include "export/index_file.h"
#include "loader/index/saved_index.h"
#include "model/state/saved_history.h"
#include "report/states.h"
#include "tests/fuzz/target.h"
#include "tests/support/check.h"
#include "tests/support/opened.h"

static char folder[] = "/tmp/trnav-fuzz-XXXXXX", *path, *index_path;
static struct text sound, expected;

static void answer(enum index_use use, struct text *out)
{
	SCOPED(opened) opened =
		OPENED_FROM_PATHS((&(struct trace_options){ .open.index_use = use, .threads = 1 }), path);
	struct state_history *history = state_history_get(opened.trace, NULL);
	struct replay replay = { 0 };

	text_string(out, opened_rows(&opened));
	state_history_seek(history, &replay, &POSITION_END);
	states_add(FORMAT_JSONL, history, &replay, 0, 0, out);
	if (use == INDEX_TO_BE_SAVED)
		assert_true(index_file_write(history, &(struct error){ 0 }));
	replay_free(&replay);
	state_history_free(history);
}

static void clean_up(void)
{
	unlink(path);
	unlink(index_path);
	rmdir(folder);
}

static void prepare(void)
{
	char *sample = realpath("tests/data/s390x-lost.dat", NULL);

	assert_non_null(mkdtemp(folder));
	path = memory_printf("%s/link", folder);
	index_path = memory_printf("%s" SAVED_INDEX_SUFFIX, path);
	assert_int_equal(symlink(sample, path), 0);
	atexit(clean_up);
	answer(INDEX_TO_BE_SAVED, &expected);
	assert_true(file_load(index_path, &sound, &(struct error){ 0 }));
	free(sample);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(text) changed = { 0 };
	SCOPED(text) found = { 0 };

	if (!path)
		prepare();
	text_add(&changed, text_slice(&sound));
	for (size_t at = 2; at + 3 <= size; at += 3)
		((uint8_t *)changed.at)[load_u16(data + at, false) % changed.len] ^= data[at + 2];
	changed.len -= size >= 2 && size % 3 == 0 ? load_u16(data, false) % changed.len : 0;
	int fd = open(index_path, O_WRONLY | O_TRUNC | O_CLOEXEC);

	assert_true(file_write(fd, text_slice(&changed)) && close(fd) == 0);
	answer(INDEX_IF_SAVED, &found);
	assert_true(slice_equal(text_slice(&found), text_slice(&expected)));
	return 0;
}
