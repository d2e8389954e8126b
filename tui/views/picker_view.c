/* Lists of the event types, tasks, CPUs and buffers among the events that are shown, to make a filter from. */
#include <stdio.h>

#include "base/text/number.h"
#include "model/filter/phrases.h"
#include "tui/views/host.h"
#include "tui/views/list.h"
#include "tui/widgets/identity.h"

struct picker_view {
	struct view view;
	const struct event_counts *counts; /* the document's, or else its own; NULL until they are ready */
	struct selection *selection;
	struct background_task counting;
	struct short_text progress;
	enum dimension dimension;
	struct text narrowing;
	bool *ticks[DIMENSION_COUNT]; /* by entry; NULL until the counts are ready */
	VEC(size_t) listed;
};

static const struct event_counts_entry *entry_of(const struct picker_view *self, size_t row)
{
	return &self->counts->entries[self->dimension].at[self->listed.at[row]];
}

static void list_entries(struct picker_view *self)
{
	const char *wanted = text_terminated(&self->narrowing);

	self->listed.count = self->view.cursor = self->view.top = 0;
	for (size_t i = 0; self->ticks[0] && i < self->counts->entries[self->dimension].count; i++)
		if (strcasestr(self->counts->entries[self->dimension].at[i].label, wanted))
			vec_push(self->listed, i);
}

static void *count_events(void *context, const struct progress *progress)
{
	const struct picker_view *self = context;

	return event_counts_gather(self->view.document->trace, self->selection, progress);
}

static enum pace refresh(struct view *view)
{
	struct picker_view *self = (struct picker_view *)view;

	/* The selection's own count goes first, as that is the one which the user can stop. */
	if (!self->counts && !trace_is_in_parts(view->document->trace) &&
	    selection_count(view->document->trace, self->selection).is_final && background_task_poll(&self->counting))
		self->counts = self->counting.result;
	if (!self->counts) {
		snprintf(self->progress.text, sizeof(self->progress.text), "Counting: %d%%", self->counting.percent);
		return PACE_WAITING;
	}
	if (!self->ticks[0]) {
		for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
			self->ticks[dimension] = NEW_ARRAY(bool, self->counts->entries[dimension].count);
		list_entries(self);
	}
	return PACE_DONE;
}

static size_t row_count(const struct view *view)
{
	return ((const struct picker_view *)view)->listed.count;
}

static size_t tick_count(const struct picker_view *self, enum dimension dimension)
{
	size_t count = 0;

	for (size_t i = 0; self->ticks[dimension] && i < self->counts->entries[dimension].count; i++)
		count += self->ticks[dimension][i];
	return count;
}

static void format_heading(const struct view *view, struct line *out)
{
	static const char *const titles[] = { "Events", "Tasks", "CPUs", "Buffers" };
	const struct picker_view *self = (const struct picker_view *)view;

	for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
		size_t ticks = tick_count(self, dimension);

		line_printf(out, dimension == self->dimension ? ROLE_CURRENT : ROLE_TEXT, ticks ? " %s (%zu) " : " %s ",
			    titles[dimension], ticks);
	}
	line_string(out, ROLE_QUIET, self->narrowing.len ? "  with: " : "  type to narrow");
	line_printf(out, ROLE_ACCENT, "%.*s ", SLICE_ARGS(text_slice(&self->narrowing)));
}

static enum role role_of(const struct picker_view *self, const struct event_counts_entry *entry)
{
	if (self->dimension == DIMENSION_EVENT)
		return role_of_type(recording_type(self->view.document->trace->recording, (uint16_t)entry->value));
	return self->dimension == DIMENSION_TASK ? role_of_task(entry->value) : ROLE_TEXT;
}

static void format_row(const struct view *view, size_t row, struct line *out)
{
	const struct picker_view *self = (const struct picker_view *)view;
	const struct event_counts_entry *entry = entry_of(self, row);

	line_printf(out, ROLE_TEXT, " [%c] %*s", self->ticks[self->dimension][self->listed.at[row]] ? 'x' : ' ',
		    (int)strlen(grouped(self->counts->events).text), grouped(entry->events).text);
	line_printf(out, ROLE_QUIET, " %5.1f%%  ", 100.0 * (double)entry->events / (double)self->counts->events);
	line_string(out, role_of(self, entry), entry->label);
}

static const char *why_empty(const struct view *view)
{
	const struct picker_view *self = (const struct picker_view *)view;

	if (!self->ticks[0])
		return self->progress.text;
	return self->narrowing.len ? "None has that in its name." : "No events are shown.";
}

static void type(struct view *view, char byte)
{
	struct picker_view *self = (struct picker_view *)view;

	text_char(&self->narrowing, byte);
	list_entries(self);
}

static void tick_all(struct picker_view *self)
{
	bool *ticks = self->ticks[self->dimension], are_all_ticked = true;

	vec_each(index, self->listed)
		are_all_ticked &= ticks[*index];
	vec_each(index, self->listed)
		ticks[*index] = !are_all_ticked;
}

/* Each list that has ticks makes a filter of its own, so that each can be turned off by itself. */
static void apply(struct picker_view *self, bool hides)
{
	struct filtering *filtering = host_filtering(&self->view);
	SCOPED(choices) wanted = choices_copy(&filtering->chosen);
	struct text texts[DIMENSION_COUNT] = { 0 };
	VEC(int32_t) values = { 0 };
	size_t ticks = 0;

	for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
		ticks += tick_count(self, dimension);
	if (!ticks && !self->listed.count)
		return;
	if (!ticks)
		self->ticks[self->dimension][self->listed.at[self->view.cursor]] = true;
	for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
		values.count = 0;
		for (size_t i = 0; i < self->counts->entries[dimension].count; i++)
			if (self->ticks[dimension][i])
				vec_push(values, self->counts->entries[dimension].at[i].value);
		phrase_dimension(filtering->stack->trace->recording, dimension, values.at, values.count,
				 &texts[dimension]);
		if (values.count)
			vec_push(wanted.list,
				 (struct choice){ .text = text_terminated(&texts[dimension]), .is_inverted = hides });
	}
	/* The picker closes first, as its counting must not outlive the selection. This frees @self. */
	host_close_view(&self->view);
	filtering_choose_or_notify(filtering, &wanted);
	for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
		text_free(&texts[dimension]);
	vec_free(values);
}

static bool perform(struct view *view, enum action action)
{
	struct picker_view *self = (struct picker_view *)view;

	switch (action) {
	case ACT_TICK:
		if (self->listed.count)
			self->ticks[self->dimension][self->listed.at[view->cursor]] ^= true;
		list_step(view, 1, false);
		return true;
	case ACT_TICK_ALL:
		tick_all(self);
		return true;
	case ACT_SHOW_TICKED:
	case ACT_HIDE_TICKED:
		apply(self, action == ACT_HIDE_TICKED);
		return true;
	case ACT_NEXT_FACET:
	case ACT_PREVIOUS_FACET:
		self->dimension =
			(self->dimension + (action == ACT_NEXT_FACET ? 1 : DIMENSION_COUNT - 1)) % DIMENSION_COUNT;
		self->narrowing.len = 0;
		list_entries(self);
		return true;
	case ACT_WIDEN:
		while (self->narrowing.len && (self->narrowing.at[--self->narrowing.len] & 0xc0) == 0x80)
			continue;
		list_entries(self);
		return true;
	default:
		return false;
	}
}

static void drop_types(struct view *view)
{
	struct picker_view *self = (struct picker_view *)view;

	if (!self->counts)
		event_counts_free(background_task_reset(&self->counting));
}

static void take_types(struct view *view)
{
	((struct picker_view *)view)->selection = filter_stack_top(host_filtering(view)->stack);
}

static void release(struct view *view)
{
	struct picker_view *self = (struct picker_view *)view;

	event_counts_free(background_task_reset(&self->counting));
	text_free(&self->narrowing);
	vec_free(self->listed);
	for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
		free(self->ticks[dimension]);
}

struct view *picker_view_new(struct browser *browser, enum dimension dimension)
{
	static const struct view_ops ops = {
		.scopes = IN(PICKER) | IN(MOVING) | IN(GENERAL),
		.refresh = refresh,
		.row_count = row_count,
		.format_row = format_row,
		.format_heading = format_heading,
		.why_empty = why_empty,
		.perform = perform,
		.takes_text = true,
		.type = type,
		.holds_keys = true,
		.drop_types = drop_types,
		.take_types = take_types,
		.release = release,
	};
	struct picker_view *self = NEW(struct picker_view);

	self->view = view_for(browser, &ops, "Pick");
	self->dimension = dimension;
	self->selection = filter_stack_top(host_filtering(&self->view)->stack);
	self->counting = (struct background_task){ .run = count_events, .context = self };
	if (!self->selection && document_has_final_counts(self->view.document))
		self->counts = self->view.document->event_counts;
	filtering_resume_count(host_filtering(&self->view));
	return &self->view;
}
