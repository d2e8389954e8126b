/* The one table of options, behind parsing, --help and the shells' completion. */
#pragma once

#include "base/text/text.h"

/* Each command is a bit, so that an option can list those that take it. */
enum command {
	COMMAND_BROWSE = 1 << 0,
	COMMAND_REPORT = 1 << 1,
	COMMAND_DUMP = 1 << 2,
	COMMAND_CHECK = 1 << 3,
	COMMAND_STATS = 1 << 4,
	COMMAND_CALLS = 1 << 5,
	COMMAND_SPANS = 1 << 6,
	COMMAND_WHY = 1 << 7,
	COMMAND_STATE = 1 << 8,
	COMMAND_INDEX = 1 << 9,
	COMMAND_EXPORT = 1 << 10,
	COMMAND_DIAGNOSE = 1 << 11,
	COMMAND_TASKS = 1 << 12,
	COMMAND_PLOT = 1 << 13,
	COMMAND_DIFF = 1 << 14,
};

/* These are the ids of the options that have no letter, so they begin above all characters. */
enum long_option {
	OPTION_CPU = 256,
	OPTION_SINCE,
	OPTION_UNTIL,
	OPTION_THREADS,
	OPTION_FORMAT,
	OPTION_FIELDS,
	OPTION_BRIEF,
	OPTION_PLUGINS,
	OPTION_COUNT,
	OPTION_TS_DIFF,
	OPTION_TS_OFFSET,
	OPTION_ALIGN_TS,
	OPTION_TS_CHECK,
	OPTION_TS2SECS,
	OPTION_BOUNDARY,
	OPTION_PID,
	OPTION_COMM,
	OPTION_STAT,
	OPTION_UNAME,
	OPTION_CPUS,
	OPTION_FIRST_EVENT,
	OPTION_LAST_EVENT,
	OPTION_EVENTS,
	OPTION_EVENT,
	OPTION_CHECK_EVENTS,
	OPTION_GRAPH,
	OPTION_RAW_TS,
	OPTION_NODATE,
	OPTION_ASCII,
	OPTION_ALL,
	OPTION_KALLSYMS,
	OPTION_SYMFS,
	OPTION_FORCE,
	OPTION_COMPRESSION,
	OPTION_FILE_VERSION,
	OPTION_NAMES,
	OPTION_TOD,
	OPTION_WHY,
	OPTION_NO_NOTES,
	OPTION_AT,
	OPTION_EVERY,
	OPTION_BY,
	OPTION_OF,
	OPTION_SORT,
	OPTION_REVERSE,
	OPTION_TOP,
	OPTION_BOTTOM_UP,
	OPTION_OFF_CPU,
	OPTION_WALL,
	OPTION_TASKS,
	OPTION_DEPTH,
	OPTION_LEAST,
	OPTION_HISTOGRAM,
	OPTION_NAME,
	OPTION_TASK,
	OPTION_BEGIN,
	OPTION_END,
	OPTION_KEY,
	OPTION_REAL_TIME,
	OPTION_STEPS,
	OPTION_HEAT,
	OPTION_COLUMNS,
	OPTION_ROWS,
	OPTION_BEFORE,
	OPTION_AFTER,
	OPTION_FAIL_IF,
	OPTION_FOLLOW,
	OPTION_STOP_ON,
	OPTION_MAX_SIZE,
	OPTION_VERSION,
};

/* What an option does to its member of struct arguments. cli/option_effects.c has whatever else any of them does. */
enum option_effect { EFFECT_OTHER, EFFECT_SETS, EFFECT_KEEPS, EFFECT_COUNTS };

struct option_spec {
	int id;		   /* its letter, or a long_option */
	const char *name;  /* NULL for a letter alone */
	const char *value; /* NULL if it takes none */
	unsigned commands; /* that take it */
	enum option_effect effect;
	size_t member;	     /* its offset */
	const char *counted; /* for EFFECT_COUNTS, as in "rows" */
	const char *help;
	const char *heading; /* of the group in --help that it begins, or NULL */
};

/* The table is in the order of --help, and ends with an entry of zeros. */
extern const struct option_spec option_specs[];

/* @id must be that of an option. */
const struct option_spec *option_with_id(int id);

/* Appends the option as it is typed, such as "-F" or "--since". */
void option_spell(const struct option_spec *spec, struct text *out);
/* Returns the name in "--name" or "--name=value", and nothing for any other word. */
struct slice option_long_name(const char *word);
void options_usage(struct text *out);

/* @commands are bits. --stop-on brings the options that narrow its spans. */
bool option_applies(const struct option_spec *spec, unsigned commands, bool has_stop_on);
bool options_have_stop_on(char **words, int count);
