/* The line that the user types on, with editing, history and completion. Its ops say what the text is for. */
#pragma once

#include "model/filter/complete.h"
#include "tui/term/canvas.h"
#include "tui/term/terminal.h"
#include "tui/widgets/history.h"

struct browser;

/* All but @accept may be NULL. A failure sets the prompt's fault, and the prompt stays open. */
struct prompt_ops {
	const char *label;
	char history_kind;
	void (*preview)(struct browser *browser, const char *text, struct error *fault);
	bool (*accept)(struct browser *browser, const char *text, struct error *fault);
	void (*cancel)(struct browser *browser);
	void (*complete)(struct browser *browser, struct slice typed, struct completion *out);
	/* What goes under the text while there is no fault. */
	void (*describe)(struct browser *browser, struct line *out);
};

struct prompt {
	const struct prompt_ops *ops; /* NULL while it is closed */
	struct text text;
	size_t cursor;
	struct error fault;
	bool is_refused; /* the fault is an answer to Enter, not just a text that is unfinished */
	bool needs_preview;

	struct completion completion;
	size_t choice; /* among its words; their count if none has been put in */

	struct history history;
	size_t recalled; /* the entry that is shown; the count if none is */
	struct text draft;
	bool has_reported_history;
};

void prompt_open(struct browser *browser, const struct prompt_ops *ops, const char *text);
void prompt_free(struct prompt *prompt);

void prompt_take_key(struct browser *browser, const struct input *input);

/* Once the keys that were waiting have been taken. */
void prompt_preview(struct browser *browser);

/* On two rows. */
void prompt_draw(struct browser *browser, const struct rect *area);
