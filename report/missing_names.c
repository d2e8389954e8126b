#include "report/missing_names.h"

#include "base/containers/string_table.h"
#include "base/text/escape.h"
#include "loader/symbols/frames.h"
#include "loader/symbols/mappings.h"

enum { MOST_FILES_LISTED = 3 };

static const struct {
	const char *state, *cure;
} reasons[NAMELESS_COUNT] = {
	[NAMELESS_ABSENT] = { "not found", "--symfs DIR names a copy of the recorded machine's files" },
	[NAMELESS_REBUILT] = { "rebuilt since", "--symfs DIR names a folder with the recorded build" },
	[NAMELESS_UNPROVEN] = { "perhaps changed since, as no build id was recorded", "--symfs / takes it on trust" },
	[NAMELESS_DAMAGED] = { "damaged", "--symfs DIR names a folder with a sound copy" },
	[NAMELESS_STRIPPED] = { "stripped", "a debug package, or a debug file in the same folder, has the names" },
	[NAMELESS_NO_MAP] = { "not found", "have the JIT compiler write it, as with node --perf-basic-prof" },
	[NAMELESS_FOREIGN_MAP] = { "another user's, or from another run", "--symfs / takes it on trust" },
};

struct nameless_files {
	struct string_table paths[NAMELESS_COUNT];
};

static void put_reason(enum namelessness reason, struct text *out)
{
	text_printf(out, ": %s; %s", reasons[reason].state, reasons[reason].cure);
}

/* The kernel's vdso has no debug file that a user could find. */
static bool has_cure(const struct binary *binary)
{
	return reasons[binary->namelessness].cure && binary->path[0] == '/';
}

bool missing_names_explain(const struct binary *binary, struct text *out)
{
	if (!has_cure(binary))
		return false;
	escape_for_display(out, slice_of(binary->path));
	put_reason(binary->namelessness, out);
	return true;
}

struct object_search {
	struct slice name;
	struct text *out;
	bool is_found;
};

static void explain_if_wanted(void *context, const struct binary *binary)
{
	struct object_search *search = context;

	if (!search->is_found && (search->name.len ? slice_equal(binary->name, search->name) : binary->is_jit))
		search->is_found = missing_names_explain(binary, search->out);
}

void missing_names_of_function(struct trace *trace, const struct function *function, struct text *out)
{
	struct object_search search = { .name = function->object, .out = out };
	struct slice rest = function->name;

	if (slice_is(rest, TRUNCATED_FRAME))
		text_string(out, "These stacks' outer callers are not known: a file is missing, or too little of the "
				 "stack was recorded.");
	if (slice_eat(&rest, "[kernel]+0x")) {
		text_string(out, "The kernel's names are missing; --kallsyms FILE names a copy of its /proc/kallsyms.");
		return;
	}
	/* A frame with no name is shown as "libc.so.6+0x10", or in compiled code as a bare address. */
	rest = slice_from(rest, function->object.len);
	if (!slice_eat(&rest, function->object.len ? "+0x" : "0x"))
		return;
	vec_each(source, trace->recording->sources)
		if ((*source)->target.mappings)
			mappings_visit_nameless((*source)->target.mappings, explain_if_wanted, &search);
}

static void add_file(void *context, const struct binary *binary)
{
	struct nameless_files *files = context;

	if (has_cure(binary))
		string_table_add(&files->paths[binary->namelessness], slice_of(binary->path));
}

static void put_paths(const struct string_table *paths, struct text *out)
{
	for (size_t i = 0; i < MIN(paths->all.count, MOST_FILES_LISTED); i++) {
		text_string(out, i ? ", " : "");
		escape_for_display(out, paths->all.at[i]);
	}
	if (paths->all.count > MOST_FILES_LISTED)
		text_printf(out, " and %zu more", paths->all.count - MOST_FILES_LISTED);
}

void missing_names_visit(struct trace *trace, void (*visit)(void *context, const char *sentence), void *context)
{
	struct nameless_files files = { 0 };
	SCOPED(text) sentence = { 0 };

	vec_each(source, trace->recording->sources)
		if ((*source)->target.mappings)
			mappings_visit_nameless((*source)->target.mappings, add_file, &files);
	for (enum namelessness reason = 0; reason < NAMELESS_COUNT; reason++) {
		if (files.paths[reason].all.count) {
			sentence.len = 0;
			text_string(&sentence, "names are missing for ");
			put_paths(&files.paths[reason], &sentence);
			put_reason(reason, &sentence);
			visit(context, text_terminated(&sentence));
		}
		string_table_free(&files.paths[reason]);
	}
}
