#include "export/perfetto/bundles.h"

#include "export/perfetto/cpu_view.h"
#include "export/perfetto/interning.h"
#include "export/perfetto/tracks.h"
#include "loader/perfetto/copying.h"

enum { LARGEST_BUNDLE = 96 << 10 };

/* A lane is one CPU of one buffer. */
struct lane {
	const struct buffer *buffer;
	uint16_t cpu;
	bool has_copied_packets; /* Perfetto has its rows from those */
	int64_t latest;		 /* the time of its last row; NO_TIME if it has none */
	int32_t last_task;
	struct cpu_view view;
	bool has_lost_events;

	/* The bundle that is being filled. */
	struct text events, descriptors;
	struct idmap types;
	bool holds_loss;
};

struct bundling {
	struct export *export;
	const struct plans *plans;
	struct cut *cut;
	size_t bundle_size;
	VEC(struct lane) lanes;
	struct interning interning;
	struct idmap named_tasks, threads;
	struct idmap scheduled_tasks;
	VEC(bool) has_waking; /* for each of those: it has had a waking since it last left a CPU */
	struct text pending;  /* whole packets that are yet to be written */
	struct text head;
};

static void bundling_free(struct bundling *bundling)
{
	vec_each(lane, bundling->lanes) {
		text_free(&lane->events);
		text_free(&lane->descriptors);
		idmap_free(&lane->types);
		cpu_view_free(&lane->view);
	}
	vec_free(bundling->lanes);
	interning_free(&bundling->interning);
	idmap_free(&bundling->named_tasks);
	idmap_free(&bundling->threads);
	idmap_free(&bundling->scheduled_tasks);
	vec_free(bundling->has_waking);
	text_free(&bundling->pending);
	text_free(&bundling->head);
}

/* Writes all of a bundle but its events. */
static void put_bundle_head(struct lane *lane, struct text *out)
{
	put_number(out, BUNDLE_CPU, lane->cpu == CPU_UNKNOWN ? 0 : lane->cpu);
	if (lane->holds_loss)
		put_number(out, BUNDLE_LOST_EVENTS, true);
	lane->holds_loss = false;
	cpu_view_put_compact(&lane->view, out);
	size_t own = field_begin(out, OWN_MESSAGE);

	put_string(out, OWN_BUFFER_NAME, lane->buffer->name);
	put_string(out, OWN_BUFFER_CLOCK, lane->buffer->clock);
	put_number(out, OWN_BUFFER_NUMBER, lane->buffer->number);
	put_number(out, OWN_IS_IN_TICKS, lane->buffer->is_in_ticks);
	put_number(out, OWN_HAS_NO_CPU, lane->cpu == CPU_UNKNOWN);
	text_add(out, text_slice(&lane->descriptors));
	field_end(out, own);
	lane->descriptors.len = 0;
	idmap_clear(&lane->types);
}

/* The events are the bulk of the file, so they are written from where they are, after all else in their packet. */
static bool close_bundle(struct bundling *bundling, struct lane *lane)
{
	struct text *symbols = &bundling->interning.new_symbols, *head = &bundling->head;
	struct slice events = text_slice(&lane->events);
	SCOPED(text) packet = { 0 };

	if (!events.len)
		return true;
	head->len = 0;
	put_bundle_head(lane, head);
	put_number(&packet, PACKET_SEQUENCE, EVENT_SEQUENCE);
	if (symbols->len)
		put_bytes(&packet, PACKET_INTERNED, text_slice(symbols));
	put_tagged(&packet, PACKET_FTRACE_BUNDLE, WIRE_BYTES, head->len + events.len);
	text_add(&packet, text_slice(head));
	put_tagged(&bundling->pending, TRACE_PACKET, WIRE_BYTES, packet.len + events.len);
	text_add(&bundling->pending, text_slice(&packet));
	symbols->len = lane->events.len = 0;
	return export_flush(bundling->export, &bundling->pending) && export_write(bundling->export, events);
}

static struct name_answer name_of_task(const struct bundling *bundling, const struct lane *lane, int32_t task,
				       int64_t time)
{
	struct position position = position_of_absent_event(time);

	return names_at(bundling->export->trace->names, lane->buffer->source, task, &position);
}

static void save_name(struct bundling *bundling, const struct lane *lane, const struct encoded_event *event)
{
	uint32_t known = bundling->named_tasks.count;

	if (event->task <= 0 || idmap_add(&bundling->named_tasks, (uint32_t)event->task) < known)
		return;
	struct name_answer answer = name_of_task(bundling, lane, event->task, event->time - 1);

	if (answer.is_known)
		vec_push(bundling->cut->tasks, (struct named_task){ .id = event->task, .name = answer.name });
}

/* Puts a thread into its process. Perfetto finds that out by itself only from forks and markers. */
static void put_thread(struct bundling *bundling, const struct lane *lane, const struct encoded_event *event,
		       int32_t process)
{
	uint32_t known = bundling->threads.count;
	struct text *out = &bundling->pending;

	if (event->task <= 0 || idmap_add(&bundling->threads, (uint64_t)process << 32 | (uint32_t)event->task) < known)
		return;
	struct name_answer thread = name_of_task(bundling, lane, event->task, event->time);
	struct name_answer leader = name_of_task(bundling, lane, process, event->time);
	size_t packet = viewer_packet_begin(out, event->time), tree = field_begin(out, PACKET_PROCESS_TREE);
	size_t entry = field_begin(out, TREE_PROCESS);

	put_signed(out, PROCESS_PID, process);
	put_string(out, PROCESS_ARGUMENT, leader.is_known ? leader.name.text : "");
	field_end(out, entry);
	entry = field_begin(out, TREE_THREAD);
	put_signed(out, THREAD_TID, event->task);
	if (thread.is_known)
		put_string(out, THREAD_NAME, thread.name.text);
	put_signed(out, THREAD_PROCESS, process);
	field_end(out, entry);
	field_end(out, tree);
	field_end(out, packet);
}

static void add_loss(struct bundling *bundling, uint32_t number, const struct encoded_event *event, struct slice body)
{
	struct lane *lane = &bundling->lanes.at[number];

	cpu_view_take_loss(&lane->view, event, &lane->events);
	put_event(&lane->events, event->time, 0, OWN_MESSAGE, body);
	tracks_put_loss(number, lane->cpu, !lane->has_lost_events, lane->latest == NO_TIME ? event->time : lane->latest,
			event->time, (int64_t)wire_number(body, OWN_LOSS_COUNT) - 1, &bundling->pending);
	lane->has_lost_events = lane->holds_loss = true;
}

/*
 * Perfetto begins a wait only at a waking, and not if that comes before the task has left its CPU. So a sched_wakeup
 * that follows no such waking is written as one. Returns the role that the event then has.
 */
static inline enum plan_role follow_wakings(struct bundling *bundling, enum plan_role role, int32_t task)
{
	if (role != PLAN_SWITCH && role != PLAN_WAKING && role != PLAN_WAKEUP)
		return role;
	uint32_t number = idmap_add(&bundling->scheduled_tasks, (uint32_t)task);

	if (UNLIKELY(number == bundling->has_waking.count))
		vec_push(bundling->has_waking, false);
	bool had_waking = bundling->has_waking.at[number];

	bundling->has_waking.at[number] = role == PLAN_WAKING;
	return role == PLAN_WAKEUP && !had_waking ? PLAN_WAKING : role;
}

static inline void add_record(struct bundling *bundling, struct lane *lane, const struct encoded_event *event,
			      const struct record_head *head, struct slice rest)
{
	const struct plan *plan = &bundling->plans->by_type[event->type];
	struct slice body = { .at = rest.at, .len = head->body_size };
	enum plan_role role = head->is_hidden ? PLAN_OTHER : follow_wakings(bundling, plan->role, head->subject);
	uint32_t number = role == PLAN_WAKING ? EVENT_SCHED_WAKING : plan->number;
	bool is_shown = !head->is_hidden && cpu_view_take_event(&lane->view, role, event, head, body, &lane->events);
	char *written = put_event(&lane->events, event->time, event->task, is_shown ? number : OWN_MESSAGE, body);
	uint32_t described = lane->types.count;

	if (UNLIKELY(idmap_add(&lane->types, event->type) == described))
		put_bytes(&lane->descriptors, OWN_TYPE, plan->descriptor);
	if (UNLIKELY(rest.len > body.len))
		interning_take_functions(&bundling->interning, slice_from(rest, body.len), written);
	if (UNLIKELY(event->task != lane->last_task))
		save_name(bundling, lane, event);
	if (UNLIKELY(head->process > 0))
		put_thread(bundling, lane, event, head->process);
	if (UNLIKELY(head->frames) && !lane->has_copied_packets)
		interning_put_sample(&bundling->interning, event, head, &bundling->pending);
	lane->last_task = event->task;
	bundling->export->events++;
}

static void add_lane(struct bundling *bundling, const struct encoded_event *event)
{
	const struct recording *recording = bundling->export->trace->recording;
	const struct buffer *buffer = recording->buffers.at[event->buffer];

	vec_push(bundling->lanes, (struct lane){ .buffer = buffer,
						 .cpu = event->cpu,
						 .has_copied_packets = !recording_has_several(recording) &&
								       perfetto_buffer_is_of_packets(buffer),
						 .latest = NO_TIME,
						 .view = { .names = bundling->export->trace->names,
							   .source = buffer->source,
							   .running = TASK_UNKNOWN } });
}

static bool take_record(void *context, uint32_t number, const struct encoded_event *event, struct slice bytes)
{
	struct bundling *bundling = context;
	struct record_head head;

	if (UNLIKELY(number == bundling->lanes.count))
		add_lane(bundling, event);
	struct lane *lane = &bundling->lanes.at[number];

	memcpy(&head, bytes.at, sizeof(head));
	bytes = slice_from(bytes, sizeof(head));
	if (UNLIKELY(event->type == LOSS_RECORD))
		add_loss(bundling, number, event, bytes);
	else
		add_record(bundling, lane, event, &head, bytes);
	lane->latest = event->time;
	if (UNLIKELY(lane->events.len >= bundling->bundle_size))
		return close_bundle(bundling, lane);
	return LIKELY(bundling->pending.len < EXPORT_PENDING_BYTES) ||
	       export_flush(bundling->export, &bundling->pending);
}

static bool encode(const void *context, struct formatter *formatter, const struct row *row,
		   struct encoded_event *encoded_event, struct text *out)
{
	const struct bundling *bundling = context;

	return perfetto_encode(bundling->plans, &bundling->export->omissions, formatter, row, encoded_event, out);
}

bool bundles_write(struct export *export, const struct plans *plans, struct cut *cut)
{
	SCOPED(bundling) bundling = { .export = export,
				      .plans = plans,
				      .cut = cut,
				      .bundle_size = encoding_lane_budget(export, LARGEST_BUNDLE) };

	vec_each(task, cut->tasks)
		idmap_add(&bundling.named_tasks, (uint32_t)task->id);
	if (!encoding_pass_run(&(struct encoding_pass){ .export = export,
							.context = &bundling,
							.style = PRINT_UNESCAPED,
							.encode = encode,
							.take_event = take_record }))
		return false;
	vec_each(lane, bundling.lanes)
		if (!close_bundle(&bundling, lane))
			return false;
	return export_flush(export, &bundling.pending);
}
