#include "report/state_properties.h"

#include <inttypes.h>

#include "loader/kernel/scheduler.h"
#include "model/times.h"
#include "report/caveats.h"

enum { MOST_LISTED_IN_BRIEF = 20 };

struct describer {
	const struct snapshot *snapshot;
	int64_t now;
	struct event_links *links; /* NULL for `state`, whose text is only printed */
	struct property_list *properties;
	struct text text;
};

static const char *label_text(const struct describer *describer, uint32_t label)
{
	return labels_text(&describer->snapshot->event_map->labels, label);
}

static void add_name(struct describer *describer, const struct task_state *task)
{
	const struct snapshot *snapshot = describer->snapshot;

	names_label(snapshot->event_map->trace->names, snapshot->source, task_shown_id(task),
		    snapshot_naming_position(snapshot, task), &describer->text);
}

static void add_bounded_length(struct describer *describer, const char *bound, const struct position *since)
{
	text_printf(&describer->text, " for %s%s", bound,
		    duration_text(time_difference(describer->now, since->time),
				  trace_is_in_ticks(describer->snapshot->event_map->trace))
			    .text);
}

static void add_length(struct describer *describer, const struct position *since)
{
	add_bounded_length(describer, "", since);
}

/* The browser shows a priority as people set it. `state` prints the kernel's number in all of its formats. */
static void add_priority(struct describer *describer, const struct task_state *task)
{
	if (task->priority == NO_PRIORITY || task_is_idle(task))
		return;
	struct short_text as_set = priority_text(task->priority);

	if (describer->links && as_set.text[0])
		text_printf(&describer->text, ", %s", as_set.text);
	else
		text_printf(&describer->text, ", prio %d", task->priority);
}

/* Adds a row whose value is the text gathered so far. It links to @event, which may be NULL. */
static struct property *add_row(struct describer *describer, unsigned depth, const char *label,
				const struct position *event)
{
	struct property *row =
		property_list_add(describer->properties, depth, label, "%s", text_terminated(&describer->text));

	describer->text.len = 0;
	if (describer->links)
		event_links_add(describer->links, row, event);
	return row;
}

static void add_context_frames(struct describer *describer, const struct context_frames *frames)
{
	vec_each(frame, *frames) {
		text_string(&describer->text, label_text(describer, frame->label));
		add_length(describer, &frame->began);
		add_row(describer, 1,
			frame->exec_context == EXEC_FUNCTION ? "calling" : exec_context_names[frame->exec_context],
			&frame->began);
	}
}

static void add_inside(struct describer *describer, const struct task_state *task, bool with_calls)
{
	if (task_is_in_user(task)) {
		text_string(&describer->text, "user space");
		add_row(describer, 1, "in", NULL);
	}
	add_context_frames(describer, &task->contexts);
	if (with_calls)
		add_context_frames(describer, &task->calls);
}

static const char *why_unknown(const struct snapshot *snapshot, size_t number)
{
	const struct coverage *coverage = &snapshot->event_map->sources[snapshot->source->number];
	const struct snapshot_cpu *cpu = &snapshot->cpus.at[number];

	if (snapshot->is_outside)
		return "outside this recording";
	if (cpu->is_offline)
		return "it is offline, or about to be";
	if (cpu->is_in_gap)
		return "events are missing";
	if (coverage->is_cut_described && snapshot->source->cut_filter)
		return "not in this cut";
	return coverage_has_switches(coverage, number) ? "until its next switch" : "no switches were recorded";
}

static void describe_cpu(struct describer *describer, size_t number, bool is_brief)
{
	const struct snapshot_cpu *cpu = &describer->snapshot->cpus.at[number];
	enum tone tone = cpu->running ? TONE_PLAIN : TONE_QUIET;
	SCOPED(text) label = { 0 };

	text_printf(&label, "CPU %zu", number);
	if (cpu->running) {
		add_name(describer, cpu->running);
		add_length(describer, &cpu->running->since);
		add_priority(describer, cpu->running);
	} else {
		text_printf(&describer->text, "unknown: %s", why_unknown(describer->snapshot, number));
	}
	if (cpu->idle_state >= 0)
		text_printf(&describer->text, ", idle state %" PRId32, cpu->idle_state);
	if (cpu->frequency)
		text_printf(&describer->text, ", %" PRIu32 " MHz", (cpu->frequency + 500) / 1000);
	if (cpu->is_in_gap && !cpu->is_offline && !describer->snapshot->is_outside)
		tone = TONE_TROUBLE;
	add_row(describer, 0, text_terminated(&label), cpu->running ? &cpu->running->since : NULL)->tone = tone;
	if (cpu->running)
		add_inside(describer, cpu->running, false);
	vec_each(task, cpu->waiting) {
		if (is_brief && task - cpu->waiting.at == MOST_LISTED_IN_BRIEF) {
			property_list_add(describer->properties, 1, "waiting", "and %zu more",
					  cpu->waiting.count - MOST_LISTED_IN_BRIEF);
			break;
		}
		add_name(describer, *task);
		add_length(describer, &(*task)->since);
		add_priority(describer, *task);
		add_row(describer, 1, task_is_woken(*task) ? "woken" : "preempted", &(*task)->since);
	}
}

static void describe_task(struct describer *describer, const struct task_state *task)
{
	add_name(describer, task);
	text_printf(&describer->text, "  %s", status_names[task->status]);
	if (task->prev_state)
		text_printf(&describer->text, " (%s)", label_text(describer, task->prev_state));
	if (task->status != STATUS_UNKNOWN)
		add_bounded_length(describer, task->was_found_asleep ? "at least " : "", &task->since);
	if (task->cpu != CPU_UNKNOWN)
		text_printf(&describer->text,
			    task->status == STATUS_RUNNING || task->status == STATUS_RUNNABLE ? ", on CPU %u"
											      : ", last on CPU %u",
			    task->cpu);
	add_priority(describer, task);
	if (task->parent)
		text_printf(&describer->text, ", parent %" PRId32, task->parent);
	add_row(describer, 0, "", task->status == STATUS_UNKNOWN ? NULL : &task->since);
	add_inside(describer, task, true);
}

static void describe_tasks(struct describer *describer, const int32_t *only)
{
	const struct snapshot *snapshot = describer->snapshot;
	size_t counts[STATUS_COUNT] = { 0 }, listed = 0;

	vec_each(task, snapshot->tasks)
		counts[(*task)->status]++;
	for (enum status status = STATUS_RUNNING; status <= STATUS_COUNT; status++)
		if (counts[status % STATUS_COUNT] && status != STATUS_DEAD)
			text_printf(&describer->text, "%s%s %s", describer->text.len ? ", " : "",
				    grouped(counts[status % STATUS_COUNT]).text, status_names[status % STATUS_COUNT]);
	text_string(&describer->text, describer->text.len ? "" : "none seen yet");
	add_row(describer, 0, "Tasks", NULL)->tone = TONE_HEADING;
	vec_each(task, snapshot->tasks)
		if (only && (*task)->id == *only)
			describe_task(describer, *task);
	vec_each(task, snapshot->tasks)
		if (!only || ((*task)->id != *only && (*task)->status == STATUS_UNINTERRUPTIBLE &&
			      listed++ < MOST_LISTED_IN_BRIEF))
			describe_task(describer, *task);
}

static void add_caveat(void *properties, const char *caveat)
{
	property_list_toned(property_list_add(properties, 0, "Note", "%s", caveat), TONE_QUIET);
}

void snapshot_describe(const struct snapshot *snapshot, int64_t now, const int32_t *only, struct event_links *links,
		       struct property_list *properties)
{
	struct describer describer = { .snapshot = snapshot, .now = now, .links = links, .properties = properties };

	if (recording_has_several(snapshot->source->recording))
		property_list_toned(property_list_add(properties, 0, "", "%s", snapshot->source->name), TONE_HEADING);
	for (size_t cpu = 0; cpu < snapshot->cpus.count; cpu++)
		describe_cpu(&describer, cpu, only);
	describe_tasks(&describer, only);
	caveats_visit(snapshot->event_map, snapshot->source, add_caveat, properties);
	text_free(&describer.text);
}

void snapshot_describe_one(const struct snapshot *snapshot, int64_t now, uint16_t cpu, int32_t id,
			   struct event_links *links, struct property_list *properties)
{
	struct describer describer = { .snapshot = snapshot, .now = now, .links = links, .properties = properties };

	if (cpu != CPU_UNKNOWN)
		describe_cpu(&describer, cpu, true);
	vec_each(task, snapshot->tasks)
		if (cpu == CPU_UNKNOWN && (*task)->id == id)
			describe_task(&describer, *task);
	text_free(&describer.text);
}
