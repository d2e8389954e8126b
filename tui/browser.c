/* The main loop: take the keys, do a turn of each unfinished job, draw if there is news, and sleep. */
#include "tui/browser.h"

#include "tui/browser_parts.h"
#include "tui/keeping.h"

#define TURN (5 * MILLISECOND)
#define PROGRESS_INTERVAL (100 * MILLISECOND)
#define LONGEST_WITHOUT_FRAME (50 * MILLISECOND)
/* A key that follows another this soon is typed ahead: it is meant for the row that the cursor is on its way to. */
#define LONGEST_HOLD (400 * MILLISECOND)

enum { POLL_MILLISECONDS = 2, RENEWAL_POLL_MILLISECONDS = 10 };

/* These are the jobs that may take more than one turn of the loop. */
enum loop_job {
	JOB_INDEX,
	JOB_HISTORY,
	JOB_KEEPER,
	JOB_FILTER_COUNT,
	JOB_SEARCH_COUNT,
	JOB_SAVING,
	JOB_JUMP,
	JOB_CALL_SEARCH,
	JOB_FILL,
	JOB_RANK,
	JOB_STRIP,
	JOB_DURATIONS,
	JOB_EVENT_COUNTS,
	JOB_MESSAGES,
	JOB_VIEWS,
	JOB_COUNT
};

struct browser_loop {
	struct browser browser;
	uint64_t drawn; /* the signature of the last frame */
	unsigned keys_since_frame;
	bool is_key_unanswered; /* the latest key has changed nothing so far */
	VEC(struct input) held;
	size_t held_taken;
	int64_t last_key, last_frame;
	enum pace paces[JOB_COUNT]; /* what each job answered in its latest turn */
	bool has_news, knows_scan;
	bool skips_holding; /* a key came long after the last, so keys wait no more */
};

/* A scan may find rows that belong between those on the screen. */
static void follow_scan(struct browser_loop *loop)
{
	struct viewport *viewport = &loop->browser.list.navigation.viewport;
	bool is_scanned = recording_is_scanned(loop->browser.document.trace->recording);

	if (loop->knows_scan || (!is_scanned && clock_now() < loop->last_frame + PROGRESS_INTERVAL))
		return;
	loop->knows_scan = is_scanned;
	loop->has_news = true;
	viewport_select(viewport, viewport->selection);
}

static enum pace refresh_views(struct browser *browser)
{
	enum pace pace = PACE_DONE;

	vec_each(view, browser->screen.visible) {
		enum pace own = (*view)->ops->refresh ? (*view)->ops->refresh(*view) : PACE_DONE;

		pace = MAX(pace, own);
	}
	return pace;
}

static enum pace follow_saving(struct browser *browser)
{
	SCOPED(text) omitted = { 0 };

	if (!browser->saving)
		return PACE_DONE;
	if (!saving_poll(browser->saving, &browser->list.navigation.marks))
		return PACE_WAITING;
	/* The user must see a fault, or what was left out, before the program ends. */
	if (!saving_conclude(browser->saving, &browser->document, &omitted) || omitted.len)
		browser->is_quitting = false;
	if (saving_has_kept_all(browser->saving))
		browser->reading.blocks_saved = browser->document.trace->recording->block_count;
	if (omitted.len)
		screen_push(&browser->screen, text_view_new(browser, "About this export", text_slice(&omitted)));
	saving_free(browser->saving);
	browser->saving = NULL;
	return PACE_DONE;
}

static enum pace follow_index(struct browser *browser)
{
	struct document *document = &browser->document;

	if (!document->knows_index && trace_is_indexed(document->trace)) {
		navigation_take_in_index(&browser->list.navigation);
		document_take_in_rows(document);
	}
	return document->knows_index ? PACE_DONE : PACE_WAITING;
}

static enum pace follow_history(struct browser_loop *loop)
{
	struct document *document = &loop->browser.document;
	uint64_t version = document->history_version;
	enum pace pace = document_make_history(document);

	loop->has_news |= document->history_version != version;
	return pace;
}

static enum pace follow_keeper(struct browser_loop *loop, int64_t deadline)
{
	struct browser *browser = &loop->browser;
	bool was_loaded = browser->keeper.is_loaded;

	/* The first frame does not wait for the store, unless keys have come before it. */
	if (!loop->last_frame && !loop->held.count)
		return PACE_WORKING;
	enum pace pace = keeper_work(&browser->keeper, deadline);

	if (pace == PACE_DONE)
		keeping_catch_up(browser);
	loop->has_news |= browser->keeper.is_loaded != was_loaded;
	return pace;
}

/* There is news to draw when a job begins or ends, but not each time that it makes progress. */
static void note_pace(struct browser_loop *loop, enum loop_job job, enum pace pace)
{
	loop->has_news |= (pace <= PACE_RENEWING) != (loop->paces[job] <= PACE_RENEWING) ||
			  (pace == PACE_DONE && loop->paces[job] != PACE_DONE);
	loop->paces[job] = pace;
}

static enum pace busiest_pace(const struct browser_loop *loop)
{
	enum pace pace = PACE_DONE;

	for (enum loop_job job = 0; job < JOB_COUNT; job++)
		pace = MAX(pace, loop->paces[job]);
	return pace;
}

static void work_on_list(struct browser_loop *loop, int64_t deadline)
{
	struct event_list *list = &loop->browser.list;
	bool is_covered = loop->browser.screen.stack.count;

	note_pace(loop, JOB_JUMP, navigation_advance_jump(&list->navigation, deadline));
	note_pace(loop, JOB_CALL_SEARCH, graph_rows_work(&list->graph, deadline));
	note_pace(loop, JOB_FILL, navigation_fill(&list->navigation, deadline));
	note_pace(loop, JOB_RANK, event_list_find_rank(list, deadline));
	note_pace(loop, JOB_STRIP, strip_work(&list->strip, event_list_matches(list)));
	/* They hold a whole state, and the view in front may want that memory for its own. */
	if (is_covered)
		durations_free(&list->durations);
	note_pace(loop, JOB_DURATIONS,
		  is_covered ? PACE_DONE : durations_work(&list->durations, deadline, &loop->has_news));
}

/* Gives each job one turn. */
static void work(struct browser_loop *loop, int64_t deadline)
{
	struct browser *browser = &loop->browser;
	struct filtering *filtering = &browser->filtering;
	bool was_busy = busiest_pace(loop) != PACE_DONE;

	note_pace(loop, JOB_INDEX, follow_index(browser));
	loop->has_news |= reading_work(browser);
	note_pace(loop, JOB_HISTORY, follow_history(loop));
	follow_scan(loop);
	note_pace(loop, JOB_KEEPER, follow_keeper(loop, deadline));
	prompt_preview(&browser->prompt);
	note_pace(loop, JOB_FILTER_COUNT,
		  counting_work(&filtering->counting, browser->document.trace, filter_stack_top(filtering->stack),
				&browser->list.navigation.viewport.anchor));
	note_pace(loop, JOB_SEARCH_COUNT, search_work(&browser->list.search));
	note_pace(loop, JOB_SAVING, follow_saving(browser));
	screen_lay_out(&browser->screen);
	work_on_list(loop, deadline);
	note_pace(loop, JOB_EVENT_COUNTS, document_count_events(&browser->document));
	note_pace(loop, JOB_MESSAGES, document_learn_messages(&browser->document));
	loop->has_news |= was_busy && clock_now() >= loop->last_frame + PROGRESS_INTERVAL;
	/* The views are costly to renew, so they wait for a frame unless one is waiting for something itself. */
	if (loop->has_news || loop->paces[JOB_VIEWS] != PACE_DONE)
		note_pace(loop, JOB_VIEWS, refresh_views(browser));
	if (screen_aside_wants_more(&browser->screen)) {
		screen_lay_out(&browser->screen);
		work_on_list(loop, deadline);
	}
}

/* Returns true if a key would act on another row now than it will in a moment. */
static bool is_on_the_way(const struct browser_loop *loop)
{
	const struct browser *browser = &loop->browser;
	bool is_view_busy = screen_focus(&browser->screen)->ops->holds_keys && loop->paces[JOB_VIEWS] > PACE_RENEWING;
	bool are_marks_near = loop->paces[JOB_KEEPER] == PACE_WORKING;

	return !browser->prompt.ops && (is_view_busy || are_marks_near || event_list_is_unsettled(&browser->list));
}

static bool is_hold_over(const struct browser_loop *loop)
{
	return clock_now() >= loop->last_key + LONGEST_HOLD;
}

static bool is_stop_key(const struct input *input)
{
	enum action action = action_of_key(IN(GENERAL), input->name);

	return action == ACT_BACK || action == ACT_INTERRUPT;
}

static void hold_key(struct browser_loop *loop, const struct input *input)
{
	bool is_late = is_on_the_way(loop) && is_hold_over(loop);

	/* What was typed ahead was meant for a row that will now not be reached. */
	if (is_late && is_stop_key(input))
		loop->held_taken = loop->held.count;
	loop->skips_holding |= is_late;
	vec_push(loop->held, *input);
}

/*
 * Returns true if the keys that are typed ahead must go on waiting. A search may never arrive, so they wait for that
 * only a moment. Any other jump is waited for to the end. Keys that stop or quit never wait.
 */
static bool holds_keys(const struct browser_loop *loop)
{
	enum jump_kind jump = loop->browser.list.navigation.jump.kind;

	for (size_t i = loop->held_taken; i < loop->held.count; i++) {
		enum action action = action_of_key(IN(GENERAL), loop->held.at[i].name);

		if (is_stop_key(&loop->held.at[i]) ||
		    (i == loop->held_taken && (action == ACT_CLOSE || action == ACT_QUIT)))
			return false;
	}
	/* What is typed at a prompt is meant for the whole file, or for all that came before a stop. */
	if (loop->browser.prompt.ops && reading_is_ending(&loop->browser))
		return action_of_key(IN(PROMPT), loop->held.at[loop->held_taken].name) == ACT_ACCEPT;
	if (!is_on_the_way(loop) || loop->skips_holding)
		return false;
	return jump == JUMP_EDGE || jump == JUMP_NUMBER || jump == JUMP_PERCENT || !is_hold_over(loop);
}

static void take_keys(struct browser_loop *loop)
{
	struct browser *browser = &loop->browser;
	int64_t frame_due = clock_now() + LONGEST_WITHOUT_FRAME;
	struct input input;

	if (loop->held_taken == loop->held.count) {
		loop->held_taken = loop->held.count = 0;
		loop->skips_holding = false;
	}
	while (terminal_read(&input)) {
		if (input.kind == INPUT_RESIZE) {
			screen_lay_out(&browser->screen);
			loop->has_news = true;
		} else {
			hold_key(loop, &input);
		}
	}
	while (loop->held_taken < loop->held.count && !holds_keys(loop) && clock_now() < frame_due &&
	       (!browser->is_quitting || browser->saving)) {
		input_take(browser, &loop->held.at[loop->held_taken++]);
		loop->last_key = clock_now();
		loop->keys_since_frame++;
		loop->has_news = true;
		if (loop->held_taken < loop->held.count && !browser->prompt.ops)
			work(loop, loop->last_key + TURN);
	}
}

/* Returns -1 to sleep until a key comes. */
static int milliseconds_to_sleep(const struct browser_loop *loop)
{
	bool has_keys = loop->held_taken < loop->held.count;
	enum pace pace = busiest_pace(loop);

	if (pace == PACE_WORKING || (has_keys && !holds_keys(loop)))
		return 0;
	if (pace == PACE_WAITING || has_keys)
		return POLL_MILLISECONDS;
	if (pace == PACE_RENEWING)
		return RENEWAL_POLL_MILLISECONDS;
	return loop->has_news ? PROGRESS_INTERVAL / MILLISECOND : -1;
}

/*
 * No key does nothing in silence: one that has changed nothing when its work is done is answered in the status row.
 * Call this once the views are drawn.
 */
static void answer_idle_key(struct browser_loop *loop)
{
	uint64_t signature = hash_mixed(canvas_signature(), status_signature(&loop->browser));

	if (loop->keys_since_frame)
		loop->is_key_unanswered = loop->keys_since_frame == 1;
	if (signature != loop->drawn)
		loop->is_key_unanswered = false;
	loop->drawn = signature;
	if (loop->is_key_unanswered && !is_on_the_way(loop) && loop->paces[JOB_VIEWS] <= PACE_RENEWING) {
		input_tell_of_idle_key(&loop->browser);
		loop->is_key_unanswered = false;
	}
}

static void draw_frame(struct browser_loop *loop)
{
	struct browser *browser = &loop->browser;

	canvas_begin();
	bool has_room = screen_draw(&browser->screen);

	answer_idle_key(loop);
	if (has_room)
		status_draw(browser);
	canvas_finish();
	terminal_end_frame();
	loop->last_frame = clock_now();
	loop->keys_since_frame = 0;
	loop->has_news = false;
}

/* Returns false when the browser is to end. */
static bool take_turn(struct browser_loop *loop)
{
	struct browser *browser = &loop->browser;

	take_keys(loop);
	work(loop, clock_now() + TURN);
	if (browser->is_quitting && !browser->saving)
		return false;
	if (loop->has_news && !terminal_is_behind())
		draw_frame(loop);
	return true;
}

bool browser_run(struct browser_loop *loop, struct error *unsaved)
{
	struct browser *browser = &loop->browser;

	while (take_turn(loop) && terminal_wait(milliseconds_to_sleep(loop), reading_descriptor(browser)))
		continue;
	/* Marks are kept under a name that only the whole recording has. */
	if (browser->list.navigation.marks.needs_saving && !browser->saving)
		reading_finish(browser);
	return keeper_leave(&browser->keeper, unsaved);
}

static void browser_free(struct browser *browser)
{
	struct filter_stack *stack = browser->filtering.stack;

	reading_free(&browser->reading);
	saving_free(browser->saving);
	screen_free(&browser->screen);
	keeper_free(&browser->keeper);
	event_list_free(&browser->list);
	/*
	 * The filters go first, as their counts would keep the pool from the steps that the state history needs to
	 * stop.
	 */
	while (stack->layers.count)
		filter_stack_remove(stack, stack->layers.count - 1);
	filtering_free(&browser->filtering);
	prompt_free(&browser->prompt);
	document_free(&browser->document);
}

static void before_filters_change(void *context)
{
	struct browser *browser = context;

	screen_drop_selection(&browser->screen);
	event_list_drop_selection(&browser->list);
}

static void after_filters_change(void *context)
{
	event_list_use_selection(&((struct browser *)context)->list);
}

static void take_trace(struct browser_loop *loop, struct filter_stack *stack)
{
	struct browser *browser = &loop->browser;
	struct filtering_listener listener = { .before_change = before_filters_change,
					       .after_change = after_filters_change,
					       .context = browser };

	*loop = (struct browser_loop){ .browser = { .wants_letter = ACT_NONE },
				       .last_key = clock_now(),
				       .has_news = true };
	stack->trace->is_scan_awaited = false;
	document_start(&browser->document, stack->trace);
	filtering_start(&browser->filtering, &browser->document, stack, listener);
	event_list_start(&browser->list, &browser->filtering);
	browser->keeper.navigation = &browser->list.navigation;
	screen_start(&browser->screen, browser, &browser->list);
	indexer_list_blocks(&stack->trace->indexer);
	screen_lay_out(&browser->screen);
}

struct browser_loop *browser_start(struct filter_stack *stack, const struct browser_options *options, struct error *err)
{
	if (!terminal_open(err)) {
		stop_condition_free(options->condition);
		return NULL;
	}
	struct browser_loop *loop = NEW(struct browser_loop);

	style_choose_characters(options->wants_ascii || terminal_has_few_glyphs());
	canvas_choose_colours();
	take_trace(loop, stack);
	if (reading_start(&loop->browser, options, err))
		return loop;
	browser_end(loop);
	return NULL;
}

void browser_end(struct browser_loop *loop)
{
	if (!loop)
		return;
	browser_free(&loop->browser);
	vec_free(loop->held);
	free(loop);
	terminal_close();
}
