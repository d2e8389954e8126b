/* The same bits of prev_state mean different things in different kernels, and each recording's own table decides. */
#include "loader/kernel/kernel_values.h"
#include "loader/kernel/prev_state.h"
#include "loader/kernel/tracefs_format.h"
#include "tests/support/check.h"

#define SWITCH_FORMAT(conversions, arguments)                  \
	"name: sched_switch\nID: 1\n"                          \
	"field:long prev_state; offset:0; size:8; signed:1;\n" \
	"field:pid_t prev_pid; offset:8; size:4; signed:1;\n"  \
	"field:pid_t next_pid; offset:12; size:4; signed:1;\n" \
	"print fmt: \"prev_state=" conversions "\", " arguments

#define FLAGS_FORMAT(preempted, flags)                                                                              \
	SWITCH_FORMAT("%s%s", "REC->prev_state & (" preempted " - 1) ? __print_flags(REC->prev_state & (" preempted \
			      " - 1), \"|\", " flags ") : \"R\", REC->prev_state & " preempted " ? \"+\" : \"\"")

static const char linux_4_4[] =
	FLAGS_FORMAT("2048", "{ 1, \"S\" }, { 2, \"D\" }, { 16, \"Z\" }, { 64, \"x\" }, { 128, \"K\" }, "
			     "{ 512, \"P\" }, { 1024, \"N\" }");
static const char linux_6_1[] =
	FLAGS_FORMAT("256", "{ 1, \"S\" }, { 2, \"D\" }, { 16, \"X\" }, { 64, \"P\" }, { 128, \"I\" }");
static const char no_table[] = SWITCH_FORMAT("%ld", "REC->prev_state");

/* With a @release, the type is made to be like LTTng's, whose field has the table. */
static enum prev_state state_of(const char *format, const char *release, uint64_t value)
{
	struct catalog catalog;
	struct target target;
	const struct field *fields[SLOT_COUNT];
	struct slice stem;

	catalog_init(&catalog);
	target_init(&target);
	target.long_size = 8;
	struct event_type *type =
		tracefs_format_add(&catalog, &target, "sched", slice_of(format), 0, &(struct error){ 0 });
	const struct event_rule *rule = rule_of(type, fields, &stem);

	assert_non_null(rule);
	struct field field = *fields[SLOT_NAME];

	field.value_names = kernel_value_names(type, "prev_state", release, STATES_AS_KERNEL);
	type->lists_fields = release;
	enum prev_state state = prev_state_read(rule, type, release ? &field : fields[SLOT_NAME],
						(struct slice){ .at = (const char *)&value, .len = sizeof(value) });

	target_free(&target);
	catalog_free(&catalog);
	return state;
}

static void the_print_format_says_what_the_bits_mean(void **state)
{
	(void)state;
	assert_int_equal(state_of(linux_4_4, NULL, 0), PREV_STATE_RUNNABLE);
	assert_int_equal(state_of(linux_4_4, NULL, 2048), PREV_STATE_RUNNABLE);
	assert_int_equal(state_of(linux_4_4, NULL, 64), PREV_STATE_DEAD);
	assert_int_equal(state_of(linux_4_4, NULL, 2 | 128), PREV_STATE_UNINTERRUPTIBLE);
	assert_int_equal(state_of(linux_4_4, NULL, 2 | 1024), PREV_STATE_SLEEPING);
	assert_int_equal(state_of(linux_6_1, NULL, 256), PREV_STATE_RUNNABLE);
	assert_int_equal(state_of(linux_6_1, NULL, 64), PREV_STATE_PARKED);
	assert_int_equal(state_of(linux_6_1, NULL, 128), PREV_STATE_SLEEPING);
}

static void without_a_print_format_the_field_s_names_do(void **state)
{
	(void)state;
	assert_int_equal(state_of(no_table, "4.4", 64), PREV_STATE_DEAD);
	assert_int_equal(state_of(no_table, "4.4", 2 | 1024), PREV_STATE_SLEEPING);
	assert_int_equal(state_of(no_table, "6.1", 64), PREV_STATE_PARKED);
	assert_int_equal(state_of(no_table, "6.1", 2 | 1024), PREV_STATE_UNKNOWN);
}

static void with_no_table_only_zero_is_known(void **state)
{
	(void)state;
	assert_int_equal(state_of(no_table, NULL, 0), PREV_STATE_RUNNABLE);
	assert_int_equal(state_of(no_table, NULL, 1), PREV_STATE_UNKNOWN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_print_format_says_what_the_bits_mean),
		cmocka_unit_test(without_a_print_format_the_field_s_names_do),
		cmocka_unit_test(with_no_table_only_zero_is_known),
	};

	return cmocka_run_group_tests_name("prev_state", tests, NULL, NULL);
}
