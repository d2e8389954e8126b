#include "export/states.h"

#include "export/tree.h"
#include "model/times.h"

struct teller {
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

static const char *label_text(const struct teller *teller, uint32_t label)
{
	return label ? labels_text(&teller->snapshot->vocabulary->labels, label) : NULL;
}

static void add_moment(struct teller *teller)
{
	tree_number(&teller->tree, "ts", true, teller->time);
	if (teller->events || teller->tree.format == FORMAT_CSV)
		tree_number(&teller->tree, "events", teller->events, (int64_t)teller->events);
}

/* @task may be NULL. */
static void add_identity(struct teller *teller, const struct task_state *task)
{
	struct name_answer answer;

	tree_number(&teller->tree, "pid", task, task ? task_shown_id(task) : 0);
	tree_text(&teller->tree, "comm", task ? snapshot_task_name(teller->snapshot, task, &answer) : NULL);
}

static void add_activity(struct teller *teller, const char *mode, const struct activity *activity)
{
	struct tree *tree = &teller->tree;

	tree_open(tree, mode ? "mode" : "call");
	if (mode)
		tree_text(tree, "mode", mode);
	tree_text(tree, "name", activity ? label_text(teller, activity->label) : NULL);
	tree_number(tree, "since", activity, activity ? activity->began.time : 0);
	tree_close(tree);
}

static void add_modes(struct teller *teller, const struct task_state *task)
{
	tree_open_list(&teller->tree, "modes");
	if (task && task_is_in_user(task))
		add_activity(teller, "user", NULL);
	for (size_t i = 0; task && i < task->modes.count; i++)
		add_activity(teller, mode_names[task->modes.at[i].mode], &task->modes.at[i]);
	tree_close_list(&teller->tree);
}

static void add_cpu(struct teller *teller, size_t number)
{
	const struct snapshot_cpu *cpu = &teller->snapshot->cpus.at[number];
	struct tree *tree = &teller->tree;

	tree_open(tree, "cpu");
	tree_number(tree, "cpu", true, (int64_t)number);
	add_identity(teller, cpu->running);
	tree_number(tree, "since", cpu->running, cpu->running ? cpu->running->since.time : 0);
	tree_number(tree, "idle_state", cpu->idle_state != IDLE_UNKNOWN, cpu->idle_state);
	tree_number(tree, "khz", cpu->frequency, cpu->frequency);
	add_modes(teller, cpu->running);
	tree_open_list(tree, "waiting");
	vec_each(task, cpu->waiting) {
		tree_open(tree, "waiting");
		add_identity(teller, *task);
		tree_number(tree, "since", true, (*task)->since.time);
		tree_close(tree);
	}
	tree_close_list(tree);
	tree_close(tree);
}

static void add_task(struct teller *teller, const struct task_state *task)
{
	const struct activity *outermost = task->modes.count ? task->modes.at : NULL;
	struct tree *tree = &teller->tree;

	tree_open(tree, "task");
	if (tree->format == FORMAT_CSV) {
		add_moment(teller);
		tree_text(tree, "file", teller->snapshot->source->name);
	}
	add_identity(teller, task);
	tree_number(tree, "parent", task->parent, task->parent);
	tree_number(tree, "prio", task->priority != NO_PRIORITY, task->priority);
	tree_text(tree, "state", status_names[task->status]);
	tree_text(tree, "letters", label_text(teller, task->letters));
	tree_number(tree, "since", task->status != STATUS_UNKNOWN, task->since.time);
	tree_number(tree, "cpu", task->cpu != CPU_UNKNOWN, task->cpu);
	tree_text(tree, "syscall",
		  outermost && outermost->mode == MODE_SYSCALL ? label_text(teller, outermost->label) : NULL);
	add_modes(teller, task);
	tree_open_list(tree, "calls");
	vec_each(call, task->calls)
		add_activity(teller, NULL, call);
	tree_close_list(tree);
	tree_close(tree);
}

static void add_recording(struct teller *teller)
{
	const struct snapshot *snapshot = teller->snapshot;
	struct tree *tree = &teller->tree;

	if (tree->format == FORMAT_CSV) {
		vec_each(task, snapshot->tasks)
			add_task(teller, *task);
		return;
	}
	tree_open(tree, "recording");
	if (tree->format == FORMAT_JSONL)
		add_moment(teller);
	if (tree->format == FORMAT_XML || recording_has_several(snapshot->source->recording))
		tree_text(tree, "file", snapshot->source->name);
	tree_open_list(tree, "cpus");
	for (size_t cpu = 0; cpu < snapshot->cpus.count; cpu++)
		add_cpu(teller, cpu);
	tree_close_list(tree);
	tree_open_list(tree, "tasks");
	vec_each(task, snapshot->tasks)
		add_task(teller, *task);
	tree_close_list(tree);
	tree_close(tree);
}

static void add_in_words(const struct snapshot *snapshot, int64_t time, struct text *out)
{
	SCOPED(sheet) sheet = { 0 };
	struct causes causes = { 0 };

	snapshot_describe(snapshot, time, NULL, &causes, &sheet);
	sheet_print(&sheet, out);
	vec_free(causes.all);
}

void states_add(enum row_format format, const struct chronicle *chronicle, struct replay *replay, int64_t time,
		uint64_t events, struct text *out)
{
	struct trace *trace = chronicle->vocabulary->trace;
	struct teller teller = { { format, out }, NULL, time, events };

	if (format == FORMAT_TEXT)
		text_printf(out, events ? "At %s, after event %s\n" : "At %s\n",
			    time_text(time, trace_is_in_ticks(trace)).text, grouped(events).text);
	if (format == FORMAT_XML) {
		tree_open(&teller.tree, "state");
		add_moment(&teller);
	}
	vec_each(source, trace->recording->sources) {
		SCOPED(snapshot) snapshot = snapshot_take(chronicle, replay, *source, true);

		teller.snapshot = &snapshot;
		if (format == FORMAT_TEXT)
			add_in_words(&snapshot, time, out);
		else
			add_recording(&teller);
	}
	if (format == FORMAT_XML)
		tree_close(&teller.tree);
}
