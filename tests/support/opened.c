#include "tests/support/opened.h"

#include <inttypes.h>

#include "base/clock.h"
#include "model/formatter.h"
#include "report/overview.h"
#include "tests/support/check.h"

struct opened opened_from_bytes(struct slice bytes, const struct open_options *options)
{
	struct trace_options all = { .threads = 2 };
	struct opened opened = { 0 };

	if (options)
		all.open = *options;
	opened.trace = open_bytes(bytes, &all, &opened.refusal);
	return opened;
}

struct opened opened_with_plugins(struct slice bytes)
{
	struct opened opened = { 0 };

	opened.trace = open_bytes(bytes, &(struct trace_options){ .threads = 2, .plugins.use = PLUGINS_EVERYWHERE },
				  &opened.refusal);
	return opened;
}

struct opened opened_from(struct dat_file *file, const struct open_options *options)
{
	SCOPED(text) bytes = { 0 };

	dat_file_bytes(file, &bytes);
	struct opened opened = opened_from_bytes(text_slice(&bytes), options);

	check(opened.trace, "refused: %s", opened.refusal.text);
	return opened;
}

struct opened opened_from_paths(const char *const *paths, const struct trace_options *options)
{
	VEC(struct source_request) requests = { 0 };
	struct opened opened = { 0 };

	for (; *paths; paths++)
		vec_push(requests, (struct source_request){ .path = *paths });
	opened.trace = trace_open(requests.at, requests.count,
				  options ? options : &(struct trace_options){ .threads = 2 }, &opened.refusal);
	vec_free(requests);
	check(opened.trace, "refused: %s", opened.refusal.text);
	trace_wait_indexed(opened.trace);
	return opened;
}

void opened_free(struct opened *opened)
{
	if (opened->trace)
		trace_close(opened->trace);
	text_free(&opened->said);
}

const char *opened_rows(struct opened *opened)
{
	SCOPED(merge) merge = merge_start(opened->trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);
	struct text *out = &opened->said;
	struct row row;

	for (out->len = 0; merge_next(&merge, &row) == MERGE_ROW;) {
		text_string(out, out->len ? " " : "");
		if (!row.gap_row)
			text_printf(out, "%" PRId64, row.event->time);
		else if (row.gap_row->lost != COUNT_UNKNOWN)
			text_printf(out, "lost:%" PRId64, row.gap_row->lost);
		else
			text_string(out, row.gap_row->damage ? "damage" : "lost:?");
		if (row.event->cpu || row.stream->buffer->name[0])
			text_printf(out, "@%s%u", row.stream->buffer->name, row.event->cpu);
	}
	return text_terminated(out);
}

const char *opened_lines(struct opened *opened, const char *filter)
{
	SCOPED(merge) merge = merge_start(opened->trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);
	struct formatter *formatter = formatter_borrow(opened->trace, PRINT_ONE_LINE);
	struct filter *parsed = must_parse(opened->trace, filter);
	struct text *out = &opened->said;
	struct row row;

	for (out->len = 0; merge_next(&merge, &row) == MERGE_ROW;) {
		if (row.gap_row || !filter_matches(parsed, formatter, &row))
			continue;
		formatter_task(formatter, &row, out);
		text_char(out, ' ');
		formatter_text(formatter, &row, out);
		if (row_has_chain(&row))
			frames_print(formatter_frames(formatter, &row), " <- ", " <- ", out);
		text_char(out, '\n');
	}
	filter_free(parsed);
	formatter_return(formatter);
	return text_terminated(out);
}

static void add_line(void *context, bool is_damage, const char *description)
{
	(void)is_damage;
	text_printf(context, "%s\n", description);
}

const char *opened_trouble(struct opened *opened)
{
	opened->said.len = 0;
	overview_verify_texts(opened->trace);
	overview_visit_trouble(opened->trace, add_line, &opened->said);
	return text_terminated(&opened->said);
}

const char *opened_property_list(struct opened *opened, const struct property_list *properties)
{
	opened->said.len = 0;
	property_list_print(properties, &opened->said);
	return text_terminated(&opened->said);
}

void ring_add_at(struct made_ring *ring, const uint64_t *times)
{
	for (; *times; times++)
		ring_add(ring, *times, EV_SOFTIRQ, 1, DATA(NUM(1)));
}
