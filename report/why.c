#include "report/why.h"

#include "report/tree.h"

enum { MOST_HOLDERS = 12 };

static void add_task(struct tree *tree, const struct why *why, bool is_known, int32_t task,
		     const struct position *position)
{
	struct name_answer answer = { 0 };

	if (is_known)
		answer = names_at(why->history->event_map->trace->names, why->source, task, position);
	tree_number(tree, "pid", is_known, task);
	tree_text(tree, "comm", answer.is_known ? answer.name.text : NULL);
}

/* @unnamed is the context of a place that has no name. */
static void add_place(struct tree *tree, const struct why *why, const struct place *place, const char *unnamed)
{
	const char *outside = place->is_in_user ? "user" : unnamed;

	tree_text(tree, "mode", place->label ? exec_context_names[place->exec_context] : outside);
	tree_text(tree, "name", place->label ? labels_text(&why->history->event_map->labels, place->label) : NULL);
}

static void add_moment(struct tree *tree, const char *name, const struct moment *moment)
{
	tree_number(tree, name, moment->is_known, moment->position.time);
}

/* A record cannot mark a figure as doubtful, so the parts are left out if any holder is missing. */
static void add_parts(struct tree *tree, const struct why *why)
{
	if (why->lacks_holders)
		return;
	vec_each(part, why->parts) {
		const struct holder *holder = &part->holder;

		tree_open(tree, "part");
		tree_number(tree, "duration", true, part->time);
		tree_number(tree, "cpu", holder->cpu != CPU_UNKNOWN, holder->cpu);
		add_task(tree, why, holder->task != TASK_UNKNOWN, holder->task, &part->longest);
		tree_number(tree, "prio", holder->priority != NO_PRIORITY, holder->priority);
		add_place(tree, why, &holder->place, NULL);
		if (tree->format == FORMAT_CSV && recording_has_several(why->source->recording))
			tree_text(tree, "file", why->source->name);
		tree_close(tree);
	}
}

static const char *unnamed_context(const struct waker *waker)
{
	if (waker->kind == WAKER_UNNAMED_HARDIRQ)
		return exec_context_names[EXEC_HARDIRQ];
	return waker->kind == WAKER_UNNAMED_SOFTIRQ ? exec_context_names[EXEC_SOFTIRQ] : NULL;
}

static void add_waker(struct tree *tree, const struct why *why)
{
	const struct waker *waker = &why->waker;

	if (!tree_open_member(tree, "waker", waker->at.is_known))
		return;
	add_moment(tree, "ts", &waker->at);
	tree_number(tree, "cpu", waker->cpu != CPU_UNKNOWN, waker->cpu);
	add_task(tree, why, waker->kind == WAKER_TASK && task_is_recorded(waker->task), waker->task,
		 &waker->at.position);
	add_place(tree, why, &waker->place, unnamed_context(waker));
	tree_close(tree);
}

static void write_json(struct tree *tree, const struct why *why)
{
	bool has_length = why->runnable.is_known && why->ran.is_known;

	tree_open(tree, "why");
	add_task(tree, why, true, why->task, &why->asked);
	if (recording_has_several(why->source->recording))
		tree_text(tree, "file", why->source->name);
	tree_text(tree, "state", status_names[why->status]);
	tree_number(tree, "prio", why->priority != NO_PRIORITY, why->priority);
	tree_number(tree, "cpu", why->cpu != CPU_UNKNOWN, why->cpu);
	add_moment(tree, "left", why->left_earlier ? &(struct moment){ 0 } : &why->left);
	tree_text(tree, "left_as", why->left.is_known ? status_names[why->left_as] : NULL);
	add_moment(tree, "woken", &why->woken);
	add_moment(tree, "ran", &why->ran);
	tree_number(tree, "duration", has_length, why->wait);
	add_waker(tree, why);
	tree_open_list(tree, "parts");
	add_parts(tree, why);
	tree_close_list(tree);
	tree_close(tree);
}

void why_begin(enum row_format format, const struct recording *recording, struct text *out)
{
	if (format == FORMAT_CSV)
		text_printf(out, "duration,cpu,pid,comm,prio,mode,name%s\n",
			    recording_has_several(recording) ? ",file" : "");
}

void why_write(enum row_format format, const struct why *why, struct text *out)
{
	struct tree tree = { .format = format, .out = out };
	SCOPED(property_list) properties = { 0 };
	SCOPED(event_links) links = { 0 };

	if (format == FORMAT_JSONL) {
		write_json(&tree, why);
	} else if (format == FORMAT_CSV) {
		add_parts(&tree, why);
	} else {
		why_describe(why, MOST_HOLDERS, &links, &properties);
		property_list_print(&properties, out);
	}
}
