#include "report/states.h"

#include "model/times.h"
#include "report/state_properties.h"
#include "report/tree.h"

struct state_writer {
	struct tree tree;
	const struct snapshot *snapshot;
	int64_t time;
	uint64_t events;
};

void states_begin(enum row_format format, struct text *out)
{
	if (format == FORMAT_XML)
		text_string(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<states>\n");
	if (format == FORMAT_CSV)
		text_string(out, "ts,events,file,pid,comm,parent,prio,state,letters,since,cpu,syscall\n");
}

void states_end(enum row_format format, struct text *out)
{
	if (format == FORMAT_XML)
		text_string(out, "</states>\n");
}

static const char *label_text(const struct state_writer *writer, uint32_t label)
{
	return label ? labels_text(&writer->snapshot->event_map->labels, label) : NULL;
}

static void add_moment(struct state_writer *writer)
{
	tree_number(&writer->tree, "ts", true, writer->time);
	if (writer->events || writer->tree.format == FORMAT_CSV)
		tree_number(&writer->tree, "events", writer->events, (int64_t)writer->events);
}

/* @task may be NULL. */
static void add_identity(struct state_writer *writer, const struct task_state *task)
{
	struct name_answer answer;

	tree_number(&writer->tree, "pid", task, task ? task_shown_id(task) : 0);
	tree_text(&writer->tree, "comm", task ? snapshot_task_name(writer->snapshot, task, &answer) : NULL);
}

static void add_context_frame(struct state_writer *writer, const char *exec_context, const struct context_frame *frame)
{
	struct tree *tree = &writer->tree;

	tree_open(tree, exec_context ? "mode" : "call");
	if (exec_context)
		tree_text(tree, "mode", exec_context);
	tree_text(tree, "name", frame ? label_text(writer, frame->label) : NULL);
	tree_number(tree, "since", frame, frame ? frame->began.time : 0);
	tree_close(tree);
}

static void add_contexts(struct state_writer *writer, const struct task_state *task)
{
	tree_open_list(&writer->tree, "modes");
	if (task && task_is_in_user(task))
		add_context_frame(writer, "user", NULL);
	for (size_t i = 0; task && i < task->contexts.count; i++)
		add_context_frame(writer, exec_context_names[task->contexts.at[i].exec_context], &task->contexts.at[i]);
	tree_close_list(&writer->tree);
}

static void add_cpu(struct state_writer *writer, size_t number)
{
	const struct snapshot_cpu *cpu = &writer->snapshot->cpus.at[number];
	struct tree *tree = &writer->tree;

	tree_open(tree, "cpu");
	tree_number(tree, "cpu", true, (int64_t)number);
	add_identity(writer, cpu->running);
	tree_number(tree, "since", cpu->running, cpu->running ? cpu->running->since.time : 0);
	tree_number(tree, "idle_state", cpu->idle_state != IDLE_UNKNOWN, cpu->idle_state);
	tree_number(tree, "khz", cpu->frequency, cpu->frequency);
	add_contexts(writer, cpu->running);
	tree_open_list(tree, "waiting");
	vec_each(task, cpu->waiting) {
		tree_open(tree, "waiting");
		add_identity(writer, *task);
		tree_number(tree, "since", true, (*task)->since.time);
		tree_close(tree);
	}
	tree_close_list(tree);
	tree_close(tree);
}

static void add_task(struct state_writer *writer, const struct task_state *task)
{
	const struct context_frame *outermost = task->contexts.count ? task->contexts.at : NULL;
	struct tree *tree = &writer->tree;

	tree_open(tree, "task");
	if (tree->format == FORMAT_CSV) {
		add_moment(writer);
		tree_text(tree, "file", writer->snapshot->source->name);
	}
	add_identity(writer, task);
	tree_number(tree, "parent", task->parent, task->parent);
	tree_number(tree, "prio", task->priority != NO_PRIORITY, task->priority);
	tree_text(tree, "state", status_names[task->status]);
	tree_text(tree, "letters", label_text(writer, task->prev_state));
	tree_number(tree, "since", task->status != STATUS_UNKNOWN, task->since.time);
	tree_number(tree, "cpu", task->cpu != CPU_UNKNOWN, task->cpu);
	tree_text(tree, "syscall",
		  outermost && outermost->exec_context == EXEC_SYSCALL ? label_text(writer, outermost->label) : NULL);
	add_contexts(writer, task);
	tree_open_list(tree, "calls");
	vec_each(call, task->calls)
		add_context_frame(writer, NULL, call);
	tree_close_list(tree);
	tree_close(tree);
}

static void add_recording(struct state_writer *writer)
{
	const struct snapshot *snapshot = writer->snapshot;
	struct tree *tree = &writer->tree;

	if (tree->format == FORMAT_CSV) {
		vec_each(task, snapshot->tasks)
			add_task(writer, *task);
		return;
	}
	tree_open(tree, "recording");
	if (tree->format == FORMAT_JSONL)
		add_moment(writer);
	if (tree->format == FORMAT_XML || recording_has_several(snapshot->source->recording))
		tree_text(tree, "file", snapshot->source->name);
	tree_open_list(tree, "cpus");
	for (size_t cpu = 0; cpu < snapshot->cpus.count; cpu++)
		add_cpu(writer, cpu);
	tree_close_list(tree);
	tree_open_list(tree, "tasks");
	vec_each(task, snapshot->tasks)
		add_task(writer, *task);
	tree_close_list(tree);
	tree_close(tree);
}

static void add_in_words(const struct snapshot *snapshot, int64_t time, struct text *out)
{
	SCOPED(property_list) properties = { 0 };

	snapshot_describe(snapshot, time, NULL, NULL, &properties);
	property_list_print(&properties, out);
}

void states_add(enum row_format format, const struct state_history *history, struct replay *replay, int64_t time,
		uint64_t events, struct text *out)
{
	struct trace *trace = history->event_map->trace;
	struct state_writer writer = {
		.tree = { .format = format, .out = out }, .snapshot = NULL, .time = time, .events = events
	};

	if (format == FORMAT_TEXT)
		text_printf(out, events ? "At %s, after event %s\n" : "At %s\n",
			    time_text(time, trace_is_in_ticks(trace)).text, grouped(events).text);
	if (format == FORMAT_XML) {
		tree_open(&writer.tree, "state");
		add_moment(&writer);
	}
	vec_each(source, trace->recording->sources) {
		SCOPED(snapshot) snapshot = snapshot_take(history, replay, *source, true);

		writer.snapshot = &snapshot;
		if (format == FORMAT_TEXT)
			add_in_words(&snapshot, time, out);
		else
			add_recording(&writer);
	}
	if (format == FORMAT_XML)
		tree_close(&writer.tree);
}
