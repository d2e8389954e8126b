/* The store of marks and its format; and that a bookmark finds its row again, in the recording and in its exports. */
#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

#include "export/notes.h"
#include "model/notes/recalled.h"
#include "model/order/merge.h"
#include "tests/support/check.h"
#include "tests/support/opened.h"
#include "tests/support/scratch.h"

#define SAMPLES "tests/data/"

static struct kept_mark mark_at(int64_t time, char letter, const char *note)
{
	return (struct kept_mark){ .at = { .time = time }, .letter = letter, .note = note };
}

static bool change(uint64_t size, const struct kept_mark *before, const struct kept_mark *after, struct error *err)
{
	return store_change_mark((struct fingerprint){ .size = size },
				 &(struct mark_change){ .before = before, .after = after }, err);
}

static struct notebook stored(uint64_t size)
{
	struct notebook notebook = { 0 };
	struct error err = { 0 };

	check(store_read(SHELF_MARKS, (struct fingerprint){ .size = size }, &notebook, &err), "%s", err.text);
	return notebook;
}

/* The sample is never made again: users have such files. */
TEST(version_1_is_read_and_written_as_it_was)
{
	SCOPED(text) sample = { 0 };
	SCOPED(text) printed = { 0 };
	SCOPED(notebook) notebook = { 0 };
	struct error err = { 0 };
	const struct kept_mark first = { .at = { .time = 13962144443, .cpu = 1 },
					 .letter = 'a',
					 .note = "it \"begins\" here \u2192 \u00e9" };
	const struct kept_mark second = {
		.at = { .time = -5, .kind = ROW_STACK, .cpu = CPU_UNKNOWN, .task = 231, .twins = 2 }, .letter = '7'
	};

	assert_true(file_load(SAMPLES "notes-v1.json", &sample, &err));
	check(notebook_parse(&notebook, text_slice(&sample), &err), "%s", err.text);
	assert_int_equal(notebook.marks.list.count, 3);
	assert_true(kept_mark_equal(&notebook.marks.list.at[0], &first));
	assert_true(kept_mark_equal(&notebook.marks.list.at[1], &second));
	assert_int_equal(notebook.marks.list.at[2].letter, NO_LETTER);
	assert_int_equal(notebook.dismissed.list.at[0].at.kind, ROW_SIDE_BAND);
	assert_string_equal(notebook.places.at[0].filters[1].text, "CPU == 1");
	assert_true(notebook.places.at[0].filters[1].is_inverted && !notebook.places.at[0].filters[0].is_off);
	notebook_print(&notebook, &printed);
	assert_string_equal(text_terminated(&printed), text_terminated(&sample));
}

TEST(a_file_that_is_not_understood_is_never_replaced)
{
	static const struct {
		const char *json, *complaint;
	} cases[] = {
		{ "", "damaged" },
		{ "{\"trnav_notes\": 1, \"marks\": [{\"time\": 1", "damaged" },
		{ "{\"trnav_notes\": 1} {\"trnav_notes\": 1}", "damaged" },
		{ "[]", "damaged" },
		{ "{\"trnav_notes\": 1, \"marks\": {}}", "\"marks\"" },
		{ "{\"trnav_notes\": 1, \"marks\": [null]}", "\"time\"" },
		{ "{\"trnav_notes\": 1, \"marks\": [{\"time\": 1, \"cpu\": -1}]}", "\"cpu\"" },
		{ "{\"trnav_notes\": 1, \"marks\": [{\"time\": 1, \"letter\": \"\\u001b\"}]}", "\"letter\"" },
		{ "{\"trnav_notes\": 1, \"places\": [{\"time\": 1, \"file\": \"x\", \"filters\": [1]}]}", "\"text\"" },
		{ "{\"trnav_notes\": 2, \"marks\": 5}", "later trnav" },
	};
	const struct kept_mark mark = mark_at(1, 'a', NULL);

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *path = scratch_write(slice_of(cases[i].json), "state/trnav/notes/1-00000000.json");
		SCOPED(text) after = { 0 };
		struct error err = { 0 };

		assert_false(change(1, NULL, &mark, &err));
		check_contains(err.text, cases[i].complaint);
		assert_true(file_load(path, &after, &(struct error){ 0 }));
		assert_string_equal(text_terminated(&after), cases[i].json);
	}
}

TEST(a_note_is_made_safe_to_display)
{
	const char *json = "{\"trnav_notes\": 1, \"marks\": [{\"time\": 1, \"note\": \"a\\u001b[2J\\n\\u0000b\"}]}";
	SCOPED(notebook) notebook = { 0 };

	assert_true(notebook_parse(&notebook, slice_of(json), &(struct error){ 0 }));
	assert_string_equal(notebook.marks.list.at[0].note, "a\\x1b[2J\\n\\x00b");
}

TEST(a_change_to_what_another_has_changed_keeps_both)
{
	const struct kept_mark bare = mark_at(1, 'a', NULL), mine = mark_at(1, 'a', "mine");
	const struct kept_mark theirs = mark_at(1, 'a', "theirs");
	struct error err = { 0 };

	assert_true(change(2, NULL, &bare, &err) && change(2, &bare, &theirs, &err) && change(2, &bare, &mine, &err) &&
		    change(2, &bare, NULL, &err));
	SCOPED(notebook) notebook = stored(2);

	assert_int_equal(notebook.marks.list.count, 2);
	assert_true(kept_marks_have(&notebook.marks, &mine) && kept_marks_have(&notebook.marks, &theirs));
}

TEST(writers_that_race_lose_nothing)
{
	enum { WRITERS = 3, EACH = 15 };
	int status;

	for (int writer = 0; writer < WRITERS; writer++) {
		if (fork())
			continue;
		for (int i = 0; i < EACH; i++) {
			struct kept_mark mark = mark_at(writer * EACH + i, 'a', "note");

			change(3, NULL, &mark, &(struct error){ 0 });
		}
		_exit(0);
	}
	while (wait(&status) > 0)
		assert_int_equal(status, 0);
	SCOPED(notebook) notebook = stored(3);

	assert_int_equal(notebook.marks.list.count, WRITERS * EACH);
}

TEST(only_the_latest_places_are_kept_and_each_once)
{
	const struct fingerprint fingerprint = { .size = 4 };
	SCOPED(notebook) notebook = { 0 };
	struct error err = { 0 };

	for (int64_t i = 0; i < 40; i++)
		assert_true(store_add_place(fingerprint, &(struct kept_place){ .file = "f", .at.time = i / 2 }, &err));
	assert_true(store_read(SHELF_PLACES, fingerprint, &notebook, &err));
	assert_int_equal(notebook.places.count, MOST_PLACES);
	for (size_t i = 0; i < MOST_PLACES; i++)
		assert_int_equal(notebook.places.at[i].at.time, 19 - i);
}

static const char *const samples[] = {
	SAMPLES "cyclictest.dat",	    SAMPLES "instances-v7-zlib.dat", SAMPLES "time-date.dat",
	SAMPLES "clock-tsc2nsec.dat",	    SAMPLES "perf-callchain.data",   SAMPLES "perf-group-read.data",
	SAMPLES "perf-threads.data",	    SAMPLES "perf-no-time.data",     SAMPLES "printk.kernel.txt",
	SAMPLES "s390x-function-graph.dat", SAMPLES "lost-midstream.dat",
};

enum { ROWS_TRIED = 60 };

struct positions {
	VEC(struct position) list;
};

static void positions_free(struct positions *positions)
{
	vec_free(positions->list);
}

/* Takes runs of neighbours, as those are the rows that could be mistaken for each other; and each gap row. */
static struct positions some_rows(struct trace *trace, struct selection *selection)
{
	uint64_t period = MAX(trace_totals(trace).events * 4 / ROWS_TRIED, 4), number = 0;
	SCOPED(merge) merge = merge_start(trace, selection, POSITION_START, FORWARD, NO_DEADLINE);
	struct positions rows = { 0 };
	struct row row;

	while (merge_next(&merge, &row) == MERGE_ROW)
		if (number++ % period < 4 || row.gap_row)
			vec_push(rows.list, row.position);
	return rows;
}

static struct opened open_indexed(const char *path, int64_t time_offset)
{
	struct opened opened = OPENED_FROM_PATHS(&(struct trace_options){ .open.time_offset = time_offset }, path);

	trace_wait_indexed(opened.trace);
	return opened;
}

TEST(a_bookmark_finds_its_row_whatever_the_offset)
{
	for (size_t i = 0; i < COUNT_OF(samples); i++) {
		SCOPED(opened) plain = open_indexed(samples[i], 0);
		SCOPED(opened) shifted = open_indexed(samples[i], 123456789);
		SCOPED(positions) rows = some_rows(plain.trace, NULL);
		struct position found;

		assert_true(rows.list.count);
		vec_each(row, rows.list) {
			struct bookmark bookmark = bookmark_of(plain.trace, row);

			check(bookmark_find(shifted.trace, shifted.trace->recording->sources.at[0], &bookmark,
					    &found) &&
				      position_same_row(&found, row),
			      "%s at %" PRId64, samples[i], row->time);
		}
	}
}

/* Returns a text that every format keeps: the row's task, and the end of its event's name. */
static const char *signature(struct trace *trace, const struct position *position, struct text *out)
{
	SCOPED(held_row) held = trace_row(trace, position);
	const char *name = held.row.type->plain_name;

	out->len = 0;
	if (held.row.gap_row)
		text_string(out, "gap");
	else
		text_printf(out, "%d %s", held.row.task, strrchr(name, ':') ? strrchr(name, ':') + 1 : name);
	return text_terminated(out);
}

static void check_notes_in_export(const char *sample, const char *format, const char *filter)
{
	SCOPED(opened) input = open_indexed(sample, 1000250);
	SCOPED(filter_stack) filters = { .trace = input.trace };
	SCOPED(export) export = {
		.options.may_replace = true, .filters = &filters, .from = POSITION_START, .to = POSITION_END
	};
	SCOPED(text) text = { 0 };

	if (filter)
		filter_stack_push(&filters, filter, must_parse(input.trace, filter), false);
	SCOPED(positions) rows = some_rows(input.trace, filter_stack_top(&filters));

	vec_each(row, rows.list)
		export_offer_note(&export, row, NO_LETTER, signature(input.trace, row, &text));
	assert_true(export_choose_format(&export.options, format, &export.fault));
	check(export_open(&export, scratch_path(format)) && export_run(&export), "%s", export.fault.text);
	SCOPED(opened) output = open_indexed(scratch_path(format), -77);
	SCOPED(recalled) recalled = { 0 };
	struct position found;

	recalled_load(&recalled, output.trace);
	assert_true(rows.list.count);
	assert_int_equal(recalled.marks.count, rows.list.count);
	vec_each(mark, recalled.marks)
		check(bookmark_find(output.trace, mark->source, &mark->kept.at, &found) &&
			      strcmp(signature(output.trace, &found, &text), mark->kept.note) == 0,
		      "%s as %s with %s: %s at %" PRId64 " is not on %s", sample, format, filter ?: "no filter",
		      mark->kept.note, mark->kept.at.time, text_terminated(&text));
}

TEST(an_export_has_its_notes_on_the_same_events)
{
	static const char *const inputs[] = { SAMPLES "cyclictest.dat",	     SAMPLES "instances-v7-zlib.dat",
					      SAMPLES "time-date.dat",	     SAMPLES "clock-tsc2nsec.dat",
					      SAMPLES "perf-callchain.data", SAMPLES "s390x-function-graph.dat",
					      SAMPLES "lost-midstream.dat" };
	static const char *const formats[] = { "dat", "perfetto", "ctf", "ftrace" };

	for (size_t i = 0; i < COUNT_OF(inputs); i++) {
		for (size_t j = 0; j < COUNT_OF(formats); j++) {
			check_notes_in_export(inputs[i], formats[j], NULL);
			check_notes_in_export(inputs[i], formats[j], "PID != 0");
		}
	}
	check_notes_in_export(SAMPLES "latency-v7-zstd.dat", "ftrace", NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(version_1_is_read_and_written_as_it_was),
		cmocka_unit_test(a_file_that_is_not_understood_is_never_replaced),
		cmocka_unit_test(a_note_is_made_safe_to_display),
		cmocka_unit_test(a_change_to_what_another_has_changed_keeps_both),
		cmocka_unit_test(writers_that_race_lose_nothing),
		cmocka_unit_test(only_the_latest_places_are_kept_and_each_once),
		cmocka_unit_test(a_bookmark_finds_its_row_whatever_the_offset),
		cmocka_unit_test(an_export_has_its_notes_on_the_same_events),
	};

	setenv("XDG_STATE_HOME", scratch_path("state"), true);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
