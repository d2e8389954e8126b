#include "tui/term/terminfo.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static const struct entry {
	const char *name, *compiled;
} entries[] = {
#include "generated/terminfo.inc"
};

static const struct entry *find(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(entries); i++)
		if (strcmp(entries[i].name, name) == 0)
			return &entries[i];
	return NULL;
}

const char *terminfo_substitute(const char *name)
{
	/*
	 * An unknown name is most likely that of a new emulator, and those all support the little that screen's entry
	 * uses.
	 */
	const struct entry *entry =
		find(name) ?: find(!name[0] || strncmp(name, "vt", 2) == 0 ? "vt100" : "screen-256color");

	/* curses accepts a whole description in this variable, in place of a directory. */
	setenv("TERMINFO", entry->compiled, true);
	return entry->name;
}
