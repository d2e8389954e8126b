/* The text of real events, against libtraceevent's and the kernel's own. */
#include <event-parse.h>

#include "base/clock.h"
#include "loader/tracecmd/dat.h"
#include "model/formatter.h"
#include "tests/support/check.h"
#include "tests/support/rows.h"

static struct tep_handle *oracle_for(struct recording *recording)
{
	const struct dat *dat = recording->sources.at[0]->reader_state;
	struct tep_handle *tep = tep_alloc();
	SCOPED(text) text = { 0 };

	tep_set_long_size(tep, (int)dat->source->target.long_size);
	tep_set_local_bigendian(tep, HOST_IS_BIG_ENDIAN);
	tep_set_file_bigendian(tep, dat->swap != HOST_IS_BIG_ENDIAN);
	assert_true(recording_load_text(recording, dat->kallsyms_text, &text, &(struct error){ 0 }));
	tep_parse_kallsyms(tep, text_terminated(&text));
	vec_each(row, recording->header.rows)
		if (row->link == LINK_TEXT && strcmp(row->label, "Printk formats") == 0 &&
		    recording_load_text(recording, row->number, &text, &(struct error){ 0 }))
			tep_parse_printk_formats(tep, text_terminated(&text));
	return tep;
}

/* Only formats that occur are parsed, which saves most of the time. */
static struct tep_event *oracle_event(struct tep_handle *tep, const struct recording *recording,
				      const struct event_type *type)
{
	const struct dat *dat = recording->sources.at[0]->reader_state;
	const struct dat_format *format = &dat->formats.at[type->number - TYPE_FIRST_EVENT];

	if (!tep_find_event(tep, (int)type->id))
		assert_int_equal(tep_parse_event(tep, format->text.at, format->text.len, format->system), 0);
	return tep_find_event(tep, (int)type->id);
}

/* The right text of each is tested in test_printer.c, or against the kernel's below. */
static bool is_misprinted_by_oracle(const struct event_type *type)
{
	static const char *const names[] = { "timer_start", "bprint", "demo_fields" };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(type->name, names[i]) == 0)
			return true;
	return type_is_stack(type) || (type->target->long_size == 4 && strcmp(type->name, "sys_exit") == 0);
}

static void squeeze(struct text *text)
{
	size_t kept = 0;

	for (size_t i = 0; i < text->len; i++)
		if (!strchr(" \t\n", text->at[i]))
			text->at[kept++] = text->at[i];
	text->len = kept;
}

static size_t compare_with_oracle(struct trace *trace)
{
	struct tep_handle *tep = oracle_for(trace->recording);
	struct formatter *formatter = formatter_borrow(trace, PRINT_UNESCAPED);
	SCOPED(merge) merge = merge_start(trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);
	SCOPED(text) ours = { 0 };
	SCOPED(text) theirs = { 0 };
	struct trace_seq printed;
	size_t compared = 0;
	struct row row;

	trace_seq_init(&printed);
	while (merge_next(&merge, &row) == MERGE_ROW) {
		if (row.gap_row || row.stream->buffer->is_text || is_misprinted_by_oracle(row.type) ||
		    (oracle_event(tep, trace->recording, row.type)->flags & TEP_EVENT_FL_FAILED))
			continue;
		struct tep_record record = { .data = (void *)row.payload.at, .size = (int)row.payload.len };

		trace_seq_reset(&printed);
		tep_print_event(tep, &printed, &record, "%s", TEP_PRINT_INFO);
		ours.len = theirs.len = 0;
		text_add(&theirs, (struct slice){ printed.buffer, printed.len });
		formatter_text(formatter, &row, &ours);
		squeeze(&ours);
		squeeze(&theirs);
		check(slice_equal(text_slice(&ours), text_slice(&theirs)), "%s, %s:\n%s\n%s", trace->recording->name,
		      row.type->name, text_terminated(&ours), text_terminated(&theirs));
		compared++;
	}
	trace_seq_destroy(&printed);
	formatter_return(formatter);
	tep_free(tep);
	return compared;
}

TEST(the_samples_print_as_in_libtraceevent_but_for_spacing)
{
	assert_true(sum_over_samples(compare_with_oracle) > 70000);
}

/* What follows the time stamps in the kernel's text, which is from another run and so has other times. */
static void read_kernel_text(struct text *out)
{
	SCOPED(text) whole = { 0 };
	struct error err = { 0 };
	struct file file;

	assert_true(file_open(&file, "tests/data/printk.kernel.txt", &err) &&
		    file_append(&file, 0, file.size, &whole, &err));
	file_close(&file);
	for (struct slice rest = text_slice(&whole); rest.len;) {
		struct slice line = slice_cut(&rest, '\n');

		if (slice_contains(line, "w-printk-"))
			slice_cut(&line, ':');
		slice_eat(&line, " ");
		if (!slice_eat(&line, "#") && !slice_is(line, "<stack trace>"))
			text_printf(out, "%.*s\n", SLICE_ARGS(line));
	}
}

TEST(trace_printk_prints_as_in_the_kernel)
{
	struct trace *trace = must_open("tests/data/printk.dat");
	struct formatter *formatter = formatter_borrow(trace, PRINT_UNESCAPED);
	SCOPED(seen_rows) rows = rows_of(trace, NULL);
	SCOPED(text) expected = { 0 };
	SCOPED(text) ours = { 0 };

	read_kernel_text(&expected);
	/* The kernel's __print_hex() leaves out the space after the sixteenth byte, and we do not. */
	const char *joined = strstr(text_terminated(&expected), " 0050 ");

	assert_non_null(joined);
	text_insert_fill(&expected, (size_t)(joined - expected.at) + 3, ' ', 1);
	vec_each(seen, rows.all) {
		SCOPED(held_row) held = trace_row(trace, &seen->position);
		SCOPED(text) text = { 0 };

		if (strcmp(held.row.type->system, "demo") == 0)
			text_printf(&ours, "%s: ", held.row.type->name);
		formatter_text(formatter, &held.row, &text);
		for (struct slice rest = text_slice(&text); rest.len;) {
			struct slice line = slice_cut(&rest, '\n');

			slice_eat(&line, "\t");
			text_printf(&ours, "%.*s\n", SLICE_ARGS(line));
		}
	}
	formatter_return(formatter);
	trace_close(trace);
	for (struct slice left = text_slice(&ours), right = text_slice(&expected); left.len || right.len;) {
		struct slice our_line = slice_cut(&left, '\n'), their_line = slice_cut(&right, '\n');

		check(slice_equal(our_line, their_line), "\n%.*s\n%.*s", SLICE_ARGS(our_line), SLICE_ARGS(their_line));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_samples_print_as_in_libtraceevent_but_for_spacing),
		cmocka_unit_test(trace_printk_prints_as_in_the_kernel),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
