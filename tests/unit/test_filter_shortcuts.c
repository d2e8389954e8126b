/* Selections, which answer from summaries and keys where they can, against plain evaluation of every event. */
#include <inttypes.h>

#include "model/filter/filter_stack.h"
#include "tests/support/check.h"
#include "tests/support/world.h"

enum { FILTERS_PER_WORLD = 12 };

/* Does the rule pick the event? @owners has, for each stream, whether its latest row that is no stack matched. */
static bool plainly_selects(const struct selection_rule *rule, struct formatter *formatter, const struct row *row,
			    bool *owners)
{
	bool *owner_matches = &owners[row->position.stream];
	bool matches = !row->gap_row && filter_matches(rule->filter, formatter, row);

	if (row->gap_row || !type_is_stack(row->type))
		*owner_matches = matches;
	else if (rule->stacks_follow_owners && !filter_names_stacks(rule->filter))
		matches = *owner_matches || (matches && filter_reads_text(rule->filter));
	return matches != rule->is_inverted;
}

static void check_layers(struct world *world, const struct selection_rule rules[2], struct selection *top,
			 const char *description)
{
	struct formatter *formatter = formatter_borrow(world->trace, PRINT_ONE_LINE);
	bool owners[2][MOST_FAKE_STREAMS] = { 0 };
	uint64_t events = 0;

	vec_each(expected, world->order) {
		SCOPED(held_row) held = trace_row(world->trace, &expected->position);
		bool is_selected = plainly_selects(&rules[0], formatter, &held.row, owners[0]);

		is_selected &= !rules[1].filter || plainly_selects(&rules[1], formatter, &held.row, owners[1]);
		if (held.row.gap_row)
			continue;
		events += is_selected;
		check(row_bitmap_has(selection_bitmap(top, trace_block(world->trace, &expected->position)),
				     expected->position.row) == is_selected,
		      "seed %" PRIu64 ", row %td: %s", world->seed, expected - world->order.at, description);
	}
	assert_int_equal(selection_count(world->trace, top).events, events);
	formatter_return(formatter);
}

static void try_random_filter(struct world *world)
{
	struct selection_rule rules[2] = { 0 };
	struct selection *selections[2] = { 0 };
	size_t layers = 1 + random_one_in(&world->random, 3);
	SCOPED(text) description = { 0 };
	SCOPED(text) source = { 0 };

	for (size_t i = 0; i < layers; i++) {
		world_random_filter(world, &source);
		rules[i].filter = must_parse(world->trace, text_terminated(&source));
		rules[i].is_inverted = random_one_in(&world->random, 3);
		rules[i].stacks_follow_owners = random_one_in(&world->random, 2);
		selections[i] = selection_new(world->trace, i ? selections[0] : NULL, &rules[i]);
		text_printf(&description, "[%s] ", text_terminated(&source));
	}
	/* The first filter of a world races with the indexer, and nothing provisional may be kept. */
	SCOPED(seen_rows) early __attribute__((unused)) = rows_from(
		world->trace, selections[layers - 1], world_random_position(world), FORWARD, NO_DEADLINE, 100);

	selection_wait_counted(world->trace, selections[layers - 1], NULL);
	check_layers(world, rules, selections[layers - 1], text_terminated(&description));
	while (layers--) {
		selection_free(selections[layers]);
		filter_free((struct filter *)rules[layers].filter);
	}
}

TEST(shortcuts_agree_with_plain_evaluation)
{
	for (uint64_t seed = 0; seed < seed_count(200); seed++) {
		SCOPED(world) world = { 0 };

		world_open(&world, seed, EVERY_HAZARD);
		for (int i = 0; i < FILTERS_PER_WORLD; i++)
			try_random_filter(&world);
	}
}

/* Cut and shuffled filters are mostly wrong: each must give a filter, or an error that points into it. */
TEST(mangled_filters_are_accepted_or_refused)
{
	static const char noise[] = "()!~&|:=<\"'\\-+*/.,{} 0x9s\xc2";
	SCOPED(world) world = { 0 };
	SCOPED(text) source = { 0 };
	size_t refused = 0, tries = seed_count(20000);

	world_open(&world, 1, 0);
	for (size_t i = 0; i < tries; i++) {
		struct error err = { 0 };

		world_random_filter(&world, &source);
		for (uint32_t edits = random_below(&world.random, 3); edits; edits--)
			source.at[random_below(&world.random, source.len)] = RANDOM_OF(&world.random, noise);
		if (random_one_in(&world.random, 3))
			source.len = random_below(&world.random, source.len);
		struct filter *filter = filter_parse(world.trace, text_slice(&source), &err);

		check(filter ? !err.is_set : err.is_set && err.offset <= source.len, "%s", text_terminated(&source));
		refused += !filter;
		filter_free(filter);
	}
	assert_in_range(refused, tries / 4, tries - tries / 4);
}

/* Two CPUs of 50 blocks; task 7 is woken only in one of them, and CPU 1 loses events at 25 ns. */
static void make_regular(struct fake *fake)
{
	for (uint32_t i = 0; i < 100; i++) {
		uint32_t cpu = i % 2;

		fake_add(fake, cpu, i, EV_WAKEUP, 1, DATA(STR("other"), NUM(i == 40 ? 7 : 2)));
		fake_add(fake, cpu, i, EV_SOFTIRQ, 1, DATA(NUM(1)));
		if (i == 25)
			fake_add_loss(fake, cpu, i);
		fake_end_block(fake, cpu);
	}
}

struct outcome {
	uint64_t events, gap_rows, blocks_decoded;
};

static struct outcome outcome_of(const char *source)
{
	SCOPED(fake) fake = { .saved_names = "1 init\n" };

	make_regular(&fake);
	struct trace *trace = fake_open(&fake, 1);
	struct filter_stack stack = { .trace = trace };
	struct outcome outcome = { 0 };

	trace_wait_indexed(trace);
	fake.blocks_decoded = 0;
	filter_stack_push(&stack, source, must_parse(trace, source), false);
	selection_wait_counted(trace, filter_stack_top(&stack), NULL);
	outcome.events = selection_count(trace, filter_stack_top(&stack)).events;
	outcome.blocks_decoded = fake.blocks_decoded;
	SCOPED(seen_rows) rows = rows_of(trace, filter_stack_top(&stack));

	outcome.gap_rows = rows.all.count - outcome.events;
	filter_stack_free(&stack);
	trace_close(trace);
	return outcome;
}

TEST(only_blocks_that_can_match_are_decoded)
{
	/* A filter on time decodes the block of a loss, to see how far back that reaches. */
	static const struct {
		const char *source;
		uint64_t events, blocks_decoded;
	} cases[] = {
		{ "irq && CPU == 1", 50, 0 }, { "COMM == init", 200, 0 },	  { "PID == 1 && TIME < 10ns", 20, 1 },
		{ "TASK == 7", 1, 1 },	      { "vec == 1 && CPU == 0", 50, 50 }, { "ret < 0", 0, 0 },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct outcome outcome = outcome_of(cases[i].source);

		assert_int_equal(outcome.events, cases[i].events);
		assert_int_equal(outcome.blocks_decoded, cases[i].blocks_decoded);
	}
}

TEST(a_loss_stays_unless_its_cpu_or_time_is_ruled_out)
{
	assert_int_equal(outcome_of("kmem").gap_rows, 1);
	assert_int_equal(outcome_of("PID == 9 && CPU == 1").gap_rows, 1);
	assert_int_equal(outcome_of("CPU == 0").gap_rows, 0);
	assert_int_equal(outcome_of("TIME > 30ns").gap_rows, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shortcuts_agree_with_plain_evaluation),
		cmocka_unit_test(mangled_filters_are_accepted_or_refused),
		cmocka_unit_test(only_blocks_that_can_match_are_decoded),
		cmocka_unit_test(a_loss_stays_unless_its_cpu_or_time_is_ruled_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
