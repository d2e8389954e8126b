/* Lists of the event types, tasks, CPUs and buffers among the events that are shown, to make a filter from. */
#include <stdio.h>

#include "base/number.h"
#include "model/filter/phrases.h"
#include "tui/list.h"
#include "tui/state.h"

struct picker_view {
	struct view view;
	struct census *census; /* its own, or the browser's */
	struct short_text progress;
	enum facet facet;
	struct text narrowing;
	bool *ticks[FACET_COUNT]; /* by entry; NULL until the census is done */
	VEC(size_t) listed;
};

static const struct census_entry *entry_of(const struct picker_view *self, size_t row)
{
	return &self->census->entries[self->facet].at[self->listed.at[row]];
}

static void list_entries(struct picker_view *self)
{
	const char *wanted = text_terminated(&self->narrowing);

	self->listed.count = self->view.cursor = self->view.top = 0;
	for (size_t i = 0; self->ticks[0] && i < self->census->entries[self->facet].count; i++)
		if (strcasestr(self->census->entries[self->facet].at[i].label, wanted))
			vec_push(self->listed, i);
}

static enum pace refresh(struct view *view)
{
	struct picker_view *self = (struct picker_view *)view;

	if (!survey_poll(&self->census->survey)) {
		snprintf(self->progress.text, sizeof(self->progress.text), "Counting: %d%%",
			 (int)(100 * survey_progress(&self->census->survey)));
		return PACE_WAITING;
	}
	if (!self->ticks[0]) {
		for (enum facet facet = 0; facet < FACET_COUNT; facet++)
			self->ticks[facet] = NEW_ARRAY(bool, self->census->entries[facet].count);
		list_entries(self);
	}
	return PACE_DONE;
}

static size_t row_count(const struct view *view)
{
	return ((const struct picker_view *)view)->listed.count;
}

static size_t tick_count(const struct picker_view *self, enum facet facet)
{
	size_t count = 0;

	for (size_t i = 0; self->ticks[facet] && i < self->census->entries[facet].count; i++)
		count += self->ticks[facet][i];
	return count;
}

static void format_heading(const struct view *view, struct line *out)
{
	static const char *const titles[] = { "Events", "Tasks", "CPUs", "Buffers" };
	const struct picker_view *self = (const struct picker_view *)view;

	for (enum facet facet = 0; facet < FACET_COUNT; facet++) {
		size_t ticks = tick_count(self, facet);

		line_printf(out, facet == self->facet ? ROLE_CURRENT : ROLE_TEXT, ticks ? " %s (%zu) " : " %s ",
			    titles[facet], ticks);
	}
	line_string(out, ROLE_QUIET, self->narrowing.len ? "  with: " : "  type to narrow");
	line_printf(out, ROLE_ACCENT, "%.*s ", SPAN_ARGS(text_span(&self->narrowing)));
}

static enum role role_of(const struct picker_view *self, const struct census_entry *entry)
{
	if (self->facet == FACET_EVENT)
		return role_of_type(recording_type(self->view.browser->trace->recording, (uint16_t)entry->value));
	return self->facet == FACET_TASK ? role_of_task(entry->value) : ROLE_TEXT;
}

static void format_row(const struct view *view, size_t row, struct line *out)
{
	const struct picker_view *self = (const struct picker_view *)view;
	const struct census_entry *entry = entry_of(self, row);

	line_printf(out, ROLE_TEXT, " [%c] %*s", self->ticks[self->facet][self->listed.at[row]] ? 'x' : ' ',
		    (int)strlen(grouped(self->census->events).text), grouped(entry->events).text);
	line_printf(out, ROLE_QUIET, " %5.1f%%  ", 100.0 * (double)entry->events / (double)self->census->events);
	line_string(out, role_of(self, entry), entry->label);
}

static const char *why_empty(const struct view *view)
{
	const struct picker_view *self = (const struct picker_view *)view;

	return !self->ticks[0]	     ? self->progress.text
	       : self->narrowing.len ? "None has that in its name."
				     : "No events are shown.";
}

static void type(struct view *view, char byte)
{
	struct picker_view *self = (struct picker_view *)view;

	text_char(&self->narrowing, byte);
	list_entries(self);
}

static void tick_all(struct picker_view *self)
{
	bool *ticks = self->ticks[self->facet], are_all_ticked = true;

	vec_each(index, self->listed)
		are_all_ticked &= ticks[*index];
	vec_each(index, self->listed)
		ticks[*index] = !are_all_ticked;
}

/* Each list that has ticks makes a filter of its own, so that each can be turned off by itself. */
static void apply(struct picker_view *self, bool hides)
{
	struct browser *browser = self->view.browser;
	SCOPED(choices) wanted = choices_copy(&browser->filtering.chosen);
	struct text texts[FACET_COUNT] = { 0 };
	VEC(int32_t) values = { 0 };
	size_t ticks = 0;

	for (enum facet facet = 0; facet < FACET_COUNT; facet++)
		ticks += tick_count(self, facet);
	if (!ticks && !self->listed.count)
		return;
	if (!ticks)
		self->ticks[self->facet][self->listed.at[self->view.cursor]] = true;
	for (enum facet facet = 0; facet < FACET_COUNT; facet++) {
		values.count = 0;
		for (size_t i = 0; i < self->census->entries[facet].count; i++)
			if (self->ticks[facet][i])
				vec_push(values, self->census->entries[facet].at[i].value);
		phrase_facet(browser->trace->recording, facet, values.at, values.count, &texts[facet]);
		if (values.count)
			vec_push(wanted.list, (struct choice){ text_terminated(&texts[facet]), hides });
	}
	/* First, as the census must not outlive the filters that it was made under. */
	screen_pop(&browser->screen);
	filtering_choose_or_notify(browser, &wanted);
	for (enum facet facet = 0; facet < FACET_COUNT; facet++)
		text_free(&texts[facet]);
	vec_free(values);
}

static bool perform(struct view *view, enum action action)
{
	struct picker_view *self = (struct picker_view *)view;

	switch (action) {
	case ACT_TICK:
		if (self->listed.count)
			self->ticks[self->facet][self->listed.at[view->cursor]] ^= true;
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
		self->facet = (self->facet + (action == ACT_NEXT_FACET ? 1 : FACET_COUNT - 1)) % FACET_COUNT;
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

static void release(struct view *view)
{
	struct picker_view *self = (struct picker_view *)view;

	if (self->census != view->browser->census)
		census_free(self->census);
	text_free(&self->narrowing);
	vec_free(self->listed);
	for (enum facet facet = 0; facet < FACET_COUNT; facet++)
		free(self->ticks[facet]);
}

void picker_view_open(struct browser *browser, unsigned facet)
{
	static const struct view_ops ops = { IN(PICKER) | IN(MOVING) | IN(GENERAL),
					     refresh,
					     row_count,
					     format_row,
					     format_heading,
					     why_empty,
					     .perform = perform,
					     .type = type,
					     .release = release };
	struct picker_view *self = NEW(struct picker_view);
	struct selection *shown = filter_stack_top(browser->filtering.stack);

	self->view = (struct view){ &ops, browser, "Pick" };
	self->facet = facet;
	self->census = browser->census;
	if (shown || !self->census->survey.is_done) {
		self->census = census_new(browser->trace, shown);
		self->census->survey.is_awaited = true;
	}
	filtering_resume_count(&browser->filtering);
	screen_push(&browser->screen, &self->view);
}
