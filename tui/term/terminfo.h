/* Descriptions of common terminals that are built into the program, for a machine that has none for the user's. */
#pragma once

/* Points curses at the built-in description that best suits the terminal called @name, and returns that one's name. */
const char *terminfo_substitute(const char *name);
