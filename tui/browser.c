/* The main loop: take the keys, do a turn of each unfinished job, draw if there is news, and sleep. */
#include "tui/browser.h"

#include "tui/input.h"
#include "tui/saving.h"
#include "tui/state.h"

#define TURN (5 * MILLISECOND)
#define PROGRESS_INTERVAL (100 * MILLISECOND)
#define LONGEST_WITHOUT_FRAME (50 * MILLISECOND)
/* A key that follows another this soon is typed ahead: it is meant for the row that the cursor is on its way to. */
#define LONGEST_HOLD (400 * MILLISECOND)

enum { POLL_MILLISECONDS = 2 };

struct browser_loop {
	struct browser browser;
	VEC(struct input) held;
	size_t held_taken;
	int64_t last_key, last_frame;
	enum pace pace;
	unsigned unfinished; /* a bit for each job */
	bool has_news, knows_scan;
	bool is_impatient; /* a key came when the user could see that the cursor had not arrived */
};

/* The order of rows may have been a guess until now, so the places that are kept get their final times. */
static void take_in_index(struct browser *browser)
{
	struct viewport *viewport = &browser->viewport;
	VEC(struct position *) places = { 0 };

	if (viewport->anchor.time != INT64_MIN)
		vec_push(places, &viewport->anchor);
	if (browser->filtering.is_peeking && browser->filtering.peek_anchor.time != INT64_MIN)
		vec_push(places, &browser->filtering.peek_anchor);
	vec_each(place, browser->marks.trail)
		vec_push(places, &place->position);
	vec_each(mark, browser->marks.all)
		vec_push(places, &mark->position);
	vec_each(place, places) {
		SCOPED(held_row) held = trace_row(browser->trace, *place);

		**place = held.row.position;
	}
	vec_free(places);
	viewport_select(viewport, viewport->selection);
	browser->is_fill_stopped = false;
	browser->knows_index = true;
	history_task_start(browser);
}

/* A scan may find rows that belong between those on the screen. */
static void follow_scan(struct browser_loop *loop)
{
	struct browser *browser = &loop->browser;
	bool is_scanned = recording_is_scanned(browser->trace->recording);

	if (loop->knows_scan || (!is_scanned && clock_now() < loop->last_frame + PROGRESS_INTERVAL))
		return;
	loop->knows_scan = is_scanned;
	loop->has_news = true;
	viewport_select(&browser->viewport, browser->viewport.selection);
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

static void note(struct browser_loop *loop, enum pace pace)
{
	loop->pace = MAX(loop->pace, pace);
	loop->unfinished = loop->unfinished << 1 | (pace != PACE_DONE);
}

/* Just what the next key may depend on. */
static void move_cursor(struct browser_loop *loop, int64_t deadline)
{
	struct browser *browser = &loop->browser;

	screen_lay_out(browser);
	note(loop, jump_work(browser, deadline));
	note(loop, graph_rows_work(browser, deadline));
	/* Even a list that is stopped must follow the window's size. */
	enum pace filling = viewport_fill(&browser->viewport, browser->is_fill_stopped ? 0 : deadline);

	note(loop, browser->is_fill_stopped ? PACE_DONE : filling);
}

/* A job that ends or begins is news; the progress of one is not. */
static void work(struct browser_loop *loop, int64_t deadline)
{
	struct browser *browser = &loop->browser;
	unsigned was_unfinished = loop->unfinished;

	loop->pace = PACE_DONE;
	loop->unfinished = 0;
	if (!browser->knows_index && !browser->opening && trace_is_indexed(browser->trace))
		take_in_index(browser);
	note(loop, browser->knows_index ? PACE_DONE : PACE_WAITING);
	follow_scan(loop);
	prompt_preview(browser);
	note(loop, counting_work(browser, &browser->filtering.counting, filter_stack_top(browser->filtering.stack)));
	note(loop, search_work(browser));
	note(loop, saving_work(browser));
	move_cursor(loop, deadline);
	note(loop, status_work(browser, deadline));
	note(loop, strip_work(browser));
	note(loop, durations_work(browser, deadline, &loop->has_news));
	note(loop, survey_poll(&browser->event_counts->survey) ? PACE_DONE : PACE_WAITING);
	loop->has_news |= loop->unfinished != was_unfinished >> 1 ||
			  (was_unfinished && clock_now() >= loop->last_frame + PROGRESS_INTERVAL);
	/* The views are costly to renew, so they wait for a frame unless one is waiting for something itself. */
	note(loop, loop->has_news || (was_unfinished & 1) ? refresh_views(browser) : PACE_DONE);
	loop->has_news |= loop->unfinished != was_unfinished;
}

static bool is_on_the_way(const struct browser_loop *loop)
{
	const struct browser *browser = &loop->browser;
	const struct view_ops *ops = screen_focus(&browser->screen)->ops;
	bool is_view_counting = (ops->type || ops->let_go || ops->scopes & IN(WHY)) && (loop->unfinished & 1);

	return !browser->prompt.ops &&
	       (browser->jump.kind != JUMP_NONE || browser->graph.pending != ACT_NONE || is_view_counting ||
		(!browser->is_fill_stopped && viewport_is_unsettled(&browser->viewport)));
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
	loop->is_impatient |= is_late;
	vec_push(loop->held, *input);
}

static bool moves_a_little(const struct input *input)
{
	enum action action = action_of_key(IN(MOVING), input->name);

	return action >= ACT_DOWN && action <= ACT_RIGHT && action != ACT_LAST;
}

/* A search may never arrive, so keys wait for that only a moment. Any other jump is waited for to the end. */
static bool holds_keys(const struct browser_loop *loop)
{
	enum jump_kind jump = loop->browser.jump.kind;

	if (loop->browser.opening)
		return !moves_a_little(&loop->held.at[loop->held_taken]);
	for (size_t i = loop->held_taken; i < loop->held.count; i++) {
		enum action action = action_of_key(IN(GENERAL), loop->held.at[i].name);

		if (is_stop_key(&loop->held.at[i]) ||
		    (i == loop->held_taken && (action == ACT_CLOSE || action == ACT_QUIT)))
			return false;
	}
	if (!is_on_the_way(loop) || loop->is_impatient)
		return false;
	return jump == JUMP_EDGE || jump == JUMP_NUMBER || jump == JUMP_PERCENT || !is_hold_over(loop);
}

static void take_keys(struct browser_loop *loop)
{
	struct browser *browser = &loop->browser;
	int64_t frame_due = clock_now() + LONGEST_WITHOUT_FRAME;
	struct input input;

	if (loop->held_taken == loop->held.count && !browser->opening) {
		loop->held_taken = loop->held.count = 0;
		loop->is_impatient = false;
	}
	while (terminal_read(&input)) {
		if (input.kind == INPUT_RESIZE) {
			screen_lay_out(browser);
			loop->has_news = true;
		} else {
			hold_key(loop, &input);
		}
	}
	while (loop->held_taken < loop->held.count && !holds_keys(loop) && clock_now() < frame_due &&
	       (!browser->is_quitting || browser->saving)) {
		input_take(browser, &loop->held.at[loop->held_taken++]);
		loop->last_key = clock_now();
		loop->has_news = true;
		if (loop->held_taken < loop->held.count && !browser->prompt.ops)
			work(loop, loop->last_key + TURN);
	}
}

/* Negative for as long as nothing happens. */
static int milliseconds_to_sleep(const struct browser_loop *loop)
{
	bool has_keys = loop->held_taken < loop->held.count;

	if (loop->pace == PACE_WORKING || (has_keys && !holds_keys(loop)))
		return 0;
	if (loop->pace == PACE_WAITING || has_keys)
		return POLL_MILLISECONDS;
	return loop->has_news ? PROGRESS_INTERVAL / MILLISECOND : -1;
}

/* False at the end. */
static bool take_turn(struct browser_loop *loop)
{
	struct browser *browser = &loop->browser;

	take_keys(loop);
	work(loop, clock_now() + TURN);
	if (browser->is_quitting && !browser->saving)
		return false;
	if (loop->has_news && !terminal_is_behind()) {
		screen_draw(browser);
		terminal_end_frame();
		loop->last_frame = clock_now();
		loop->has_news = false;
	}
	return true;
}

void browser_run(struct browser_loop *loop)
{
	while (take_turn(loop) && terminal_wait(milliseconds_to_sleep(loop)))
		continue;
}

/* A letter that quits could, after some other key, be a part of what is typed. */
static bool is_asked_to_quit(const struct browser_loop *loop)
{
	for (size_t i = loop->held_taken; i < loop->held.count; i++) {
		enum action action = action_of_key(IN(GENERAL), loop->held.at[i].name);

		if (action == ACT_INTERRUPT || (i == loop->held_taken && (action == ACT_CLOSE || action == ACT_QUIT)))
			return true;
	}
	return false;
}

bool browser_preview(struct browser_loop *loop, const char *progress)
{
	loop->browser.opening = progress;
	return take_turn(loop) && !is_asked_to_quit(loop) && terminal_wait(0);
}

static void browser_free(struct browser *browser)
{
	saving_free(browser->saving);
	screen_free(&browser->screen);
	jump_cancel(&browser->jump);
	graph_rows_free(&browser->graph);
	strip_free(&browser->strip);
	search_free(&browser->search);
	viewport_free(&browser->viewport);
	marks_free(&browser->marks);
	event_counts_free(browser->event_counts);
	/* A count would keep the pool from the last steps of the state history. */
	while (browser->filtering.stack->layers.count)
		filter_stack_remove(browser->filtering.stack, browser->filtering.stack->layers.count - 1);
	filtering_free(&browser->filtering);
	durations_free(&browser->durations);
	history_task_free(&browser->history_task);
	prompt_free(&browser->prompt);
	line_free(&browser->status.notice);
	formatter_return(browser->formatter);
}

static void take_trace(struct browser_loop *loop, struct filter_stack *stack)
{
	struct trace *trace = stack->trace;

	*loop = (struct browser_loop){ .browser = { .trace = trace,
						    .formatter = formatter_borrow(trace, PRINT_ONE_LINE),
						    .event_counts = event_counts_new(trace, NULL),
						    .viewport = { .trace = trace, .anchor = POSITION_START },
						    .wants_letter = ACT_NONE },
				       .held = loop->held,
				       .last_key = clock_now(),
				       .has_news = true };
	trace->is_scan_awaited = false;
	filtering_start(&loop->browser, stack);
	graph_rows_start(&loop->browser);
	screen_start(&loop->browser);
	indexer_list_blocks(&trace->indexer);
	screen_lay_out(&loop->browser);
}

struct browser_loop *browser_start(struct filter_stack *stack, bool wants_ascii, struct error *err)
{
	if (!terminal_open(err))
		return NULL;
	struct browser_loop *loop = NEW(struct browser_loop);

	style_choose_characters(wants_ascii || terminal_has_few_glyphs());
	canvas_choose_colours();
	take_trace(loop, stack);
	return loop;
}

void browser_change(struct browser_loop *loop, struct filter_stack *stack)
{
	browser_free(&loop->browser);
	take_trace(loop, stack);
	work(loop, clock_now() + TURN);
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
