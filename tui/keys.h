/* The tables of keys and of tabs. They drive the browser, its help, its hint bar and the manual. */
#pragma once

#include "base/error.h"
#include "base/text/slice.h"

/* Where two scopes that are in force have the same key, that of the lower level wins. */
enum scope_level {
	LEVEL_VIEW,   /* the keys of one view, or of the prompt */
	LEVEL_SHARED, /* those that several views share */
	LEVEL_LIST,   /* those that are all in force at the event list, so that they cannot have a key in common */
};

// clang-format off
/* A scope is a group of keys, and a view answers to several. Each has an id, a level, and a title in the help. */
#define SCOPES(X) \
	X(MOVING, LEVEL_LIST, "Moving") \
	X(NARROWING, LEVEL_LIST, "Filtering") \
	X(EVENTS, LEVEL_LIST, "On an event") \
	X(GRAPH, LEVEL_LIST, "In a function graph") \
	X(GENERAL, LEVEL_LIST, "Views") \
	X(DETAIL, LEVEL_VIEW, "In the details") \
	X(PANE, LEVEL_VIEW, "In the header, options and buffers") \
	X(TIMELINE, LEVEL_VIEW, "In the timeline") \
	X(MARKS, LEVEL_VIEW, "In the marks and notes") \
	X(MENU, LEVEL_VIEW, "In the menu") \
	X(STATE, LEVEL_VIEW, "In the state") \
	X(TASKS, LEVEL_VIEW, "In the table of tasks") \
	X(LATENCY, LEVEL_VIEW, "In the latencies") \
	X(FINDINGS, LEVEL_VIEW, "In the findings") \
	X(DIFF, LEVEL_SHARED, "In the comparison") \
	X(WHY, LEVEL_VIEW, "In an explanation") \
	X(STATISTICS, LEVEL_VIEW, "In the statistics") \
	X(CALLS, LEVEL_SHARED, "In the calls") \
	X(CALL_TREE, LEVEL_VIEW, "In their tree") \
	X(FLAME, LEVEL_VIEW, "In their flame graph") \
	X(TABLE, LEVEL_SHARED, "In any table") \
	X(FILTER_PANEL, LEVEL_VIEW, "In the list of filters") \
	X(PICKER, LEVEL_VIEW, "In the picker") \
	X(PROMPT, LEVEL_VIEW, "At a prompt")

/*
 * The tabs are the views that last as long as the browser, and that the title row lists. Each has an id, the function
 * that makes it, and a priority: where room is short, only those of the highest are listed by name, and ties are
 * fine. The rest of the row is that of the action which shows it, from the keys on.
 */
#define TABS(T, X) \
	T(X, EVENTS, events_view_new, 10, "1", "The events") \
	T(X, HEADER, header_view_new, 3, "2", "The file's header, in full") \
	T(X, OPTIONS, options_view_new, 1, "3", "Its options, in full") \
	T(X, BUFFERS, buffers_view_new, 2, "4", "Its buffers and CPUs, in full") \
	T(X, TIMELINE, timeline_view_new, 8, "5", "The timeline: what ran on each CPU") \
	T(X, STATE, state_view_new, 4, "6", "The state at the cursor, with every task") \
	T(X, TASKS, tasks_view_new, 6, "7", "Each task's run time, waits and switches") \
	T(X, LATENCY, latency_view_new, 9, "8", "Latencies: the longest wakeups, system calls, interrupts and more", "latency", 8) \
	T(X, STATISTICS, stats_view_new, 5, "9", "Statistics: counts and sums by any column or field") \
	T(X, CALLS, calls_view_new, 7, "0", "Calls: function graphs and stacks, merged into a tree or a flame graph", "calls", 1) \
	T(X, FINDINGS, findings_view_new, 9, "D", "Diagnose: what is wrong in this recording, the worst first", "diagnose", 2) \
	T(X, DIFF, diff_view_new, 0, "~", "Diff: what changed between two files, or from marks a-b to marks c-d", "diff", 1) \
	T(X, MARKS, marks_view_new, 0, "\"", "Your marks and notes in this recording", "notes", 1)

#define TAB_ACTION(X, id, make, priority, ...) X(VIEW_##id, GENERAL, __VA_ARGS__)

/*
 * An action has an id, a scope, its keys and its help. It may also have a label for the hint bar and a rank there, the
 * lowest of which is the last to be dropped. Config files name actions by their ids, so those must stay. A key means
 * the same in every view: tests/unit/test_keys.c says what that is, for each key that several actions have.
 */
#define ACTIONS(X) \
	X(DOWN, MOVING, "j Down", "One row down") \
	X(UP, MOVING, "k Up", "One row up") \
	X(PAGE_DOWN, MOVING, "Space PgDn ^F", "One page down") \
	X(PAGE_UP, MOVING, "b PgUp ^B", "One page up") \
	X(HALF_DOWN, MOVING, "^D", "Half a page down") \
	X(HALF_UP, MOVING, "^U", "Half a page up") \
	X(FIRST, MOVING, "g Home", "The first row") \
	X(LAST, MOVING, "G End", "The last row; in a trace that grows, follow it", "follow", 0) \
	X(LEFT, MOVING, "h Left", "Scroll left") \
	X(RIGHT, MOVING, "l Right", "Scroll right") \
	X(SEARCH, MOVING, "/", "Search for a regular expression, or a filter with a comparison", "search", 2) \
	X(NEXT_MATCH, MOVING, "n", "The next match", "next", 1) \
	X(PREVIOUS_MATCH, MOVING, "N", "The previous match") \
	X(DETAILS, EVENTS, "Enter", "Show the event in full", "details", 3) \
	X(WHY, EVENTS, "w", "Explain this wakeup, switch, span or task; with a mark, the time from there", "why", 1) \
	X(ONLY_TASK, EVENTS, "t", "Only events by this task or about it", "task", 7) \
	X(ONLY_OWN, EVENTS, "o", "Only this task's own events") \
	X(HIDE_TASK, EVENTS, "T", "Hide this task's own events") \
	X(ONLY_TYPE, EVENTS, "e", "Only events of this type", "event", 9) \
	X(HIDE_TYPE, EVENTS, "E", "Hide events of this type") \
	X(ONLY_CPU, EVENTS, "c", "Only this CPU", "CPU", 9) \
	X(HIDE_CPU, EVENTS, "C", "Hide this CPU") \
	X(PEEK, EVENTS, "a", "Show all events around this one; again to return", "around", 13) \
	X(NEXT_OF_TASK, EVENTS, "]", "The next event of this task") \
	X(PREVIOUS_OF_TASK, EVENTS, "[", "The previous event of this task") \
	X(NEXT_OF_TYPE, EVENTS, "}", "The next event of this type") \
	X(PREVIOUS_OF_TYPE, EVENTS, "{", "The previous event of this type") \
	X(NEXT_OF_CPU, EVENTS, ")", "The next event on this CPU") \
	X(PREVIOUS_OF_CPU, EVENTS, "(", "The previous event on this CPU") \
	X(NEXT_LOSS, EVENTS, "x", "The next loss or damage", "loss", 3) \
	X(PREVIOUS_LOSS, EVENTS, "X", "The previous loss or damage") \
	X(PIN_TASK, EVENTS, "P", "Give this task a lane in the timeline, or take it away") \
	X(SET_MARK, EVENTS, "m", "Then a letter: set that mark, and measure time from it", "mark", 8) \
	X(GO_TO_MARK, EVENTS, "'", "Then a letter: go to that mark") \
	X(GO_BACK, EVENTS, "^O", "Back to where you were before a jump, or to the table that you came from", "return", 1) \
	X(TIME_MODE, EVENTS, "d", "Show times as recorded, from the start, or as deltas", "time", 14) \
	X(RAW_GRAPH, EVENTS, "R", "Show events raw, in the kernel's text and with no tree of calls; again to return", "raw", 4) \
	X(KERNEL_TEXT, EVENTS, "", "Show the kernel's text but keep the tree of calls; again to return") \
	X(TIME_DIGITS, EVENTS, "^N", "Show times to the nanosecond, or to the microsecond again") \
	X(NOTE, EVENTS, "A", "Write a note on this event, which is kept with its mark", "note", 8) \
	X(FOLD, GRAPH, "z", "Fold the call, or unfold it", "fold", 5) \
	X(UNFOLD_ALL, GRAPH, "Z", "Unfold all calls") \
	X(OTHER_END, GRAPH, "%", "The other end of the call") \
	X(CALLER, GRAPH, "^", "The entry of the call that this is in") \
	X(LONGEST_CALLEE, GRAPH, "L", "The longest of the calls that this one makes", "longest", 7) \
	X(FILTER, NARROWING, "f &", "Show only events that match a filter", "filter", 1) \
	X(PICK, NARROWING, "p", "Pick events, tasks, CPUs or buffers from a list", "pick", 10) \
	X(FILTER_PANEL, NARROWING, "F", "List the filters, to turn them off or round", "filters", 11) \
	X(UNDO, NARROWING, "u", "Undo the last change to the filters", "undo", 1) \
	X(CLEAR_FILTERS, NARROWING, "U", "Remove all filters") \
	X(SIDE_BAND, NARROWING, "S", "Show or hide perf's side band: comm, fork, exit, mmap, switch") \
	TABS(TAB_ACTION, X) \
	X(MENU, GENERAL, "M ^P", "The menu of all views and commands") \
	X(COPY, GENERAL, "y", "Copy what the view shows; in the list, the row or all from the mark to here") \
	X(COPY_ROW, GENERAL, "Y", "Copy the row") \
	X(CUT, GENERAL, "^E", "Export the time round the cursor: begin a :cut that holds all that is explained", "cut", 1) \
	X(RESUME, GENERAL, "`", "Return to where you left off in this recording, with its filters", "resume", 0) \
	X(STATE_PANE, GENERAL, "i", "Show or hide the state beside the list", "state", 6) \
	X(TIMELINE_PANE, GENERAL, "v", "Show or hide the timeline above the list", "timeline", 7) \
	X(NEXT_PANE, GENERAL, "Tab", "Move the focus to the next pane") \
	X(PREVIOUS_PANE, GENERAL, "S-Tab", "Move it to the previous pane") \
	X(SIDE_PANES, GENERAL, "s", "Hide or show the header, options and buffers panes", "hide panes", 3) \
	X(COMMAND, GENERAL, ":", "Type a command", "command", 5) \
	X(STOP_READING, GENERAL, "^K", "Stop reading a trace that grows, and keep all that has come", "stop", 0) \
	X(BACK, GENERAL, "Esc", "Stop a scan; else go back, or clear the search or the mark") \
	X(INTERRUPT, GENERAL, "^C", "Stop the reading or a scan; else quit") \
	X(REDRAW, GENERAL, "^L", "Draw the screen afresh") \
	X(HELP, GENERAL, "? F1", "List the keys") \
	X(CLOSE, GENERAL, "q", "Close the view, or quit at the list") \
	X(QUIT, GENERAL, "Q", "Quit, even if a live trace has not been saved") \
	X(ONLY_VALUE, DETAIL, "= Enter", "Only events of this type with this value in the field", "only this value", 0) \
	X(HIDE_VALUE, DETAIL, "!", "Hide those", "hide it", 0) \
	X(VALUE_ANYWHERE, DETAIL, "*", "Only events of any type with this value in the field") \
	X(PLOT_FIELD, DETAIL, "V", "Plot this field over time, in the timeline", "plot", 0) \
	X(NEXT_EVENT, DETAIL, "J", "The next event", "next event", 0) \
	X(PREVIOUS_EVENT, DETAIL, "K", "The previous event") \
	X(OPEN, PANE, "Enter", "Show only this CPU or buffer, or read this text", "open", 0) \
	X(ZOOM_IN, TIMELINE, "+ =", "Zoom in on the cursor", "zoom in", 0) \
	X(ZOOM_OUT, TIMELINE, "-", "Zoom out", "out", 0) \
	X(ZOOM_FIT, TIMELINE, "z", "Show from the mark to the cursor; with no mark, everything", "fit", 1) \
	X(COLUMN_LEFT, TIMELINE, "h Left", "Move the cursor to an event in an earlier column") \
	X(COLUMN_RIGHT, TIMELINE, "l Right", "Or in a later one", "later", 0) \
	X(PAN_LEFT, TIMELINE, "H", "Pan left by half a screen") \
	X(PAN_RIGHT, TIMELINE, "L", "Pan right", "pan", 2) \
	X(EVENT_LEFT, TIMELINE, "K", "The previous event") \
	X(EVENT_RIGHT, TIMELINE, "J", "The next event") \
	X(LANE_CAUSE, TIMELINE, "Enter", "Go to the event that began this lane's state at the cursor, or to a plot's spike", "event", 0) \
	X(LANE_TASK, TIMELINE, "P", "Give the task on this CPU a lane; take a task's lane or a plot away", "pin task", 2) \
	X(LANE_WAKER, TIMELINE, "@", "Go to the waker of this lane's task, and to its lane", "waker", 2) \
	X(LANE_CHOICE, TIMELINE, "O", "Fill the height with the most delayed tasks, the busiest, or none", "tasks", 1) \
	X(PLOT_ASK, TIMELINE, "V", "Plot a level, a rate, a kind of span or an expression", "plot", 2) \
	X(PLOT_PEAK, TIMELINE, "$", "Move the cursor to the plot's greatest value in sight", "peak", 0) \
	X(PLOT_DIP, TIMELINE, "_", "Or to its least") \
	X(PLOT_WHOLE, TIMELINE, "I", "Give the plot the whole screen, or show all lanes again", "whole", 0) \
	X(PLOT_HEAT, TIMELINE, "#", "Show the plot as a heat map, or as ranges again", "heat", 0) \
	X(MARK_EVENT, MARKS, "Enter", "Go to the mark's event", "event", 0) \
	X(MARK_WHY, MARKS, "w", "Go there, and explain it", "why", 0) \
	X(EDIT_NOTE, MARKS, "A", "Write or change its note", "note", 0) \
	X(DELETE_MARK, MARKS, "d Del", "Delete the mark and its note", "delete", 0) \
	X(MENU_CHOOSE, MENU, "Enter", "Do it; other characters narrow the menu", "choose", 0) \
	X(MENU_WIDEN, MENU, "Backspace", "Take back a character") \
	X(STATE_CAUSE, STATE, "Enter", "Go to the event that began this", "go to its event", 0) \
	X(STATE_AFTER_NEXT, STATE, "J", "The state after the next event", "next event", 0) \
	X(STATE_AFTER_PREVIOUS, STATE, "K", "The state after the previous one") \
	X(TASK_EVENTS, TASKS, "Enter", "Only events by this task or about it", "its events", 0) \
	X(TASK_LANE, TASKS, "P", "Give it a lane in the timeline, or take that away", "pin", 1) \
	X(TASK_WHY, TASKS, "w", "Explain its time; its longest wait, if the table is sorted by that", "why", 0) \
	X(TASKS_REAL_TIME, TASKS, "^R", "Only real-time tasks, or all again", "RT only", 0) \
	X(SPAN_WHY, LATENCY, "w", "Explain this span, or this row's longest", "why", 0) \
	X(SPAN_BEGIN, LATENCY, "Enter", "Go to the event that begins it", "event", 0) \
	X(SPAN_END, LATENCY, "e", "Go to the event that ends it") \
	X(NEXT_KIND, LATENCY, "]", "The next kind of span that was recorded", "kind", 0) \
	X(PREVIOUS_KIND, LATENCY, "[", "The previous kind") \
	X(NEXT_PAGE, LATENCY, "Tab", "The next page: longest, by name, task or CPU, histogram", "page", 0) \
	X(PREVIOUS_PAGE, LATENCY, "S-Tab", "The previous page") \
	X(PLOT_SPANS, LATENCY, "V", "Plot these spans over time, or those of this row's group", "plot", 2) \
	X(SPAN_ONLY, LATENCY, "=", "Only the spans of this row's name, CPU or task", "only", 1) \
	X(SPAN_ALL, LATENCY, "Backspace -", "All spans of the kind again") \
	X(SPAN_REAL_TIME, LATENCY, "^R", "Only real-time tasks, or all again", "RT only", 0) \
	X(SPAN_GROUP_BY, LATENCY, "B", "Group the spans by a field, an expression or the stack", "by", 4) \
	X(SPAN_JOIN, LATENCY, "c", "Make spans of two filters, joined on key fields", "custom", 6) \
	X(WHY_WAKER, WHY, "@ w", "Step to the task that woke this one", "waker", 2) \
	X(WHY_WOKEN, WHY, "W Backspace", "Step back along the chain", "step back", 0) \
	X(WHY_CAUSE, WHY, "Enter", "Go to the event that is this row's evidence", "evidence", 0) \
	X(WHY_LANES, WHY, "P", "Show the path in the timeline, with a lane for each of its tasks", "lanes", 0) \
	X(WHY_NOTE, WHY, "A", "Write a note on the event at the list's cursor", "note", 0) \
	X(WHY_FOLD, WHY, "z", "Fold the branch, or unfold it", "fold", 3) \
	X(WHY_UNFOLD, WHY, "Z", "Unfold all branches") \
	X(WHY_GO_BACK, WHY, "^O", "Back to where you were", "return", 0) \
	X(FINDING_WHY, FINDINGS, "Enter w", "Explain this finding's worst case", "explain", 0) \
	X(NEXT_FINDING, FINDINGS, "]", "The next finding", "next", 1) \
	X(PREVIOUS_FINDING, FINDINGS, "[", "The previous finding") \
	X(FINDINGS_REAL_TIME, FINDINGS, "^R", "Only real-time tasks, or all again", "RT only", 2) \
	X(DIFF_WORST, DIFF, "Enter", "Go to the worst case in the chosen run", "worst", 0) \
	X(DIFF_WHY, DIFF, "w", "Go there, and explain it", "why", 0) \
	X(DIFF_SIDE, DIFF, "|", "Choose the other run, for those two and for the flame graph", "side", 0) \
	X(DIFF_NEXT_PAGE, DIFF, "Tab", "The next page: findings, table, histograms, flame graph", "page", 0) \
	X(DIFF_PREVIOUS_PAGE, DIFF, "S-Tab", "The previous page") \
	X(DIFF_NEXT, DIFF, "]", "The next finding; in the table, the next kind", "next", 1) \
	X(DIFF_PREVIOUS, DIFF, "[", "The previous one") \
	X(DIFF_PROFILE, DIFF, "e", "In the flame graph, the next profile") \
	X(GROUP_BY, STATISTICS, "B", "Group by columns, fields or expressions", "by", 0) \
	X(FIGURES_OF, STATISTICS, "O", "Add the sum, extremes and percentiles of an expression; empty for none", "of", 0) \
	X(GROUP_EVENTS, STATISTICS, "Enter", "Show the group's events, from its extreme if it is sorted by a figure", "events", 0) \
	X(PLOT_GROUP, STATISTICS, "V", "Plot the group's rate over time, or its expression", "plot", 0) \
	X(NEXT_GROUPING, STATISTICS, "Tab", "Group by event, task, comm, cpu or system, in turn", "regroup", 1) \
	X(OPEN_BRANCH, CALL_TREE, "l Right", "Open the branch, or go into it", "open", 0) \
	X(CLOSE_BRANCH, CALL_TREE, "h Left", "Close it, or go out of it") \
	X(FLAME_LEFT, FLAME, "h Left", "The branch to the left") \
	X(FLAME_RIGHT, FLAME, "l Right", "The branch to the right") \
	X(FLAME_ZOOM_IN, FLAME, "+ =", "Give this branch the full width", "zoom", 0) \
	X(FLAME_ZOOM_OUT, FLAME, "-", "Zoom out by one level", "out", 1) \
	X(FLAME, CALLS, "Tab", "Switch between the tree and the flame graph", "tree/flame", 0) \
	X(TURN_CALLS, CALLS, "r", "Switch between top-down and bottom-up", "turn over", 0) \
	X(BRANCH_EXAMPLE, CALLS, "Enter", "Go to the longest such call, or to the heaviest such stack", "event", 0) \
	X(BRANCH_EVENTS, CALLS, "o", "Show only this function's calls, or the stacks that have it") \
	X(HEAVIEST_PATH, CALLS, "L", "Follow the heaviest branches to their end", "heaviest", 1) \
	X(CALLS_BY_TASK, CALLS, "t", "Keep tasks of different names apart, or merge them", "tasks", 2) \
	X(NEXT_WEIGHING, CALLS, "O", "Weigh stacks by their events, by time off the CPU, or by all time, in turn", "off-CPU", 0) \
	X(NEXT_PROFILE, CALLS, "e", "The next profile, where several kinds of event have stacks") \
	X(SORT_NEXT, TABLE, "> .", "Sort by the next column", "sort", 1) \
	X(SORT_PREVIOUS, TABLE, "< ,", "Sort by the previous one") \
	X(SORT_REVERSE, TABLE, "r", "Reverse the order", "reverse", 1) \
	X(TOGGLE_FILTER, FILTER_PANEL, "Space", "Turn the filter off or on", "off/on", 0) \
	X(INVERT_FILTER, FILTER_PANEL, "! i", "Turn it round", "invert", 0) \
	X(EDIT_FILTER, FILTER_PANEL, "e Enter", "Edit it", "edit", 0) \
	X(DELETE_FILTER, FILTER_PANEL, "d Del", "Delete it", "delete", 0) \
	X(TICK, PICKER, "Space", "Tick the row; other characters narrow the list", "tick", 0) \
	X(SHOW_TICKED, PICKER, "Enter", "Show only what is ticked, or else this row", "show", 0) \
	X(HIDE_TICKED, PICKER, "^X", "Hide it instead", "hide", 0) \
	X(NEXT_FACET, PICKER, "Tab Right", "The next list: events, tasks, CPUs, buffers", "next list", 0) \
	X(PREVIOUS_FACET, PICKER, "S-Tab Left", "The previous list") \
	X(TICK_ALL, PICKER, "^A", "Tick or untick all that are listed", "all", 0) \
	X(WIDEN, PICKER, "Backspace", "Take back a character") \
	X(COMPLETE, PROMPT, "Tab", "Complete the word; again for the next choice", "complete", 0) \
	X(COMPLETE_BACK, PROMPT, "S-Tab", "The previous choice") \
	X(ACCEPT, PROMPT, "Enter", "Accept", "accept", 0) \
	X(CANCEL, PROMPT, "Esc ^C", "Cancel", "cancel", 0) \
	X(OLDER, PROMPT, "Up ^P", "An earlier entry that begins with what is typed", "history", 0) \
	X(NEWER, PROMPT, "Down ^N", "A later one") \
	X(CURSOR_LEFT, PROMPT, "Left ^B", "One character back") \
	X(CURSOR_RIGHT, PROMPT, "Right ^F", "One character forward") \
	X(WORD_LEFT, PROMPT, "M-b", "One word back") \
	X(WORD_RIGHT, PROMPT, "M-f", "One word forward") \
	X(CURSOR_START, PROMPT, "Home ^A", "The start of the line") \
	X(CURSOR_END, PROMPT, "End ^E", "The end of the line") \
	X(ERASE_BACK, PROMPT, "Backspace", "Delete the character before the cursor") \
	X(ERASE_FORWARD, PROMPT, "Del ^D", "Delete the one under it") \
	X(ERASE_WORD, PROMPT, "^W M-Backspace", "Delete the word before it") \
	X(ERASE_TO_START, PROMPT, "^U", "Delete to the start") \
	X(ERASE_TO_END, PROMPT, "^K", "Delete to the end")
// clang-format on

#define SCOPE_ID(id, ...) SCOPE_##id,
enum scope { SCOPES(SCOPE_ID) SCOPE_COUNT };

#define IN(scope) (1U << SCOPE_##scope)

#define TAB_ID(X, id, ...) TAB_##id,
enum tab { TABS(TAB_ID, ) TAB_COUNT };

#define ACTION_ID(id, ...) ACT_##id,
enum action { ACTIONS(ACTION_ID) ACT_NONE };

enum { KEYS_SIZE = 48 };

#define NO_KEY "no key"

struct key_binding {
	enum scope scope;
	const char *id;
	char keys[KEYS_SIZE]; /* with spaces between them */
	const char *help;
	const char *hint; /* may be NULL */
	int hint_rank;
};

/* Only the config file changes the bindings. */
extern struct key_binding key_bindings[ACT_NONE];

/* This is an action's name as the config file has it, such as "page-down". */
struct action_name {
	char text[24];
};
struct action_name action_name(enum action action);

void keys_unbind(enum action action);

/* Gives @action one more key, and takes that from any action that competes for it. Fails if that action @is_chosen. */
bool keys_bind(enum action action, struct slice typed, const bool is_chosen[ACT_NONE], struct error *err);

extern const struct key_scope {
	enum scope_level level;
	const char *title;
} key_scopes[SCOPE_COUNT];

/* Returns the scopes of LEVEL_LIST, as IN() has them. */
unsigned scopes_at_list(void);

/* Returns ACT_NONE if the key does nothing in those @scopes, which are made of IN(). */
enum action action_of_key(unsigned scopes, const char *key);

/* key_of() returns an action's first key. It is a value, so that `key_of(action).text` can be a printf argument. */
struct key_name {
	char text[12];
};
struct key_name key_of(enum action action);

/* Returns the action's first key that still works where other keys type text. */
struct key_name untyped_key_of(enum action action);
