#include "tui/views/timeline_plots.h"

#include <time.h>

#include "model/plot/gather.h"
#include "report/plot_words.h"

/* A plot with many series makes do with fewer bins. */
enum { MOST_BINS = 16384, LEAST_BINS = 256, MOST_BYTES = 48 << 20 };

/* A close-up mostly comes at once. Waiting that long for it saves a frame of the rough one. */
enum { LONGEST_WAIT = 8 * MILLISECOND };

/* A close-up of spans takes a whole pass, so it is made fine enough for the next zooms too. */
enum { BINS_PER_COLUMN_OF_SPANS = 16 };

/* The selection lasts only as long as the task, so nothing here depends on the list's. */
static void *gather(void *context, const struct progress *progress)
{
	struct plot_work *work = context;
	SCOPED(filter_stack) filters = { .trace = work->plot->trace };

	if (!plot_spec_push_filters(work->plot->spec, &filters, &work->fault))
		return NULL;
	struct plot_input input = { .selection = filter_stack_top(&filters),
				    .history = work->history,
				    .progress = progress };

	if (!plot_gather(work->plot, &input, &work->fault))
		return NULL;
	if (filter_stack_gave_up(&filters))
		error_set(&work->fault, NO_OFFSET, "a pattern took too many steps on some events; simplify it");
	return work->fault.is_set ? NULL : work;
}

static void discard_nothing(void *context, void *result)
{
	(void)context, (void)result;
}

/* Its task must have ended. */
static void end_work(struct plot_work *work)
{
	plot_free(work->plot);
	state_history_free(work->history);
	*work = (struct plot_work){ 0 };
}

static void take_result(struct plot_work *work, struct plot **result)
{
	plot_free(*result);
	*result = work->plot;
	work->plot = NULL;
}

static void stop_closing_in(struct shown_plot *shown)
{
	background_task_reset(&shown->closing_in);
	end_work(&shown->next_close_up);
}

static void drop_close_up(struct shown_plot *shown)
{
	stop_closing_in(shown);
	plot_free(shown->close_up);
	shown->close_up = NULL;
}

static void stop(struct shown_plot *shown)
{
	stop_closing_in(shown);
	renewal_stop(&shown->gathering);
	end_work(&shown->next_whole);
	if (!shown->whole)
		shown->series.numbers.count = 0;
}

static void forget(struct shown_plot *shown)
{
	drop_close_up(shown);
	plot_free(shown->whole);
	shown->whole = NULL;
	stop(shown);
	renewal_forget(&shown->gathering);
	shown->fault.is_set = false;
}

static void shown_plot_free(struct shown_plot *shown)
{
	forget(shown);
	series_list_free(&shown->series);
	plot_spec_free(&shown->spec);
	free(shown);
}

static void identify(const struct plot_spec *spec, struct text *out)
{
	plot_print_title(spec, out);
	text_printf(out, "\n%s\n%s", spec->by ?: "", spec->spans.key_values ?: "");
	text_printf(out, "\n%s\n%s\n%s", spec->join.begin ?: "", spec->join.end ?: "", spec->join.keys ?: "");
	vec_each(filter, spec->filters)
		text_printf(out, "\n%s", filter->text);
}

static struct shown_plot *find_same(const struct plots *plots, const struct plot_spec *spec)
{
	SCOPED(text) wanted = { 0 };

	identify(spec, &wanted);
	vec_each(shown, plots->all) {
		SCOPED(text) other = { 0 };

		identify(&(*shown)->spec, &other);
		if (slice_equal(text_slice(&other), text_slice(&wanted)))
			return *shown;
	}
	return NULL;
}

struct shown_plot *plots_add(struct plots *plots, struct plot_spec *spec, enum level level)
{
	struct shown_plot *shown = find_same(plots, spec);

	if (level != LEVEL_NONE)
		plots->was_offered[level] = true;
	if (shown) {
		shown->is_unasked = false;
		plot_spec_free(spec);
		return shown;
	}
	shown = NEW(struct shown_plot);
	*shown = (struct shown_plot){
		.spec = *spec,
		.serial = plots->serials++,
		.level = level,
		.shows_heat = spec->has_heat,
		.bin_count = MOST_BINS,
		.gathering = { .task = { .run = gather, .context = &shown->next_whole }, .discard = discard_nothing },
		.closing_in = { .run = gather, .context = &shown->next_close_up },
	};
	shown->spec.has_heat |= spec->subject == PLOT_SPANS;
	*spec = (struct plot_spec){ 0 };
	vec_push(plots->all, shown);
	return shown;
}

void plots_remove(struct plots *plots, struct shown_plot *shown)
{
	size_t kept = 0;

	vec_each(other, plots->all)
		if (*other != shown)
			plots->all.at[kept++] = *other;
	plots->all.count = kept;
	shown_plot_free(shown);
}

void shown_plot_toggle_heat(struct shown_plot *shown)
{
	shown->shows_heat = !shown->shows_heat;
	if (shown->spec.has_heat)
		return;
	forget(shown);
	shown->spec.has_heat = true;
}

static bool may_have_level(const struct document *document, enum level level)
{
	if (!document->event_counts)
		return false;
	vec_each(entry, document->event_counts->entries[DIMENSION_EVENT])
		if (level_may_be_in(level, recording_type(document->trace->recording, (uint16_t)entry->value)))
			return true;
	return false;
}

/* The CPUs' lanes sketch the other two already, and those take a pass over most of the recording. */
static bool is_shown_unasked(enum level level)
{
	return level == LEVEL_COUNTERS || level == LEVEL_FREQUENCY;
}

static bool knows_what_to_offer(const struct document *document)
{
	return document->event_counts && renewal_pace(&document->learning, document->rows_version) == PACE_DONE &&
	       (trace_grows(document->trace) || document_has_final_counts(document));
}

void plots_offer_levels(struct plots *plots)
{
	struct document *document = plots->document;
	const char *faulty;

	if (plots->offered_version == document->rows_version || !knows_what_to_offer(document))
		return;
	plots->offered_version = document->rows_version;
	for (enum level level = 0; level < LEVEL_NONE; level++) {
		SCOPED(plot_spec) spec = { 0 };

		if (!is_shown_unasked(level) || plots->was_offered[level] || !may_have_level(document, level) ||
		    !level_specify(level, document->trace, &spec) ||
		    !plot_spec_check(&spec, document->trace, &faulty, &(struct error){ 0 }) || find_same(plots, &spec))
			continue;
		struct shown_plot *shown = plots_add(plots, &spec, level);

		shown->is_unasked = shown->gathering.task.is_background = true;
	}
}

static bool has_wakeups(const struct document *document)
{
	const struct state_history *history = document_history(document);

	for (size_t i = 0; history && i < document->trace->recording->sources.count; i++)
		if (state_history_coverage(history, i)->has_wakeups)
			return true;
	return false;
}

bool plots_may_offer(const struct plots *plots, enum level level)
{
	vec_each(shown, plots->all)
		if ((*shown)->level == level)
			return (*shown)->is_unasked && (*shown)->series.numbers.count;
	if (level == LEVEL_COUNTERS || (level == LEVEL_QUEUE && !has_wakeups(plots->document)))
		return false;
	return may_have_level(plots->document, level);
}

static bool uses_history(const struct plot_spec *spec)
{
	return spec->subject == PLOT_QUEUES || (spec->subject == PLOT_SPANS && spec->span_kind->is_timer);
}

/* Returns the version of what the plot would be made of now, as in renewal.h. */
static uint64_t version_of_input(const struct document *document, const struct plot_spec *spec)
{
	const struct state_history *history = document_history(document);

	if (!document->knows_index)
		indexer_hurry(&document->trace->indexer);
	if (!document->knows_index || trace_is_in_parts(document->trace) ||
	    trace_known_until(document->trace) < trace_totals(document->trace).first_time)
		return 0;
	if (!uses_history(spec))
		return document->rows_version;
	return history && (trace_grows(document->trace) || state_history_is_whole(history)) ? document->history_version
											    : 0;
}

static void begin_work(const struct document *document, struct plot_work *work, struct plot *plot)
{
	work->plot = plot;
	work->history = uses_history(plot->spec) ? state_history_share(document_history(document)) : NULL;
}

static void begin_whole(const struct document *document, struct shown_plot *shown, uint64_t version)
{
	struct stream_totals totals = trace_totals(document->trace);
	int64_t last = MIN(totals.last_time, trace_known_until(document->trace));

	if (uses_history(&shown->spec))
		last = MIN(last, document_history(document)->last_time);
	struct plot *plot = plot_new(&shown->spec, document->trace, totals.first_time, MAX(last, totals.first_time),
				     shown->bin_count, MOST_BYTES);

	end_work(&shown->next_whole);
	plot->fills_in = !shown->whole;
	begin_work(document, &shown->next_whole, plot);
	renewal_begin(&shown->gathering, version);
}

static void finish_whole(struct shown_plot *shown)
{
	struct plot_work *work = &shown->next_whole;
	struct error fault = work->fault;

	if (work->plot->has_too_many_series && shown->bin_count > LEAST_BINS) {
		shown->bin_count /= 4;
		forget(shown);
		return;
	}
	drop_close_up(shown);
	if (fault.is_set) {
		plot_free(work->plot);
		work->plot = NULL;
	}
	take_result(work, &shown->whole);
	end_work(work);
	shown->fault = fault;
}

/* Returns true if their number has changed. */
static bool list_series(struct shown_plot *shown)
{
	struct plot *plot = shown_plot_so_far(shown);
	size_t before = shown->series.numbers.count;

	series_list_free(&shown->series);
	if (plot) {
		pthread_mutex_lock(&plot->lock);
		shown->series = plot_list_series(plot, SIZE_MAX);
		pthread_mutex_unlock(&plot->lock);
	}
	return shown->series.numbers.count != before;
}

/* It reaches half a screen to each side, so that panning has it at hand. */
static struct scale close_scale(const struct shown_plot *shown, const struct scale *scale)
{
	uint64_t before = (uint64_t)MAX(time_difference(scale->start, shown->whole->first), 0) / scale->step;
	size_t margin = scale->count / 2;
	struct scale close = { .start = scale_time(scale, 0) - (int64_t)(MIN(before, margin) * scale->step),
			       .step = scale->step,
			       .count = scale->count + 2 * margin };

	if (shown->spec.subject == PLOT_SPANS && scale->step >= 4 * (uint64_t)BINS_PER_COLUMN_OF_SPANS &&
	    close.count * BINS_PER_COLUMN_OF_SPANS <= shown->bin_count)
		return scale_over(close.start, scale_time(&close, close.count), close.count * BINS_PER_COLUMN_OF_SPANS);
	return close;
}

static bool is_served(const struct shown_plot *shown, const struct scale *scale)
{
	return !shown->whole || !shown->series.numbers.count || plot_serves(shown->whole, scale) ||
	       (shown->close_up && plot_serves(shown->close_up, scale));
}

/* A close-up that is no longer wanted is told to stop, but is not waited for. */
static enum pace close_in(const struct document *document, struct shown_plot *shown, const struct scale *scale)
{
	struct plot_work *work = &shown->next_close_up;

	if (work->plot && !background_task_poll(&shown->closing_in)) {
		if (!plot_serves(work->plot, scale) && !is_served(shown, scale))
			background_task_interrupt(&shown->closing_in);
		return PACE_WAITING;
	}
	if (work->plot && background_task_reset(&shown->closing_in))
		take_result(work, &shown->close_up);
	if (work->fault.is_set)
		shown->fault = work->fault;
	end_work(work);
	if (is_served(shown, scale) || shown->fault.is_set)
		return PACE_DONE;
	struct scale close = close_scale(shown, scale);
	int64_t deadline = clock_now() + LONGEST_WAIT;

	begin_work(document, work, plot_new_close_up(shown->whole, &close));
	while (!background_task_poll(&shown->closing_in) && clock_now() < deadline)
		nanosleep(&(struct timespec){ .tv_nsec = MILLISECOND / 4 }, NULL);
	if (shown->closing_in.stage == TASK_ENDED && shown->closing_in.result && plot_serves(work->plot, scale))
		return close_in(document, shown, scale);
	return PACE_WAITING;
}

enum pace plots_work(struct plots *plots, const struct scale *scale, bool *has_changed)
{
	enum pace pace = PACE_DONE;

	vec_each(each, plots->all) {
		struct shown_plot *shown = *each;
		uint64_t version = version_of_input(plots->document, &shown->spec);
		bool has_ended = renewal_poll(&shown->gathering);

		if (has_ended)
			finish_whole(shown);
		if (renewal_is_due(&shown->gathering, version))
			begin_whole(plots->document, shown, version);
		if (has_ended || !shown->whole)
			*has_changed |= list_series(shown);
		pace = MAX(pace, renewal_pace(&shown->gathering, version));
		enum pace closing = scale ? close_in(plots->document, shown, scale) : PACE_DONE;

		pace = MAX(pace, closing);
	}
	return pace;
}

void plots_stop(struct plots *plots)
{
	vec_each(shown, plots->all)
		stop(*shown);
}

void plots_forget(struct plots *plots)
{
	vec_each(shown, plots->all)
		forget(*shown);
}

void plots_free(struct plots *plots)
{
	vec_each(shown, plots->all)
		shown_plot_free(*shown);
	vec_free(plots->all);
}

struct plot_columns shown_plot_columns(const struct shown_plot *shown, size_t rank, const struct scale *scale)
{
	struct plot *plot = shown_plot_so_far(shown);

	if (rank >= shown->series.numbers.count)
		return (struct plot_columns){ .spec = &shown->spec };
	if (shown->close_up && plot_serves(shown->close_up, scale))
		plot = shown->close_up;
	pthread_mutex_lock(&plot->lock);
	struct plot_columns columns = plot_columns_of(plot, shown->series.numbers.at[rank], scale);

	pthread_mutex_unlock(&plot->lock);
	return columns;
}
