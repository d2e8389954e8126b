#include "loader/kernel/kernel_values.h"

// clang-format off
#define VALUE(name, value) { name, value, value, false }
#define FLAG(name, bit) { name, bit, bit, true }
#define NAMES(array) ((struct value_names){ array, COUNT_OF(array) })
#define RELEASE(major, minor) ((major) * 1000 + (minor))

#define FIRST_STATES VALUE("R", 0), FLAG("S", 1), FLAG("D", 2), FLAG("T", 4), FLAG("t", 8)
#define OLD_STATES(preempted) \
	FIRST_STATES, VALUE("R+", preempted), FLAG("Z", 16), FLAG("X", 32), FLAG("x", 64), FLAG("K", 128), FLAG("W", 256)
#define NEW_STATES FIRST_STATES, FLAG("X", 16), FLAG("Z", 32), FLAG("P", 64)
#define NEW_RAW_STATES VALUE("R+", 4096), VALUE("I", 1026), FLAG("K", 256), FLAG("W", 512), FLAG("freezable", 8192)

static const struct value_name before_3_9[] = { OLD_STATES(512) };
static const struct value_name before_4_2[] = { OLD_STATES(1024), FLAG("P", 512) };
static const struct value_name before_4_8[] = { OLD_STATES(2048), FLAG("P", 512), FLAG("N", 1024) };
static const struct value_name before_4_14[] = { OLD_STATES(4096), FLAG("P", 512), FLAG("N", 1024), FLAG("n", 2048) };
static const struct value_name reported[] = { NEW_STATES, VALUE("I", 128), VALUE("R+", 256) };
static const struct value_name raw[] = { NEW_STATES, VALUE("x", 128), NEW_RAW_STATES };
static const struct value_name either[] = { NEW_STATES, VALUE("I/x", 128), VALUE("R+", 256), NEW_RAW_STATES };

/* The bit for preemption has moved between releases. No other high bit is ever set alone, so any lone one means R+. */
static const struct value_name of_any_kernel[] = {
	FIRST_STATES, FLAG("X", 16), FLAG("Z", 32), VALUE("I", 128), VALUE("I", 1026), VALUE("D|K", 130),
	VALUE("R+", 256), VALUE("R+", 512), VALUE("R+", 1024), VALUE("R+", 2048), VALUE("R+", 4096),
};

static const struct value_name softirqs[] = {
	VALUE("HI", 0), VALUE("TIMER", 1), VALUE("NET_TX", 2), VALUE("NET_RX", 3), VALUE("BLOCK", 4),
	VALUE("IRQ_POLL", 5), VALUE("TASKLET", 6), VALUE("SCHED", 7), VALUE("HRTIMER", 8), VALUE("RCU", 9),
};
// clang-format on

static uint64_t release_number(const char *release)
{
	struct slice rest = slice_of(release ? release : "");
	uint64_t major, minor;

	return slice_eat_number(&rest, 10, &major) && slice_eat(&rest, ".") && slice_eat_number(&rest, 10, &minor)
		       ? RELEASE(major, minor)
		       : UINT64_MAX;
}

bool kernel_release_is_readable(const char *release)
{
	return release_number(release) != UINT64_MAX;
}

bool kernel_release_reports_states(const char *release)
{
	return kernel_release_is_readable(release) && release_number(release) >= RELEASE(4, 14);
}

static struct value_names state_names(uint64_t release, enum task_states states)
{
	if (states == STATES_OF_ANY_KERNEL)
		return NAMES(of_any_kernel);
	if (release < RELEASE(4, 2))
		return release < RELEASE(3, 9) ? NAMES(before_3_9) : NAMES(before_4_2);
	if (release < RELEASE(4, 14))
		return release < RELEASE(4, 8) ? NAMES(before_4_8) : NAMES(before_4_14);
	if (states == STATES_RAW)
		return NAMES(raw);
	return states == STATES_EITHER ? NAMES(either) : NAMES(reported);
}

struct value_names kernel_value_names(const struct event_type *type, const char *field, const char *release,
				      enum task_states states)
{
	if (strcmp(field, "prev_state") == 0 && type_is(type, "sched", "sched_switch"))
		return state_names(release_number(release), states);
	if (strcmp(field, "vec") == 0 && strcmp(type_plain_system(type), "irq") == 0)
		return NAMES(softirqs);
	return (struct value_names){ 0 };
}

const char *kernel_release_of_states(const struct event_type *type)
{
	/* Each release has a letter that the one below it lacks. */
	static const struct {
		const char *release, *letter;
		const struct value_name *names;
	} releases[] = { { "4.8", "\"n\"", before_4_14 },
			 { "4.2", "\"N\"", before_4_8 },
			 { "3.9", "\"P\"", before_4_2 },
			 { "3.0", "\"x\"", before_3_9 } };
	const struct field *field =
		type_is(type, "sched", "sched_switch") ? type_field(type, slice_of("prev_state")) : NULL;
	struct slice format = type->print_format;
	bool is_old = format.len && memmem(format.at, format.len, "\"x\"", 3);

	for (size_t i = 0; field && i < COUNT_OF(releases); i++)
		if (field->value_names.at == releases[i].names ||
		    (is_old && memmem(format.at, format.len, releases[i].letter, 3)))
			return releases[i].release;
	return NULL;
}
