#include "loader/perfetto/clocks.h"

/* Snapshots come nearly in order. Leaving out one that is far out of order keeps the work linear. */
enum { MOST_STEPS_MOVED = 4096 };

/* ftrace's own clocks have no ids, so they get keys that no id has. */
#define KEY_OF_FTRACE_CLOCK(clock) (UINT64_C(1) << 31 | (clock))

static uint64_t key_of(uint32_t clock, uint32_t sequence)
{
	bool is_private = clock >= PERFETTO_FIRST_PRIVATE_CLOCK && clock <= PERFETTO_LAST_PRIVATE_CLOCK;

	return is_private ? (uint64_t)sequence << 32 | clock : clock;
}

static struct trace_clock *find_clock(const struct clocks *clocks, uint64_t key)
{
	uint32_t number = idmap_find(&clocks->keys, key);

	return number == IDMAP_ABSENT ? NULL : &clocks->all.at[number];
}

static struct trace_clock *add_clock(struct clocks *clocks, uint64_t key)
{
	if (idmap_add(&clocks->keys, key) == clocks->all.count)
		vec_push(clocks->all, (struct trace_clock){ .unit = 1 });
	return find_clock(clocks, key);
}

static const struct clock_steps *steps_of(const struct clocks *clocks, uint64_t key)
{
	const struct trace_clock *clock = find_clock(clocks, key);

	return clock && clock->steps.all.count ? &clock->steps : NULL;
}

static uint32_t settle_primary(struct clocks *clocks)
{
	return clocks->primary = clocks->primary ?: PERFETTO_BOOTTIME;
}

size_t clock_step_for(const struct clock_steps *steps, int64_t time)
{
	size_t count = vec_count_leading(step, steps->all, step->from <= time);

	return count ? count - 1 : 0;
}

static void add_step(struct clock_steps *steps, int64_t from, int64_t primary_time)
{
	size_t place = vec_count_leading(step, steps->all, step->from <= from), moved = steps->all.count - place;
	struct clock_step step = { .from = from, .offset = primary_time - from };

	if (moved > MOST_STEPS_MOVED || (place && steps->all.at[place - 1].from == from))
		return;
	vec_push(steps->all, step);
	memmove(&steps->all.at[place + 1], &steps->all.at[place], moved * sizeof(step));
	steps->all.at[place] = step;
}

static bool to_primary(const struct clocks *clocks, uint64_t key, int64_t time, int64_t *converted)
{
	const struct clock_steps *steps = key == clocks->primary ? NULL : steps_of(clocks, key);

	*converted = steps ? clock_step_apply(&steps->all.at[clock_step_for(steps, time)], time) : time;
	return steps || key == clocks->primary;
}

static bool in_nanoseconds(uint64_t reading, uint64_t unit, int64_t *time)
{
	return !__builtin_mul_overflow(reading, unit, time) && *time <= LATEST_READING;
}

struct reading {
	uint64_t key, unit, value;
	int64_t time;
};

static bool read_reading(const struct wire_field *field, uint32_t sequence, struct reading *reading)
{
	*reading = (struct reading){ .key = key_of((uint32_t)wire_number(field->bytes, READING_CLOCK), sequence),
				     .unit = wire_number(field->bytes, READING_UNIT) ?: 1,
				     .value = wire_number(field->bytes, READING_TIME) };
	return field->number == SNAPSHOT_CLOCK && reading->key &&
	       in_nanoseconds(reading->value, reading->unit, &reading->time);
}

/* A snapshot without the primary clock may have another that leads to it. */
static bool find_primary_time(const struct clocks *clocks, const struct packet *packet, int64_t *time)
{
	struct reading reading;
	bool is_found = false;
	int64_t converted;

	wire_each(field, packet->data) {
		if (!read_reading(&field, packet->sequence, &reading) ||
		    !to_primary(clocks, reading.key, reading.time, &converted))
			continue;
		if (!is_found || reading.key == clocks->primary)
			*time = converted;
		is_found = true;
	}
	return is_found;
}

void clocks_take_snapshot(struct clocks *clocks, const struct packet *packet)
{
	struct reading reading;
	int64_t primary_time = 0;

	if (!clocks->primary)
		clocks->primary = (uint32_t)wire_number(packet->data, SNAPSHOT_PRIMARY);
	settle_primary(clocks);
	bool is_tied = find_primary_time(clocks, packet, &primary_time);

	wire_each(field, packet->data) {
		if (!read_reading(&field, packet->sequence, &reading))
			continue;
		struct trace_clock *clock = add_clock(clocks, reading.key);

		clock->unit = reading.unit;
		clock->is_incremental = wire_number(field.bytes, READING_IS_INCREMENTAL);
		clock->latest = reading.value;
		if (is_tied && reading.key != clocks->primary)
			add_step(&clock->steps, reading.time, primary_time);
	}
}

const struct clock_steps *clocks_take_bundle(struct clocks *clocks, const struct bundle_head *head)
{
	uint64_t key = KEY_OF_FTRACE_CLOCK(head->clock);
	int64_t primary_time;
	uint32_t primary = settle_primary(clocks);

	/* A snapshot is far more exact than a bundle's pair, which is read from a file in tracefs. */
	if (head->clock == FTRACE_BOOT || head->clock == FTRACE_MONO_RAW) {
		uint32_t id = head->clock == FTRACE_BOOT ? PERFETTO_BOOTTIME : PERFETTO_MONOTONIC_RAW;

		if (id == primary || steps_of(clocks, id))
			return steps_of(clocks, id);
	}
	if (head->clock_reading && head->clock_reading <= LATEST_READING && head->boot_reading <= LATEST_READING &&
	    to_primary(clocks, PERFETTO_BOOTTIME, (int64_t)head->boot_reading, &primary_time))
		add_step(&add_clock(clocks, key)->steps, (int64_t)head->clock_reading, primary_time);
	return steps_of(clocks, key);
}

bool clocks_convert(struct clocks *clocks, const struct packet *packet, uint32_t clock, int64_t *time)
{
	uint32_t primary = settle_primary(clocks);
	uint64_t key = key_of(clock ?: primary, packet->sequence), reading = packet->timestamp;
	struct trace_clock *known = find_clock(clocks, key);

	if (known && known->is_incremental)
		reading = known->latest += reading;
	return in_nanoseconds(reading, known ? known->unit : 1, time) && to_primary(clocks, key, *time, time);
}

bool clocks_time_of_day(const struct clocks *clocks, int64_t *offset)
{
	const struct clock_steps *steps = steps_of(clocks, PERFETTO_REALTIME);

	*offset = steps ? -steps->all.at[0].offset : 0;
	return steps || clocks->primary == PERFETTO_REALTIME;
}

const char *clocks_primary_name(const struct clocks *clocks)
{
	static const char *const names[] = { [0] = "boot",
					     [PERFETTO_REALTIME] = "realtime",
					     [PERFETTO_MONOTONIC] = "mono",
					     [PERFETTO_MONOTONIC_RAW] = "mono_raw",
					     [PERFETTO_BOOTTIME] = "boot" };

	return clocks->primary < COUNT_OF(names) && names[clocks->primary] ? names[clocks->primary] : "not told";
}

void clocks_free(struct clocks *clocks)
{
	vec_each(clock, clocks->all)
		vec_free(clock->steps.all);
	vec_free(clocks->all);
	idmap_free(&clocks->keys);
}
