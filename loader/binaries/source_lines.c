#include "loader/binaries/source_lines.h"

#include <dwarf.h>
#include <inttypes.h>

#include "base/text/escape.h"
#include "base/text/short_name.h"
#include "loader/binaries/debug_info.h"
#include "loader/binaries/demangle.h"

enum { DEEPEST_SCOPE = 256 };

struct inlined_calls {
	VEC(Dwarf_Die) all; /* outermost first */
};

struct source_line {
	const char *file; /* NULL if it is not known */
	uint64_t number;
};

/* clang writes no index of addresses, so each unit may have to be asked. */
static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit)
{
	if (dwarf_addrdie(dwarf, address, unit))
		return true;
	for (Dwarf_CU *each = NULL; dwarf_get_units(dwarf, each, &each, NULL, NULL, unit, NULL) == 0;)
		if (dwarf_haspc(unit, address) > 0)
			return true;
	return false;
}

/* These have no addresses of their own, but Rust and clang put functions in them. */
static bool only_groups_names(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
	       tag == DW_TAG_module;
}

/* Goes down through the scopes that hold the address. Returns false if @parent has none. */
static bool find_inlined(Dwarf_Die *parent, uint64_t address, unsigned depth, struct inlined_calls *calls)
{
	Dwarf_Die scope;

	if (depth == DEEPEST_SCOPE || dwarf_child(parent, &scope) != 0)
		return false;
	do {
		int tag = dwarf_tag(&scope);

		if (only_groups_names(tag) && find_inlined(&scope, address, depth + 1, calls))
			return true;
		if (dwarf_haspc(&scope, address) > 0) {
			if (tag == DW_TAG_inlined_subroutine)
				vec_push(calls->all, scope);
			find_inlined(&scope, address, depth + 1, calls);
			return true;
		}
	} while (dwarf_siblingof(&scope, &scope) == 0);
	return false;
}

static struct source_line line_of_address(Dwarf_Die *unit, uint64_t address)
{
	Dwarf_Line *line = dwarf_getsrc_die(unit, address);
	int number = 0;

	dwarf_lineno(line, &number);
	return (struct source_line){ dwarf_linesrc(line, NULL, NULL), (unsigned)number };
}

static struct source_line line_of_call(Dwarf_Die *unit, Dwarf_Die *call)
{
	struct source_line line = { 0 };
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word file, number = 0;

	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) == 0 &&
	    dwarf_getsrcfiles(unit, &files, NULL) == 0)
		line.file = dwarf_filesrc(files, (size_t)file, NULL, NULL);
	dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &number);
	line.number = number;
	return line;
}

static void put_name(Dwarf_Die *call, size_t width, struct text *out)
{
	SCOPED(text) whole = { 0 };
	Dwarf_Attribute attribute;
	const char *name = dwarf_formstring(dwarf_attr_integrate(call, DW_AT_linkage_name, &attribute));

	if (!name)
		name = dwarf_diename(call);
	demangle_for_display(name ? name : "?", &whole);
	short_name(text_slice(&whole), width, "...", out);
}

/* The folders are those of the machine that built it, and would fill the line. */
static void put_line(struct source_line line, struct text *out)
{
	escape_for_display(out, slice_basename(slice_of(line.file ? line.file : "?")));
	if (line.number)
		text_printf(out, ":%" PRIu64, line.number);
}

static void print_at(Dwarf *dwarf, uint64_t address, size_t name_width, struct text *out)
{
	struct inlined_calls calls = { 0 };
	Dwarf_Die unit;

	if (!dwarf || !find_unit(dwarf, address, &unit))
		return;
	struct source_line line = line_of_address(&unit, address);

	find_inlined(&unit, address, 0, &calls);
	for (; calls.all.count; calls.all.count--) {
		put_line(line, out);
		text_string(out, " in inlined ");
		put_name(vec_last(calls.all), name_width, out);
		text_char(out, '\n');
		line = line_of_call(&unit, vec_last(calls.all));
	}
	if (line.file) {
		put_line(line, out);
		text_char(out, '\n');
	}
	vec_free(calls.all);
}

void source_lines_print(struct binary *binary, uint64_t offset, size_t name_width, struct text *out)
{
	uint64_t address;

	if (binary->is_jit || !binary_address(binary, offset, &address))
		return;
	pthread_mutex_lock(&binary->search->lock);
	print_at(debug_info_of(binary), address, name_width, out);
	pthread_mutex_unlock(&binary->search->lock);
}
