#include "tui/keeper.h"

void keeper_free(struct keeper *keeper)
{
	recalled_free(&keeper->recalled);
	notebook_free(&keeper->earlier);
}

static struct trace *trace_of(const struct keeper *keeper)
{
	return keeper->navigation->document->trace;
}

static const struct source *source_at(const struct keeper *keeper, const struct position *position)
{
	return trace_block(trace_of(keeper), position)->stream->source;
}

static struct fingerprint source_fingerprint(const struct keeper *keeper, const struct source *source)
{
	return keeper->recalled.fingerprints.at[source->number];
}

/* Marks belong to one file each, but a place has filters, which make sense only with all the files that were open. */
static struct fingerprint whole_fingerprint(const struct keeper *keeper)
{
	struct fingerprint sum = { 0 };

	vec_each(fingerprint, keeper->recalled.fingerprints)
		sum = fingerprint_sum(sum, *fingerprint);
	return sum;
}

static void tell_fault(struct keeper *keeper, const char *outcome, const struct error *cause)
{
	struct error *fault = &keeper->navigation->marks.fault;

	*fault = *cause;
	error_wrap(fault, "%s", outcome);
	notify(keeper->navigation->document, ROLE_TROUBLE, "%s", fault->text);
}

static void load(struct keeper *keeper)
{
	recalled_load(&keeper->recalled, trace_of(keeper));
	store_read(SHELF_PLACES, whole_fingerprint(keeper), &keeper->earlier, &keeper->unread_places);
	keeper->is_loaded = true;
	if (keeper->recalled.fault.is_set)
		tell_fault(keeper, "notes not read", &keeper->recalled.fault);
}

static bool store_change(struct keeper *keeper, const struct source *source, const struct recalled_mark *saved,
			 const struct kept_mark *now, struct error *err)
{
	struct mark_change change = { .before = saved->source ? &saved->kept : NULL,
				      .after = now,
				      .was_carried = saved->is_carried };

	return store_change_mark(source_fingerprint(keeper, source), &change, err);
}

static bool save_mark(struct keeper *keeper, struct user_mark *mark, struct error *err)
{
	const struct source *source = source_at(keeper, &mark->position);
	struct kept_mark now = { .at = bookmark_of(trace_of(keeper), &mark->position),
				 .letter = mark->letter,
				 .note = mark->note };

	if (!mark->saved.source || !kept_mark_equal(&mark->saved.kept, &now)) {
		if (!store_change(keeper, source, &mark->saved, &now, err))
			return false;
		now.note = mark->note ? arena_string(&keeper->recalled.notes, slice_of(mark->note)) : NULL;
		mark->saved = (struct recalled_mark){ .source = source, .kept = now };
	}
	mark->is_changed = false;
	return true;
}

/* What fails stays to be saved with the next change. */
static bool save_changes(struct keeper *keeper, struct error *err)
{
	struct marks *marks = &keeper->navigation->marks;

	for (; marks->deleted.count; marks->deleted.count--)
		if (!store_change(keeper, vec_last(marks->deleted)->source, vec_last(marks->deleted), NULL, err))
			return false;
	vec_each(mark, marks->all) {
		if (mark->is_changed && !keeper->is_loaded)
			return error_set(err, NO_OFFSET, "a pipe is known only once it has ended");
		if (mark->is_changed && !save_mark(keeper, mark, err))
			return false;
	}
	return true;
}

static void save_and_tell(struct keeper *keeper)
{
	struct marks *marks = &keeper->navigation->marks;
	struct error cause = { 0 };

	marks->needs_saving = false;
	if (!save_changes(keeper, &cause))
		tell_fault(keeper, "marks not saved", &cause);
	else if (!keeper->recalled.fault.is_set)
		marks->fault.is_set = false;
}

static void restore_mark(struct keeper *keeper, const struct recalled_mark *recalled)
{
	struct marks *marks = &keeper->navigation->marks;
	const struct kept_mark *kept = &recalled->kept;
	const struct user_mark *rival = marks_find(marks, kept->letter);
	struct position position;

	/* The user may have set the very same mark again while the index was being made. */
	if (rival && rival->saved.source == recalled->source && kept_mark_equal(&rival->saved.kept, kept))
		return;
	if (!bookmark_find(trace_of(keeper), recalled->source, &kept->at, &position)) {
		vec_push(marks->strays, *recalled);
		return;
	}
	struct user_mark *mark = marks_add(marks, trace_of(keeper), &position, kept->letter);

	if (rival)
		mark->letter = NO_LETTER;
	mark->note = kept->note ? memory_string(kept->note) : NULL;
	mark->saved = *recalled;
}

/* A note may be far from the first screen, and whoever was sent the file would never know of it. */
static void announce_notes(struct keeper *keeper)
{
	struct document *document = keeper->navigation->document;
	size_t notes = 0;

	vec_each(mark, keeper->recalled.marks)
		notes += mark->kept.note != NULL;
	if (notes && !document->notice.width)
		notify(document, ROLE_TEXT, "%s note%s; %s lists the marks", grouped(notes).text, plural(notes),
		       key_of(ACT_VIEW_MARKS).text);
}

enum pace keeper_work(struct keeper *keeper, int64_t deadline)
{
	struct marks *marks = &keeper->navigation->marks;
	const struct document *document = keeper->navigation->document;

	if (!keeper->is_loaded && fingerprints_are_ready(document->trace))
		load(keeper);
	/* A recording is known by all its events, so the marks of one that grows wait for its end. */
	if (trace_grows(document->trace))
		return PACE_DONE;
	if (marks->needs_saving)
		save_and_tell(keeper);
	if (marks->are_restored)
		return PACE_DONE;
	if (!document->knows_index)
		return PACE_WAITING;
	while (keeper->restored < keeper->recalled.marks.count) {
		restore_mark(keeper, &keeper->recalled.marks.at[keeper->restored++]);
		if (clock_now() >= deadline)
			return PACE_WORKING;
	}
	marks->are_restored = true;
	announce_notes(keeper);
	return PACE_DONE;
}

static const struct source *source_of_place(const struct keeper *keeper, const struct kept_place *place)
{
	const struct recording *recording = trace_of(keeper)->recording;

	vec_each(source, recording->sources)
		if (strcmp(fingerprint_text(source_fingerprint(keeper, *source)).text, place->file) == 0)
			return *source;
	return recording->sources.at[0];
}

static bool go_to_place(struct keeper *keeper, const struct kept_place *place, struct error *err)
{
	const struct source *source = source_of_place(keeper, place);
	SCOPED(choices) filters = { 0 };
	struct position position;

	for (size_t i = 0; i < place->filter_count; i++)
		vec_push(filters.list, (struct choice){ .text = place->filters[i].text,
							.is_inverted = place->filters[i].is_inverted,
							.is_off = place->filters[i].is_off });
	if (!bookmark_find(trace_of(keeper), source, &place->at, &position))
		position = position_of_absent_event(bookmark_shown_time(&place->at, source));
	return navigation_restore(keeper->navigation, &filters, &position, err);
}

void keeper_resume(struct keeper *keeper)
{
	struct document *document = keeper->navigation->document;
	size_t count = keeper->earlier.places.count;
	struct error fault = { 0 };

	if (keeper->unread_places.is_set) {
		notify(document, ROLE_TROUBLE, "place not read: %s", keeper->unread_places.text);
		return;
	}
	if (!count) {
		notify(document, ROLE_TEXT, "no place is kept from an earlier visit to this recording");
		return;
	}
	size_t number = keeper->resumes++ % count;

	if (!go_to_place(keeper, &keeper->earlier.places.at[number], &fault))
		notify(document, ROLE_TROUBLE, "a filter of that place fails: %s", fault.text);
	else if (count == 1)
		notify(document, ROLE_TEXT, "this is where you left off");
	else
		notify(document, ROLE_TEXT, "where you left off, %zu of %zu; %s for the next", number + 1, count,
		       key_of(ACT_RESUME).text);
}

/* A glance at the first screen is no place to return to, and above all must not hide one that is. */
static bool is_place_worth_keeping(const struct keeper *keeper)
{
	const struct viewport *viewport = &keeper->navigation->viewport;
	const struct filtering *filtering = keeper->navigation->filtering;

	if (!viewport_cursor(viewport))
		return false;
	if (filtering->undo_stack.count && filtering->chosen.list.count)
		return true;
	if (!viewport->has_first || viewport->cursor >= (size_t)viewport->height)
		return viewport->anchor.time != INT64_MIN || viewport->cursor;
	return viewport->cursor && (!keeper->earlier.places.count || keeper->resumes);
}

static bool save_place(struct keeper *keeper, struct error *err)
{
	const struct position *cursor = navigation_cursor(keeper->navigation);
	struct short_text file = fingerprint_text(source_fingerprint(keeper, source_at(keeper, cursor)));
	VEC(struct kept_filter) filters = { 0 };

	vec_each(choice, keeper->navigation->filtering->chosen.list)
		vec_push(filters, (struct kept_filter){ .text = choice->text,
							.is_inverted = choice->is_inverted,
							.is_off = choice->is_off });
	struct kept_place place = { .file = file.text,
				    .at = bookmark_of(trace_of(keeper), cursor),
				    .filters = filters.at,
				    .filter_count = filters.count };
	bool is_saved = store_add_place(whole_fingerprint(keeper), &place, err);

	vec_free(filters);
	return is_saved;
}

bool keeper_leave(struct keeper *keeper, struct error *err)
{
	struct error place_fault = { 0 };

	if (!keeper->is_loaded && keeper->navigation->marks.needs_saving && fingerprints_are_ready(trace_of(keeper)))
		load(keeper);
	if (keeper->is_loaded && is_place_worth_keeping(keeper))
		save_place(keeper, &place_fault);
	if (!save_changes(keeper, err))
		return error_wrap(err, "marks not saved");
	return !place_fault.is_set || error_set(err, NO_OFFSET, "place not saved: %s", place_fault.text);
}
