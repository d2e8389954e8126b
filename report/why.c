#include "report/why.h"

#include "report/tree.h"

enum { BYTES_PER_WRITE = 1 << 16 };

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

static void add_wait(struct tree *tree, const struct why *why)
{
	bool has_length = why->runnable.is_known && why->ran.is_known;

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
}

struct path_writer {
	struct explanation_output *output;
	const struct explanation *explanation;
	struct tree tree;
	struct formatter *formatter;
};

/* @task is 0 where there is none. */
static void add_named_task(struct path_writer *writer, const char *id_member, const char *name_member, int32_t task,
			   int64_t time)
{
	struct position position = position_of_absent_event(time);
	const struct name_answer *answer =
		task ? &formatter_label(writer->formatter, writer->explanation->source, task, &position)->answer : NULL;

	tree_number(&writer->tree, id_member, task, task);
	tree_text(&writer->tree, name_member, answer && answer->is_known ? answer->name.text : NULL);
}

static void add_name(struct path_writer *writer, struct activity name)
{
	struct labels *labels = schedule_subject(writer->explanation->schedule)->labels;

	tree_text(&writer->tree, "name", name.label ? labels_text(labels, name.label) : NULL);
}

static void add_blame(struct path_writer *writer, const struct path_piece *piece)
{
	add_named_task(writer, "pid", "comm", piece->task, piece->end - 1);
	add_named_task(writer, "by_pid", "by_comm", piece->culprit, piece->end - 1);
	add_name(writer, piece->name);
}

static void add_sleepers(struct path_writer *writer, const struct path *path, uint32_t via, int64_t time)
{
	if (via == NO_SLEEPER)
		return;
	const struct sleeper *sleeper = &path->sleepers.at[via];

	add_sleepers(writer, path, sleeper->via, time);
	tree_open(&writer->tree, "sleeper");
	add_named_task(writer, "pid", "comm", sleeper->task, time);
	tree_text(&writer->tree, "cause", cause_name(sleeper->cause));
	add_name(writer, sleeper->name);
	tree_close(&writer->tree);
}

static void add_piece(void *context, const struct path *path, const struct path_piece *piece)
{
	struct path_writer *writer = context;
	struct tree *tree = &writer->tree;

	tree_open(tree, "piece");
	tree_number(tree, "begin", true, piece->begin);
	tree_number(tree, "end", true, piece->end);
	tree_text(tree, "cause", cause_name(piece->cause));
	add_blame(writer, piece);
	tree_open_list(tree, "via");
	add_sleepers(writer, path, piece->via, piece->end - 1);
	tree_close_list(tree);
	tree_close(tree);
	if (writer->output->text.len >= BYTES_PER_WRITE)
		writer->output->drain(writer->output);
}

static void add_causes(struct path_writer *writer)
{
	const struct source *source = writer->explanation->source;
	struct tree *tree = &writer->tree;

	vec_each(share, writer->explanation->path.causes) {
		tree_open(tree, "cause");
		tree_text(tree, "cause", cause_name(share->longest.cause));
		tree_number(tree, "duration", true, share->time);
		add_blame(writer, &share->longest);
		tree_flag(tree, "probable", share->is_probable);
		if (tree->format == FORMAT_CSV && recording_has_several(source->recording))
			tree_text(tree, "file", source->name);
		tree_close(tree);
	}
}

static void add_sample(struct tree *tree, const struct noise_sample *sample)
{
	tree_open_member(tree, "sample", true);
	tree_number(tree, "ts", true, sample->position.time);
	tree_number(tree, "latency", true, sample->latency);
	tree_open_list(tree, "parts");
	vec_each(part, sample->parts) {
		tree_open(tree, "part");
		tree_text(tree, "cause", cause_name(part->cause));
		tree_number(tree, "duration", true, part->time);
		tree_number(tree, "by_pid", noise_part_culprit(part), noise_part_culprit(part));
		tree_text(tree, "name", part->name[0] && part->cause != CAUSE_LATE_TIMER ? part->name : NULL);
		tree_close(tree);
	}
	tree_close_list(tree);
	tree_close(tree);
}

static void write_json(struct path_writer *writer, struct explanation *explanation)
{
	const struct why *why = &explanation->wait;
	struct tree *tree = &writer->tree;

	tree_open(tree, "why");
	if (explanation->about == ABOUT_WAIT)
		add_task(tree, why, true, why->task, &why->asked);
	else
		add_named_task(writer, "pid", "comm", explanation->task, explanation->end);
	if (recording_has_several(explanation->source->recording))
		tree_text(tree, "file", explanation->source->name);
	if (explanation->about == ABOUT_WAIT)
		add_wait(tree, why);
	if (explanation->sample.source)
		add_sample(tree, &explanation->sample);
	tree_number(tree, "begin", explanation->has_range, explanation->begin);
	tree_number(tree, "end", explanation->has_range, explanation->end);
	tree_open_list(tree, "path");
	explanation_find_path(explanation, (struct piece_visitor){ .visit = add_piece, .context = writer });
	tree_close_list(tree);
	tree_open_list(tree, "causes");
	add_causes(writer);
	tree_close_list(tree);
	tree_close(tree);
}

static void write_text(struct explanation *explanation, struct text *out)
{
	SCOPED(property_list) properties = { 0 };
	SCOPED(event_links) links = { 0 };

	explanation_find_path(explanation, (struct piece_visitor){ 0 });
	explanation_describe(explanation, &links, &properties);
	property_list_print(&properties, out);
}

void explanation_write_heading(struct explanation_output *output, const struct recording *recording, bool is_about_wait)
{
	if (output->format == FORMAT_CSV)
		text_printf(&output->text, "%s%s\n",
			    is_about_wait ? "duration,cpu,pid,comm,prio,mode,name"
					  : "cause,duration,pid,comm,by_pid,by_comm,name,probable",
			    recording_has_several(recording) ? ",file" : "");
}

void explanation_write(struct explanation_output *output, struct explanation *explanation)
{
	struct path_writer writer = { .output = output,
				      .explanation = explanation,
				      .tree = { .format = output->format, .out = &output->text },
				      .formatter = formatter_borrow(explanation->inquiry.history->event_map->trace,
								    PRINT_ONE_LINE) };

	if (output->format == FORMAT_JSONL) {
		write_json(&writer, explanation);
	} else if (output->format == FORMAT_TEXT) {
		write_text(explanation, &output->text);
	} else if (explanation->about == ABOUT_WAIT) {
		add_parts(&writer.tree, &explanation->wait);
	} else {
		explanation_find_path(explanation, (struct piece_visitor){ 0 });
		add_causes(&writer);
	}
	formatter_return(writer.formatter);
}
