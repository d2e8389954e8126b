/* Event counts and densities against plain counting, and the filters that are written for the user. */
#include <inttypes.h>

#include "model/filter/filter_stack.h"
#include "model/filter/phrases.h"
#include "model/stats/density.h"
#include "tests/support/check.h"
#include "tests/support/world.h"

static uint64_t count_with(struct filter_stack *filters, struct text *source)
{
	filter_stack_push(filters, "", must_parse(filters->trace, text_terminated(source)), false);
	selection_wait_counted(filters->trace, filter_stack_top(filters), NULL);
	uint64_t events = selection_count(filters->trace, filter_stack_top(filters)).events;

	filter_stack_remove(filters, filters->layers.count - 1);
	return events;
}

static void check_event_counts(struct filter_stack *filters)
{
	selection_wait_counted(filters->trace, filter_stack_top(filters), NULL);
	struct event_counts *event_counts = event_counts_gather(filters->trace, filter_stack_top(filters), NULL);
	SCOPED(text) phrase = { 0 };

	assert_int_equal(event_counts->events, selection_count(filters->trace, filter_stack_top(filters)).events);
	for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
		uint64_t sum = 0;

		vec_each(entry, event_counts->entries[dimension]) {
			phrase.len = 0;
			phrase_dimension(filters->trace->recording, dimension, &entry->value, 1, &phrase);
			check(count_with(filters, &phrase) == entry->events, "%s is not %" PRIu64, phrase.at,
			      entry->events);
			sum += entry->events;
		}
		/* Not every event's task is known. */
		assert_in_range(sum, dimension == DIMENSION_TASK ? 0 : event_counts->events, event_counts->events);
	}
	event_counts_free(event_counts);
}

static void check_density(struct filter_stack *filters, size_t intervals)
{
	selection_wait_counted(filters->trace, filter_stack_top(filters), NULL);
	struct density *density = density_gather(filters->trace, filter_stack_top(filters), intervals, NULL);
	SCOPED(seen_rows) rows = rows_of(filters->trace, filter_stack_top(filters));

	vec_each(row, rows.all) {
		size_t interval = density_interval(density, row->position.time);

		if (row->is_mark)
			continue;
		assert_true(!interval || density_interval_start(density, interval) <= row->position.time);
		density->counts[interval]--;
	}
	for (size_t interval = 0; interval < intervals; interval++)
		assert_int_equal(density->counts[interval], 0);
	free(density);
}

TEST(counts_agree_with_filters_and_merges)
{
	for (uint64_t seed = 0; seed < seed_count(40); seed++) {
		SCOPED(world) world = { 0 };
		SCOPED(text) source = { 0 };

		world_open(&world, seed, EVERY_HAZARD);
		SCOPED(filter_stack) filters = { .trace = world.trace };

		world_random_filter(&world, &source);
		if (seed % 4)
			filter_stack_push(&filters, "", must_parse(world.trace, text_terminated(&source)), seed % 2);
		check_event_counts(&filters);
		check_density(&filters, 20 + seed);
	}
}

TEST(a_filter_on_a_field_matches_the_event_that_it_was_made_from)
{
	static const char *const paths[] = { "tests/data/armv7l-events.dat", "tests/data/markers.dat",
					     "tests/data/printk.dat", "tests/data/s390x-lost.dat" };
	SCOPED(text) phrase = { 0 };

	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		struct trace *trace = must_open(paths[i]);
		struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);
		SCOPED(seen_rows) rows = rows_of(trace, NULL);

		for (size_t at = 0; at < rows.all.count; at += 1 + rows.all.count / 300) {
			SCOPED(held_row) held = trace_row(trace, &rows.all.at[at].position);

			for (unsigned field = 0; !held.row.gap_row && field < held.row.type->field_count; field++) {
				phrase.len = 0;
				phrase_dimension(trace->recording, DIMENSION_EVENT, &(int32_t){ held.row.type->number },
						 1, &phrase);
				text_string(&phrase, ": ");
				phrase_field(formatter, &held.row, &held.row.type->fields[field], &phrase);
				struct filter *filter = must_parse(trace, text_terminated(&phrase));

				check(filter_matches(filter, formatter, &held.row), "%s: %s", paths[i], phrase.at);
				filter_free(filter);
			}
		}
		formatter_return(formatter);
		trace_close(trace);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counts_agree_with_filters_and_merges),
		cmocka_unit_test(a_filter_on_a_field_matches_the_event_that_it_was_made_from),
	};

	return cmocka_run_group_tests_name("census", tests, NULL, NULL);
}
