/* Statistics against plain counting, and the filter of each group against its count. */
#include <inttypes.h>

#include "model/filter/filter_stack.h"
#include "report/stats_table.h"
#include "tests/support/check.h"
#include "tests/support/world.h"

enum { GROUPS_CHECKED = 12 };

static struct statistics *gather(const struct event_range *event_range, struct stats_query *query, const char *keys,
				 const char *measure)
{
	struct error err = { 0 };

	check(stats_query_set_keys(query, event_range->trace, slice_of(keys), &err), "%s: %s", keys, err.text);
	check(!measure || stats_query_set_measure(query, event_range->trace, slice_of(measure), &err), "%s", err.text);
	return statistics_gather(event_range, query, NULL, &err);
}

static void check_phrases(struct filter_stack *filters, const char *keys, const char *measure)
{
	struct trace *trace = filters->trace;
	struct event_range event_range = event_range_whole(trace, filter_stack_top(filters));
	SCOPED(stats_query) query = { 0 };
	SCOPED(text) phrase = { 0 };
	struct statistics *statistics = gather(&event_range, &query, keys, measure);
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);
	size_t count = statistics->groups.all.count;

	selection_wait_counted(trace, event_range.selection, NULL);
	assert_int_equal(statistics->whole.count + statistics->lacking + statistics->out_of_range,
			 selection_count(trace, event_range.selection).events);
	SCOPED(stats_table) table =
		stats_table_make(statistics, (struct table_sorting){ .column = stats_usual_order(&query) });

	for (size_t i = 0; i < count; i += 1 + count / GROUPS_CHECKED, phrase.len = 0) {
		const struct group *group = stats_table_group(&table, i);

		stats_phrase_group(statistics, group, formatter, &phrase);
		filter_stack_push(filters, "", must_parse(trace, text_terminated(&phrase)), false);
		selection_wait_counted(trace, filter_stack_top(filters), NULL);
		check(selection_count(trace, filter_stack_top(filters)).events == group->count,
		      "by %s: %s is not %" PRIu64, keys, phrase.at, group->count);
		filter_stack_remove(filters, filters->layers.count - 1);
	}
	formatter_return(formatter);
	statistics_free(statistics);
}

TEST(the_filter_of_a_group_picks_its_events)
{
	static const char *const queries[][2] = {
		{ "event" },	   { "task,cpu" },   { "system,buffer" },   { "file,context" }, { "prev_state" },
		{ "fields.pid" },  { "call_site" },  { "TIME / 1us,comm" }, { "ts" },		{ "text" },
		{ "ret < 0,vec" }, { "cpu", "big" }, { "comm", "a / b" },
	};

	for (uint64_t seed = 0; seed < seed_count(26); seed++) {
		SCOPED(world) world = { 0 };
		SCOPED(text) source = { 0 };
		const char *const *query = queries[seed % COUNT_OF(queries)];

		world_open(&world, seed, EVERY_HAZARD);
		SCOPED(filter_stack) filters = { .trace = world.trace };

		world_random_filter(&world, &source);
		if (seed / COUNT_OF(queries) % 2)
			filter_stack_push(&filters, "", must_parse(world.trace, text_terminated(&source)), seed % 2);
		check_phrases(&filters, query[0], query[1]);
	}
}

TEST(so_it_does_for_the_fields_of_a_real_kernel)
{
	static const char *const keys[] = {
		"call_site.function,gfp_flags", "dev,rwbs", "ptr", "ret", "id", "filename", "flags", "state"
	};
	struct trace *trace = must_open("tests/data/armv7l-events.dat");
	struct filter_stack filters = { .trace = trace };

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		check_phrases(&filters, keys[i], NULL);
	filter_stack_free(&filters);
	trace_close(trace);
}

TEST(a_range_has_just_its_events)
{
	for (uint64_t seed = 0; seed < seed_count(20); seed++) {
		SCOPED(world) world = { 0 };
		SCOPED(stats_query) query = { 0 };
		uint64_t expected[MOST_FAKE_STREAMS] = { 0 }, found[MOST_FAKE_STREAMS] = { 0 };

		world_open(&world, seed, EVERY_HAZARD);
		struct position a = world_random_position(&world), b = world_random_position(&world);
		struct event_range event_range = { .trace = world.trace,
						   .selection = NULL,
						   .from = position_before(&a, &b) ? a : b,
						   .to = position_before(&a, &b) ? b : a };
		struct statistics *statistics = gather(&event_range, &query, "cpu", seed % 2 ? "CPU" : NULL);

		vec_each(row, world.order)
			expected[row->position.stream] += row->made->kind == FAKE_EVENT &&
							  !position_before(&row->position, &event_range.from) &&
							  position_before(&row->position, &event_range.to);
		vec_each(group, statistics->groups.all)
			found[statistics_label(statistics, group, 0).number.bits] = group->count;
		assert_memory_equal(found, expected, sizeof(found));
		statistics_free(statistics);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_filter_of_a_group_picks_its_events),
		cmocka_unit_test(so_it_does_for_the_fields_of_a_real_kernel),
		cmocka_unit_test(a_range_has_just_its_events),
	};

	return cmocka_run_group_tests_name("statistics", tests, NULL, NULL);
}
