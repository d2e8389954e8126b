/* The line that the user types on, with editing, history and completion. Its ops say what the text is for. */
#pragma once

#include "model/filter/complete.h"
#include "tui/term/canvas.h"
#include "tui/term/terminal.h"
#include "tui/widgets/history.h"

/* All the functions but @accept may be NULL. A failure sets the prompt's fault, and the prompt stays open. */
struct prompt_ops {
	const char *label;
	char history_kind;
	void (*preview)(void *context, const char *text, struct error *fault);
	bool (*accept)(void *context, const char *text, struct error *fault);
	void (*cancel)(void *context);
	void (*complete)(void *context, struct slice typed, struct completion *out);
	/* This writes what goes under the text while there is no fault. */
	void (*describe)(void *context, const char *text, struct line *out);
};

struct prompt {
	const struct prompt_ops *ops; /* NULL while it is closed */
	void *context;
	struct text text;
	size_t cursor;
	struct error fault;
	bool is_refused; /* Enter was refused; otherwise the text may just be unfinished */
	bool needs_preview;

	struct completion completion;
	size_t choice; /* among its words; their count if none has been put in */

	struct history history;
	size_t recalled; /* the entry that is shown; the count if none is */
	struct text draft;
	bool has_reported_history;
};

/* Opens the prompt with @text already typed. The ops get @context. */
void prompt_open(struct prompt *prompt, const struct prompt_ops *ops, void *context, const char *text);

/* Adds to the end of what is typed. */
void prompt_insert(struct prompt *prompt, const char *text);
void prompt_free(struct prompt *prompt);

/* Sets @unsaved the first time that the history cannot be saved. */
void prompt_take_key(struct prompt *prompt, const struct input *input, struct error *unsaved);

/* Previews the text if it has changed. Call it once the keys that were waiting have been taken. */
void prompt_preview(struct prompt *prompt);

/* Writes what the ops have to say about the text. */
void prompt_describe(struct prompt *prompt, struct line *out);

/* The prompt takes two rows. The second shows @remark, unless there is a fault or a choice of words to show. */
void prompt_draw(struct prompt *prompt, const struct rect *area, const struct line *remark);
