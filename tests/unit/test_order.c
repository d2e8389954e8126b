/* The one order: merging, ranks and ordered passes against a plain sort of random recordings, on 1 to 4 threads. */
#include <inttypes.h>
#include <sched.h>

#include "base/clock.h"
#include "model/filter/filter_stack.h"
#include "model/order/rank.h"
#include "model/pass/ordered_pass.h"
#include "tests/support/check.h"
#include "tests/support/world.h"

/* A world, perhaps a filter on it, and the rows that must come out. */
struct view {
	struct world world;
	struct filter_stack filters;
	struct selection *selection;
	VEC(struct true_row) rows;
};

static void view_open(struct view *view, uint64_t seed, unsigned hazards)
{
	SCOPED(text) source = { 0 };

	world_open(&view->world, seed, hazards);
	view->filters.trace = view->world.trace;
	if (seed % 3 == 0)
		return;
	world_random_filter(&view->world, &source);
	filter_stack_push(&view->filters, "", must_parse(view->world.trace, text_terminated(&source)), false);
	view->selection = filter_stack_top(&view->filters);
}

/* Waits for the index, so what is to race with that must come first. */
static void view_settle(struct view *view)
{
	struct trace *trace = view->world.trace;

	selection_wait_counted(trace, view->selection, NULL);
	vec_each(row, view->world.order)
		if (row_bitmap_has(selection_bitmap(view->selection, trace_block(trace, &row->position)),
				   row->position.row))
			vec_push(view->rows, *row);
}

static void view_free(struct view *view)
{
	filter_stack_free(&view->filters);
	vec_free(view->rows);
	world_free(&view->world);
}

static size_t rows_before(const struct view *view, const struct position *position)
{
	size_t count = 0;

	while (count < view->rows.count && position_before(&view->rows.at[count].position, position))
		count++;
	return count;
}

static void check_merged(const struct view *view, const struct seen_rows *seen, struct position from, int direction)
{
	size_t before = rows_before(view, &from);

	check(seen->all.count == (direction == FORWARD ? view->rows.count - before : before),
	      "seed %" PRIu64 ": %zu rows", view->world.seed, seen->all.count);
	for (size_t i = 0; i < seen->all.count; i++) {
		const struct true_row *expected = &view->rows.at[direction == FORWARD ? before + i : before - 1 - i];
		const struct seen_row *row = &seen->all.at[i];

		check(position_same_row(&row->position, &expected->position) &&
			      row->position.time == expected->position.time && row->time == expected->made->time &&
			      row->task == expected->made->task,
		      "seed %" PRIu64 ": row %zu going %+d", view->world.seed, i, direction);
	}
}

TEST(merging_from_anywhere_either_way_gives_the_one_order)
{
	for (uint64_t seed = 0; seed < seed_count(200); seed++) {
		SCOPED(view) view = { 0 };

		view_open(&view, seed, EVERY_HAZARD);
		view_settle(&view);
		for (int i = 0; i < 8; i++) {
			struct position from = world_random_position(&view.world);
			int direction = i % 2 ? FORWARD : BACKWARD;
			/* With its deadline long past, a merge must still get somewhere each time. */
			SCOPED(seen_rows) seen = rows_from(view.world.trace, view.selection, from, direction,
							   i < 2 ? 0 : NO_DEADLINE, SIZE_MAX);

			check_merged(&view, &seen, from, direction);
		}
	}
}

TEST(merging_need_not_wait_for_the_index)
{
	for (uint64_t seed = 0; seed < seed_count(300); seed++) {
		SCOPED(view) view = { 0 };
		int direction = seed / 4 % 2 ? FORWARD : BACKWARD;

		view_open(&view, seed, 0);
		view.world.fake.held_block = view.selection ? 0 : 1;
		struct position from = world_random_position(&view.world);
		SCOPED(seen_rows) seen = rows_from(view.world.trace, view.selection, from, direction,
						   seed % 5 ? NO_DEADLINE : 0, SIZE_MAX);

		fake_release(&view.world.fake);
		view_settle(&view);
		check_merged(&view, &seen, from, direction);
	}
}

/* The moment that matters is a few instructions long, so it is tried for a while. A fault makes this wait for ever. */
TEST(the_index_ends_though_another_thread_finds_where_streams_end)
{
	SCOPED(fake) fake = { 0 };

	for (uint32_t stream = 0; stream < MOST_FAKE_STREAMS; stream++)
		fake_add_loss(&fake, stream, 1000 + stream);
	for (int64_t end = clock_now() + 2 * SECOND; clock_now() < end;) {
		struct trace *trace = fake_open(&fake, 1);

		for (uint32_t number = 0; number < MOST_FAKE_STREAMS; number++) {
			struct stream *stream = recording_stream(trace->recording, number);

			while (!stream->stitched)
				sched_yield();
			assert_null(stream_find_block(stream, 1));
		}
		assert_true(indexer_wait_done(&trace->indexer, NULL));
		trace_close(trace);
	}
}

static void check_ranks(struct view *view)
{
	struct trace *trace = view->world.trace;
	struct position found;
	uint64_t events = 0, rank;

	vec_each(row, view->rows) {
		if (random_one_in(&view->world.random, 20) || row == view->rows.at || row == vec_last(view->rows)) {
			assert_true(rank_of(trace, view->selection, &row->position, NO_DEADLINE, &rank));
			check(rank == events, "seed %" PRIu64 ": rank %" PRIu64, view->world.seed, events);
			check(row->made->kind == FAKE_LOSS ||
				      (rank_find(trace, view->selection, events, NO_DEADLINE, &found) == MERGE_ROW &&
				       position_same_row(&found, &row->position)),
			      "seed %" PRIu64 ": event %" PRIu64, view->world.seed, events);
		}
		events += row->made->kind == FAKE_EVENT;
	}
	assert_int_equal(selection_count(trace, view->selection).events, events);
	assert_true(rank_of(trace, view->selection, &POSITION_END, NO_DEADLINE, &rank));
	assert_int_equal(rank, events);
	assert_int_equal(rank_find(trace, view->selection, events, NO_DEADLINE, &found), MERGE_END);
}

TEST(ranks_count_the_events_of_that_order)
{
	for (uint64_t seed = 0; seed < seed_count(200); seed++) {
		SCOPED(view) view = { 0 };

		view_open(&view, seed, EVERY_HAZARD);
		view_settle(&view);
		check_ranks(&view);
	}
}

static void write_line(const void *context, struct formatter *formatter, const struct row *row, int64_t previous_time,
		       struct text *out)
{
	(void)context;
	text_printf(out, "%u/%u/%u at %" PRId64 " after %" PRId64 " by ", row->position.stream, row->position.block,
		    row->position.row, row->position.time, previous_time);
	formatter_task(formatter, row, out);
	text_char(out, '\n');
}

static bool check_progress(void *latest, double done)
{
	assert_true(done >= *(double *)latest && done <= 1);
	*(double *)latest = done;
	return true;
}

static bool keep_text(void *context, struct slice text)
{
	text_add(context, text);
	return true;
}

static void write_expected_lines(const struct view *view, const struct ordered_pass *ordered_pass, struct text *out)
{
	struct formatter *formatter = formatter_borrow(ordered_pass->range.trace, PRINT_ONE_LINE);
	int64_t previous_time = NO_TIME;

	for (size_t i = rows_before(view, &ordered_pass->range.from), end = rows_before(view, &ordered_pass->range.to);
	     i < end; i++) {
		SCOPED(held_row) held = trace_row(ordered_pass->range.trace, &view->rows.at[i].position);

		write_line(NULL, formatter, &held.row, previous_time, out);
		previous_time = held.row.gap_row ? previous_time : held.row.event->time;
	}
	formatter_return(formatter);
}

TEST(an_ordered_pass_that_races_with_the_index_gives_that_order_and_final_names)
{
	for (uint64_t seed = 0; seed < seed_count(600); seed++) {
		SCOPED(view) view = { 0 };
		SCOPED(text) written = { 0 };
		SCOPED(text) expected = { 0 };

		view_open(&view, seed, EVERY_HAZARD);
		struct ordered_pass ordered_pass = { .range = event_range_whole(view.world.trace, view.selection),
						     .format = write_line,
						     .needs_previous_time = true,
						     .consume = keep_text,
						     .consume_context = &written };

		if (seed % 5 == 0)
			ordered_pass.range.from = world_random_position(&view.world);
		if (seed % 7 == 0)
			ordered_pass.range.to = world_random_position(&view.world);
		assert_true(ordered_pass_run(
			&ordered_pass, &(struct progress){ .report = check_progress, .context = &(double){ 0 } }));
		view_settle(&view);
		write_expected_lines(&view, &ordered_pass, &expected);
		check(slice_equal(text_slice(&written), text_slice(&expected)), "seed %" PRIu64, seed);
	}
}

struct releaser {
	struct fake *fake;
	struct text text;
};

static bool release_and_keep(void *context, struct slice text)
{
	struct releaser *releaser = context;

	fake_release(releaser->fake);
	return keep_text(&releaser->text, text);
}

/* The index cannot reach the event that names the task until the first interval has been tried. */
TEST(an_ordered_pass_waits_for_a_name_that_may_yet_come)
{
	SCOPED(fake) fake = { .saved_names = "6 saved\n", .held_block = 200 };
	struct releaser releaser = { .fake = &fake };

	for (int64_t time = 1; time <= 50000; time++) {
		fake_add(&fake, 0, time, EV_SOFTIRQ, 6, DATA(NUM(1)));
		if (time % 250 == 0)
			fake_end_block(&fake, 0);
	}
	fake_add(&fake, 0, 50001, EV_WAKEUP, 0, DATA(STR("true"), NUM(6)));
	struct trace *trace = fake_open(&fake, 2);

	assert_true(ordered_pass_run(&(struct ordered_pass){ .range = event_range_whole(trace, NULL),
							     .format = write_line,
							     .consume = release_and_keep,
							     .consume_context = &releaser },
				     NULL));
	trace_close(trace);
	assert_true(slice_contains(text_slice(&releaser.text), "by true-6"));
	assert_false(slice_contains(text_slice(&releaser.text), "saved"));
	text_free(&releaser.text);
}

static bool refuse_text(void *context, struct slice text)
{
	(void)text;

	++*(int *)context;
	return false;
}

TEST(an_ordered_pass_stops_when_it_is_told_to)
{
	struct trace *trace = must_open("tests/data/cyclictest.dat");
	int calls = 0;

	assert_false(ordered_pass_run(&(struct ordered_pass){ .range = event_range_whole(trace, NULL),
							      .format = write_line,
							      .consume = refuse_text,
							      .consume_context = &calls },
				      NULL));
	assert_int_equal(calls, 1);
	trace_close(trace);
}

/* An interval ends at the horizon. It must not take a row from beyond it whose time has stepped back to before it. */
TEST(a_row_beyond_the_horizon_is_never_placed_before_it)
{
	SCOPED(fake) fake = { .held_block = 1 };
	struct position found;

	fake_add(&fake, 0, 500, EV_OPENED, 1, DATA(NUM(0)));
	fake_end_block(&fake, 0);
	fake_add(&fake, 0, 100, EV_SOFTIRQ, 1, DATA(NUM(1)));
	struct trace *trace = fake_open(&fake, 1);
	struct filter_stack filters = { .trace = trace };

	indexer_wait(&trace->indexer, 499);
	filter_stack_push(&filters, "", must_parse(trace, "irq"), false);
	enum merge_status status =
		merge_first(trace, filter_stack_top(&filters), POSITION_START, FORWARD, NO_DEADLINE, &found);

	fake_release(&fake);
	filter_stack_free(&filters);
	trace_close(trace);
	assert_int_equal(status, MERGE_ROW);
	assert_int_equal(found.time, 500);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(merging_from_anywhere_either_way_gives_the_one_order),
		cmocka_unit_test(merging_need_not_wait_for_the_index),
		cmocka_unit_test(the_index_ends_though_another_thread_finds_where_streams_end),
		cmocka_unit_test(ranks_count_the_events_of_that_order),
		cmocka_unit_test(an_ordered_pass_that_races_with_the_index_gives_that_order_and_final_names),
		cmocka_unit_test(an_ordered_pass_waits_for_a_name_that_may_yet_come),
		cmocka_unit_test(an_ordered_pass_stops_when_it_is_told_to),
		cmocka_unit_test(a_row_beyond_the_horizon_is_never_placed_before_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
