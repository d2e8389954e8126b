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

/* If a signal asked the program to end, it now does. */
void terminal_close(void);

/* For a sudden death: safe in a signal handler and on any thread, and does nothing if the terminal is not open. */
void terminal_restore(void);

/* A console's font has no eighths of blocks, whatever the locale says. */
bool terminal_has_few_glyphs(void);

/* Call it after each frame. While the terminal is behind, another would only queue up. */
void terminal_end_frame(void);
bool terminal_is_behind(void);

/* Never waits. */
bool terminal_read(struct input *input);

/* Until there is input, or for @milliseconds if that is not negative. False if the program is to end. */
bool terminal_wait(int milliseconds);

/* Through OSC 52, so that it reaches the clipboard of the machine that the user sits at. */
void terminal_copy(struct slice text);
