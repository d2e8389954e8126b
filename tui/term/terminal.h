/* The terminal: taking it over, its keys and signals, and giving it back however the program ends. */
#pragma once

#include "base/error.h"
#include "base/text/slice.h"

enum input_kind { INPUT_KEY, INPUT_RESIZE, INPUT_CLICK, INPUT_WHEEL_UP, INPUT_WHEEL_DOWN };

struct input {
	enum input_kind kind;
	char name[12]; /* of a key, as the table of keys spells it: "j", "^D", "PgDn" */
	char byte;     /* what the key types, or NUL */
	int y, x;      /* of the mouse */
};

/* Call it on the main thread. From then on signals are taken only inside terminal_wait(). */
bool terminal_open(struct error *err);

/* If a signal asked the program to end, this raises it again once the terminal has been given back. */
void terminal_close(void);

/*
 * Gives the terminal back before a crash or a sudden exit. It is safe in a signal handler and on any thread, and does
 * nothing if the terminal is not open.
 */
void terminal_restore(void);

/* Returns true for a console, whose font lacks the partial blocks of bars whatever the locale says. */
bool terminal_has_few_glyphs(void);

/* Call the first after each frame. While the second returns true, another frame would only queue up. */
void terminal_end_frame(void);
bool terminal_is_behind(void);

/* Returns false at once if there is no input. */
bool terminal_read(struct input *input);

/*
 * Waits for input, or for @other_fd to be readable, for at most @milliseconds. Either may be negative, for none.
 * Returns false if the program is to end.
 */
bool terminal_wait(int milliseconds, int other_fd);

/* Copies through OSC 52, so that the text reaches the clipboard of the machine that the user sits at. */
void terminal_copy(struct slice text);
