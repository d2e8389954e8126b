/* The rows round the cursor, against a plain array of them, however little time each try gets. */
#include <inttypes.h>

#include "model/filter/filter_stack.h"
#include "tests/support/check.h"
#include "tests/support/world.h"
#include "tui/events/viewport.h"

struct walk {
	struct world world;
	struct filter_stack filters;
	struct seen_rows rows;
	struct viewport viewport;
};

static void walk_free(struct walk *walk)
{
	viewport_free(&walk->viewport);
	seen_rows_free(&walk->rows);
	filter_stack_free(&walk->filters);
	world_free(&walk->world);
}

static void walk_open(struct walk *walk, uint64_t seed)
{
	SCOPED(text) source = { 0 };

	world_open(&walk->world, seed, EVERY_HAZARD);
	struct trace *trace = walk->world.trace;

	trace_wait_indexed(trace);
	walk->filters.trace = trace;
	world_random_filter(&walk->world, &source);
	filter_stack_push(&walk->filters, "", must_parse(trace, text_terminated(&source)), seed % 2);
	walk->rows = rows_of(trace, filter_stack_top(&walk->filters));
	/* So that the viewport finds nothing judged. */
	filter_stack_set(&walk->filters, 0, false, seed % 2);
	walk->viewport = (struct viewport){ .trace = trace,
					    .height = 1 + (int)random_below(&walk->world.random, 30),
					    .anchor = POSITION_START };
	viewport_select(&walk->viewport, filter_stack_top(&walk->filters));
}

static void fill(struct viewport *viewport)
{
	while (viewport_fill(viewport, 0) != PACE_DONE)
		continue;
	assert_false(viewport_is_unsettled(viewport));
}

static void check_screen(struct walk *walk, size_t cursor)
{
	const struct viewport *viewport = &walk->viewport;

	fill(&walk->viewport);
	check(viewport_bottom(viewport) - viewport->top == MIN(walk->rows.all.count, (size_t)viewport->height),
	      "seed %" PRIu64 ": the screen is not full", walk->world.seed);
	assert_in_range(viewport->cursor, viewport->top, viewport_bottom(viewport) - 1);
	for (size_t i = 0; i < viewport->rows.count; i++) {
		size_t index = cursor + i - viewport->cursor;

		check(index < walk->rows.all.count &&
			      position_same_row(&viewport->rows.at[i], &walk->rows.all.at[index].position),
		      "seed %" PRIu64 ": row %zu is wrong", walk->world.seed, index);
	}
}

TEST(steps_and_jumps_land_where_an_array_says)
{
	for (uint64_t seed = 0; seed < seed_count(60); seed++) {
		SCOPED(walk) walk = { 0 };
		struct random *random = &walk.world.random;
		int64_t cursor = 0;

		walk_open(&walk, seed);
		for (int turn = 0; walk.rows.all.count && turn < 60; turn++) {
			int64_t steps = (int64_t)random_below(random, 81) - 40, last = (int64_t)walk.rows.all.count - 1;

			check_screen(&walk, (size_t)cursor);
			if (random_one_in(random, 4)) {
				cursor = random_below(random, walk.rows.all.count);
				viewport_place(&walk.viewport, &walk.rows.all.at[cursor].position);
			} else if (random_one_in(random, 6)) {
				walk.viewport.height = 1 + (int)random_below(random, 30);
			} else {
				viewport_step(&walk.viewport, steps, random_one_in(random, 2));
				cursor = CLAMP(cursor + steps, 0, last);
			}
		}
	}
}

/* Whole blocks too, which take more than one try to pass. */
static bool is_hidden(const struct position *position)
{
	return position->block % 4 || position->row % 3 == 1;
}

static bool hides(void *context, const struct row *row)
{
	(void)context;
	return is_hidden(&row->position);
}

TEST(hidden_rows_are_stepped_over)
{
	for (uint64_t seed = 0; seed < seed_count(30); seed++) {
		SCOPED(walk) walk = { 0 };
		size_t kept = 0;

		walk_open(&walk, seed);
		walk.viewport.hides = hides;
		vec_each(row, walk.rows.all)
			if (!is_hidden(&row->position))
				walk.rows.all.at[kept++] = *row;
		walk.rows.all.count = kept;
		for (int64_t turn = 0, cursor = 0; kept && turn < 40; turn++) {
			int64_t steps = (int64_t)random_below(&walk.world.random, 201) - 90;

			check_screen(&walk, (size_t)cursor);
			viewport_step(&walk.viewport, steps, turn % 2);
			cursor = CLAMP(cursor + steps, 0, (int64_t)kept - 1);
		}
	}
}

TEST(a_filter_takes_the_cursor_to_a_neighbour_and_undoing_it_returns)
{
	for (uint64_t seed = 0; seed < seed_count(60); seed++) {
		SCOPED(walk) walk = { 0 };

		walk_open(&walk, seed);
		if (!walk.rows.all.count)
			continue;
		struct position place =
			walk.world.order.at[random_below(&walk.world.random, walk.world.order.count)].position;
		const struct seen_row *rows = walk.rows.all.at;
		size_t next = 0;

		while (next + 1 < walk.rows.all.count && position_before(&rows[next].position, &place))
			next++;
		bool is_earlier_nearer =
			next && place.time - rows[next - 1].position.time < rows[next].position.time - place.time;

		viewport_place(&walk.viewport, &place);
		check_screen(&walk, next - is_earlier_nearer);
		viewport_select(&walk.viewport, NULL);
		fill(&walk.viewport);
		assert_true(position_same_row(viewport_cursor(&walk.viewport), &place));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(steps_and_jumps_land_where_an_array_says),
		cmocka_unit_test(hidden_rows_are_stepped_over),
		cmocka_unit_test(a_filter_takes_the_cursor_to_a_neighbour_and_undoing_it_returns),
	};

	return cmocka_run_group_tests_name("viewport", tests, NULL, NULL);
}
