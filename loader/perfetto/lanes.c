#include "loader/perfetto/perfetto.h"

enum { BLOCK_BYTES = 48 << 10, MOST_BUFFERS = 1024 };

/* Returns the place of the buffer with that name. The first has no name. Past the limit, the last stands for any. */
static uint32_t buffer_named(struct perfetto *perfetto, struct slice name)
{
	struct cpu_lanes *lanes = &perfetto->lanes;

	if (!lanes->buffers.count)
		vec_push(lanes->buffers, (struct named_buffer){ .name = "" });
	for (uint32_t i = 0; i < lanes->buffers.count; i++)
		if (slice_is(name, lanes->buffers.at[i].name) || i + 1 == MOST_BUFFERS)
			return i;
	vec_push(lanes->buffers, (struct named_buffer){ .name = arena_slice(&perfetto->arena, name).at });
	return (uint32_t)lanes->buffers.count - 1;
}

static struct cpu_lane *lane_of(struct perfetto *perfetto, const struct sequence *sequence, uint32_t sequence_id,
				const struct bundle_head *head)
{
	struct cpu_lanes *lanes = &perfetto->lanes;
	uint64_t own_key = (uint64_t)wire_number(head->own, OWN_BUFFER_NUMBER) << 48;
	uint32_t number = idmap_add(&lanes->keys, own_key | (uint64_t)sequence_id << 16 | head->cpu);

	if (number < lanes->all.count)
		return lanes->all.at[number];
	struct cpu_lane *lane = NEW(struct cpu_lane);

	*lane = (struct cpu_lane){ .cpu = head->cpu,
				   .buffer = buffer_named(perfetto, wire_bytes(head->own, OWN_BUFFER_NAME)),
				   .is_own = head->own.len,
				   .sequence = sequence,
				   .running = NOBODY_KNOWN };
	if (lane->is_own) {
		struct named_buffer *named = &lanes->buffers.at[lane->buffer];

		named->clock = arena_slice(&perfetto->arena, wire_bytes(head->own, OWN_BUFFER_CLOCK)).at;
		named->is_in_ticks = wire_number(head->own, OWN_IS_IN_TICKS);
	}
	if (head->cpu != CPU_UNKNOWN)
		lanes->cpu_count = MAX(lanes->cpu_count, head->cpu + 1U);
	vec_push(lanes->all, lane);
	return lane;
}

bool cpu_lanes_need_buffers(const struct cpu_lanes *lanes)
{
	return !lanes->buffers.count || !vec_last(lanes->buffers)->buffer;
}

void cpu_lanes_declare_buffers(struct perfetto *perfetto)
{
	struct source *source = perfetto->source;

	buffer_named(perfetto, slice_of(""));
	vec_each(named, perfetto->lanes.buffers) {
		if (!named->buffer)
			named->buffer = source_add_buffer(source, slice_of(named->name));
		named->buffer->kind = named->clock ? "bundles that trnav has written" : "bundles of ftrace's events";
		named->buffer->is_in_ticks = named->is_in_ticks;
		named->buffer->clock = named->clock ? catalog_name(&source->recording->catalog, slice_of(named->clock))
						    : clocks_primary_name(&perfetto->clocks);
	}
}

static void close_block(struct perfetto *perfetto, struct cpu_lane *lane)
{
	if (!lane->bundles.count && lane->block.gap == GAP_NONE)
		return;
	struct arena *arena = &perfetto->arena;
	struct bundle_block *block = arena_copy(arena, &lane->block, sizeof(*block));

	block->bundle_count = (uint32_t)lane->bundles.count;
	if (block->bundle_count)
		block->bundles = arena_copy(arena, lane->bundles.at, block->bundle_count * sizeof(*block->bundles));
	block->steps.all.count = lane->steps.all.count;
	if (lane->steps.all.count)
		block->steps.all.at =
			arena_copy(arena, lane->steps.all.at, lane->steps.all.count * sizeof(struct clock_step));
	vec_push(perfetto->lanes.ready, (struct ready_block){ .lane = lane, .block = block });
	lane->block = (struct bundle_block){ 0 };
	lane->bundles.count = lane->steps.all.count = 0;
}

/* Has the file shown a loss or damage that the lane has not yet been checked for? */
static enum lane_gap pending_gap(const struct cpu_lanes *lanes, const struct cpu_lane *lane)
{
	if (lane->damages_seen != lanes->damages)
		return GAP_DAMAGE;
	return lane->has_overrun || lane->losses_seen != lane->sequence->losses ? GAP_LOSS : GAP_NONE;
}

/* A newer recorder tells the time of the event before each bundle, which proves or disproves a loss in between. */
static enum lane_gap gap_before(const struct cpu_lanes *lanes, const struct cpu_lane *lane,
				const struct bundle_summary *bundle)
{
	const struct bundle_head *head = &bundle->head;
	enum lane_gap pending = pending_gap(lanes, lane);
	bool has_overrun = head->follows_overrun || lane->has_overrun;
	bool begins_anew = lane->has_events && !head->previous_time && bundle->earliest < lane->latest;

	if (lane->is_own)
		return pending;
	if (head->tells_previous_time && (head->previous_time == (uint64_t)lane->latest || begins_anew))
		return has_overrun ? GAP_LOSS : GAP_NONE;
	if (pending != GAP_NONE)
		return pending;
	if (has_overrun || head->tells_previous_time || (!lane->has_events && head->last_read_time))
		return GAP_LOSS;
	return lane->has_events ? GAP_NONE : GAP_IF_WRAPPED;
}

static void begin_with_gap(struct cpu_lanes *lanes, struct cpu_lane *lane, enum lane_gap gap)
{
	lane->block.gap = gap;
	lanes->may_have_wrapped |= gap == GAP_IF_WRAPPED;
	if (gap == GAP_DAMAGE) {
		lane->block.damage = lanes->damage;
		lane->block.is_repeat = lanes->is_damage_told;
		lanes->is_damage_told = true;
	}
	running_task_forget(&lane->running);
}

/* The block gets its own copy of the steps that it needs, as more may be added while it is being decoded. */
static void copy_steps(struct cpu_lane *lane, const struct clock_steps *steps, const struct bundle_summary *bundle)
{
	size_t last = clock_step_for(steps, bundle->latest);

	/* Each event can need one step, and a bundle that spans more than that gets the last ones. */
	size_t first = MAX(clock_step_for(steps, bundle->earliest), last - MIN(last, 64 + bundle->size));

	for (size_t i = first; i <= last; i++)
		if (!lane->steps.all.count || steps->all.at[i].from > vec_last(lane->steps.all)->from)
			vec_push(lane->steps.all, steps->all.at[i]);
	lane->last_step = *vec_last(lane->steps.all);
}

void cpu_lanes_take_bundle(struct perfetto *perfetto, const struct sequence *sequence,
			   const struct pointer_table *pointers, const struct scanned_packet *scanned)
{
	const struct bundle_summary *bundle = &scanned->bundle;
	const struct clock_steps *steps =
		bundle->head.own.len ? NULL : clocks_take_bundle(&perfetto->clocks, &bundle->head);
	struct cpu_lanes *lanes = &perfetto->lanes;
	struct cpu_lane *lane = lane_of(perfetto, sequence, scanned->packet.sequence, &bundle->head);

	lanes->overruns += bundle->head.follows_overrun;
	if (!bundle->event_count) {
		lane->has_overrun |= bundle->head.follows_overrun || bundle->has_errors;
		return;
	}
	enum lane_gap gap = gap_before(lanes, lane, bundle);
	bool goes_back = bundle->earliest < lane->latest;

	if (gap != GAP_NONE || goes_back || lane->block.size >= BLOCK_BYTES || lane->clock != bundle->head.clock)
		close_block(perfetto, lane);
	if (goes_back)
		lane->running = NOBODY_KNOWN;
	if (gap != GAP_NONE)
		begin_with_gap(lanes, lane, gap);
	if (!lane->bundles.count) {
		lane->block.earliest = bundle->earliest;
		lane->block.running = lane->running;
		lane->block.offset = scanned->offset;
	}
	vec_push(lane->bundles, (struct bundle_place){ .offset = bundle->offset,
						       .pointers = pointers,
						       .size = bundle->size,
						       .is_spooled = bundle->is_spooled });
	if (steps && !perfetto->source->options.raw_times)
		copy_steps(lane, steps, bundle);
	lanes->has_unconverted_times |=
		!steps && bundle->head.clock != FTRACE_BOOT && bundle->head.clock != FTRACE_MONO_RAW;
	lane->block.size += bundle->size;
	lane->block.latest = lane->latest = bundle->latest;
	lane->clock = bundle->head.clock;
	lane->has_events = true;
	lane->has_overrun = false;
	lane->losses_seen = sequence->losses;
	lane->damages_seen = lanes->damages;
	running_task_pass(&lane->running, &bundle->after);
	if (bundle->has_errors) {
		running_task_forget(&lane->running);
		close_block(perfetto, lane);
	}
}

/* Damage that has cost no lane an event is still damage. */
static void tell_damage(struct perfetto *perfetto)
{
	if (perfetto->lanes.damage && !perfetto->lanes.is_damage_told)
		source_add_damage(perfetto->source, perfetto->lanes.damage);
	perfetto->lanes.is_damage_told = true;
}

void cpu_lanes_take_damage(struct perfetto *perfetto, const struct error *damage)
{
	struct cpu_lanes *lanes = &perfetto->lanes;

	/* If no gap row refers to the one before, its memory can be used again. */
	struct error *kept =
		lanes->damage && !lanes->is_damage_told ? lanes->damage : ARENA_NEW(&perfetto->arena, struct error);

	tell_damage(perfetto);
	*kept = *damage;
	lanes->damage = kept;
	lanes->is_damage_told = false;
	lanes->damages++;
}

static const struct cpu_lane *lane_with_last_event(const struct cpu_lanes *lanes)
{
	const struct cpu_lane *last = NULL;

	vec_each(lane, lanes->all)
		if ((*lane)->has_events && (!last || (*lane)->latest > last->latest))
			last = *lane;
	return last;
}

void cpu_lanes_end(struct perfetto *perfetto, bool has_lost_end)
{
	struct cpu_lanes *lanes = &perfetto->lanes;
	const struct cpu_lane *last = lane_with_last_event(lanes);

	vec_each(entry, lanes->all) {
		struct cpu_lane *lane = *entry;
		enum lane_gap gap = pending_gap(lanes, lane);
		/* A CPU that lost all its events has no time of its own for the gap row. */
		const struct cpu_lane *timed = lane->has_events ? lane : lane->has_overrun ? last : NULL;

		if (!timed || (gap == GAP_NONE && (!has_lost_end || lane->is_own)))
			continue;
		close_block(perfetto, lane);
		begin_with_gap(lanes, lane, gap == GAP_NONE ? GAP_LOSS : gap);
		lane->block.earliest = lane->block.latest = timed->latest;
		lane->block.offset = perfetto->cutter.offset;
		vec_push(lane->steps.all, timed->last_step);
	}
	tell_damage(perfetto);
}

/* Streams are added in the order of their buffers and CPUs, as that breaks ties in time in other formats too. */
static const struct timed_item *sort_by_cpu(const struct cpu_lanes *lanes, struct sorter *sorter)
{
	for (uint32_t i = 0; i < lanes->ready.count; i++) {
		const struct cpu_lane *lane = lanes->ready.at[i].lane;

		vec_push(sorter->items,
			 (struct timed_item){ .moment = (int64_t)lane->buffer << 16 | lane->cpu, .place = i });
	}
	return sorter_sort(sorter);
}

bool cpu_lanes_add_blocks(struct perfetto *perfetto, struct error *err)
{
	struct cpu_lanes *lanes = &perfetto->lanes;
	SCOPED(sorter) sorter = { 0 };

	vec_each(lane, lanes->all)
		close_block(perfetto, *lane);
	const struct timed_item *order = sort_by_cpu(lanes, &sorter);

	for (size_t i = 0; i < lanes->ready.count; i++) {
		struct cpu_lane *lane = lanes->ready.at[order[i].place].lane;
		const struct bundle_block *block = lanes->ready.at[order[i].place].block;
		struct stream like = { .buffer = lanes->buffers.at[lane->buffer].buffer,
				       .cpu = lane->cpu,
				       .offset = block->offset };
		struct stream *stream = stream_set_choose(&lane->streams, &like, block->earliest, block->latest, err);

		if (!stream)
			return false;
		stream->is_complete = true;
		stream_add_scanned_block(stream, block, block->offset, block->size, block->size);
	}
	lanes->ready.count = 0;
	return true;
}

void cpu_lanes_free(struct cpu_lanes *lanes)
{
	vec_each(lane, lanes->all) {
		stream_set_free(&(*lane)->streams);
		vec_free((*lane)->bundles);
		vec_free((*lane)->steps.all);
		free(*lane);
	}
	vec_free(lanes->all);
	vec_free(lanes->ready);
	vec_free(lanes->buffers);
	idmap_free(&lanes->keys);
}
