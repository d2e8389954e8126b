#include "tui/reading.h"

#include <poll.h>

#include "model/times.h"
#include "tui/browser_parts.h"

static const struct growth *growth_of(const struct browser *browser)
{
	return &browser->document.trace->recording->sources.at[0]->growth;
}

static void drop_types(void *context)
{
	struct browser *browser = context;

	screen_drop_types(&browser->screen);
	event_list_drop_types(&browser->list);
	filter_stack_drop_types(browser->filtering.stack);
	document_drop_types(&browser->document);
}

static void take_types(void *context)
{
	struct browser *browser = context;
	struct error fault = { 0 };

	document_take_types(&browser->document);
	if (!filter_stack_take_types(browser->filtering.stack, &fault))
		notify(&browser->document, ROLE_TROUBLE, "a filter now matches nothing: %s", fault.text);
	filtering_resume_count(&browser->filtering);
	event_list_take_types(&browser->list);
	screen_take_types(&browser->screen);
}

bool reading_start(struct browser *browser, const struct browser_options *options, struct error *err)
{
	struct live_listener listener = { .drop_types = drop_types, .take_types = take_types, .context = browser };
	struct trace *trace = browser->document.trace;

	if (!trace_grows(trace))
		return true;
	if (options->condition && stop_condition_warning(options->condition))
		notify(&browser->document, ROLE_TEXT, "--stop-on: %s", stop_condition_warning(options->condition));
	browser->reading = (struct reading){ .live = live_start(trace, options->condition, listener, err),
					     .stop_on = options->stop_on };
	if (trace_is_live(trace))
		navigation_follow(&browser->list.navigation);
	return browser->reading.live;
}

void reading_free(struct reading *reading)
{
	live_free(reading->live);
	reading->live = NULL;
}

static void tell_of_stop(struct browser *browser)
{
	browser->reading.has_told_of_stop = true;
	notify(&browser->document, ROLE_TEXT, "reading has stopped; all that came is here, and :export saves it");
}

static void show_match(struct browser *browser, const struct position *match)
{
	struct document *document = &browser->document;

	screen_show_events(&browser->screen);
	navigation_show_event(&browser->list.navigation, match);
	notify(document, ROLE_ACCENT, "stopped on %s, at %s; %s explains it", browser->reading.stop_on,
	       time_text(match->time, trace_is_in_ticks(document->trace)).text, key_of(ACT_WHY).text);
}

/* Returns true if there was anything new to tell. */
static bool tell_outcome(struct browser *browser)
{
	struct reading *reading = &browser->reading;
	struct live_outcome outcome = live_outcome(reading->live);
	struct document *document = &browser->document;

	if (outcome.condition_fault && !reading->has_told_of_fault) {
		reading->has_told_of_fault = true;
		notify(document, ROLE_TROUBLE, "--stop-on can match nothing: %s", outcome.condition_fault);
		return true;
	}
	if (!outcome.is_over || reading->has_told_of_end)
		return false;
	reading->has_told_of_end = true;
	if (outcome.match)
		show_match(browser, outcome.match);
	else if (outcome.cause)
		notify(document, ROLE_TROUBLE, "reading has stopped: %s", outcome.cause);
	else if (reading->stop_on && !reading->has_told_of_stop)
		notify(document, ROLE_ACCENT, "the reading has ended, and %s was not met", reading->stop_on);
	else if (outcome.is_interrupted && !reading->has_told_of_stop)
		tell_of_stop(browser);
	return true;
}

bool reading_work(struct browser *browser)
{
	struct reading *reading = &browser->reading;

	if (!reading->live)
		return false;
	/* What is saved is the trace as it was at the key. The rest waits in the spool meanwhile. */
	if (browser->saving) {
		live_settle_all(reading->live);
		return false;
	}
	bool has_news = live_serve(reading->live);

	if (has_news) {
		document_take_in_rows(&browser->document);
		event_list_take_in_rows(&browser->list,
					trace_earliest_new_time(browser->document.trace, &reading->blocks_seen));
	}
	/* A prompt hides the message, and may be previewing a filter that must not be changed under it. */
	if (!browser->prompt.ops)
		has_news |= tell_outcome(browser);
	return has_news;
}

int reading_descriptor(const struct browser *browser)
{
	return browser->reading.live && !browser->saving ? live_descriptor(browser->reading.live) : -1;
}

bool reading_goes_on(const struct browser *browser)
{
	return browser->reading.live && growth_of(browser)->kind != GROWS_IN_PARTS &&
	       live_outcome(browser->reading.live).reception == RECEPTION_GOES_ON;
}

bool reading_is_ending(const struct browser *browser)
{
	return trace_grows(browser->document.trace) && (!reading_goes_on(browser) || browser->reading.has_told_of_stop);
}

const char *reading_cause_of_stop(const struct browser *browser)
{
	return browser->reading.live ? live_outcome(browser->reading.live).cause : NULL;
}

void reading_note_interrupt(struct browser *browser)
{
	if (browser->reading.live)
		live_note_interrupt(browser->reading.live);
}

bool reading_stop(struct browser *browser)
{
	struct reading *reading = &browser->reading;

	if (!reading->live)
		return false;
	/* The Ctrl-C that has just ended the writer is spent on that, and must not quit too. */
	bool has_just_ended = live_outcome(reading->live).is_interrupted && !reading->has_told_of_stop;

	if (!reading_goes_on(browser) && !has_just_ended)
		return false;
	live_stop(reading->live);
	tell_of_stop(browser);
	return true;
}

void reading_finish(struct browser *browser)
{
	if (browser->reading.live)
		live_stop(browser->reading.live);
	while (trace_grows(browser->document.trace)) {
		poll(&(struct pollfd){ .fd = reading_descriptor(browser), .events = POLLIN }, 1, WAIT_FOREVER);
		reading_work(browser);
	}
}

bool reading_has_only_copy(const struct browser *browser)
{
	return browser->reading.live && growth_of(browser)->kind >= GROWS_FROM_PIPE &&
	       live_outcome(browser->reading.live).reception != RECEPTION_ENDED;
}

bool reading_lets_quit(struct browser *browser)
{
	struct reading *reading = &browser->reading;
	struct trace *trace = browser->document.trace;

	if (!reading_has_only_copy(browser) || reading->has_asked || !trace->indexer.events_done ||
	    reading->blocks_saved == trace->recording->block_count)
		return true;
	reading->has_asked = true;
	notify(&browser->document, ROLE_TROUBLE,
	       "these events exist nowhere else; :export saves them, and %s again quits", key_of(ACT_CLOSE).text);
	return false;
}

void reading_describe(const struct browser *browser, struct line *out)
{
	struct trace *trace = browser->document.trace;

	if (!trace_grows(trace))
		return;
	if (reading_is_ending(browser))
		line_printf(out, ROLE_ACCENT, " reading %d%%:", (int)(100 * live_progress(browser->reading.live)));
	else
		line_string(out, ROLE_ACCENT,
			    navigation_is_following(&browser->list.navigation) ? " following:" : " reading:");
}

void reading_describe_condition(const struct browser *browser, struct line *out)
{
	if (browser->reading.stop_on && reading_goes_on(browser) && !browser->reading.has_told_of_fault)
		line_printf(out, ROLE_TEXT, "%swaiting for %s", out->width ? "  " : "", browser->reading.stop_on);
}
