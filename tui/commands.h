/* The commands that can be typed after the colon. The table drives the help and the manual too. */
#pragma once

#include "base/error.h"
#include "base/text/text.h"

struct browser;

struct browser_command {
	const char *name, *arguments, *help;
	/* A fault's offset counts from the start of @argument. A command @is_forced if its name ended in "!". */
	bool (*run)(struct browser *browser, const char *argument, bool is_forced, struct error *fault);
	const char *words; /* all that the argument can be, with spaces between; NULL if it is free */
};

/* The table ends with an entry that has no name. */
extern const struct browser_command browser_commands[];

/* Writes ":write FILE". */
void command_usage(const struct browser_command *command, struct text *out);

void commands_open_prompt(struct browser *browser);

/* Opens the prompt on a :cut that is long enough for what the user is looking at, and lacks only its file. */
void commands_begin_cut(struct browser *browser);
