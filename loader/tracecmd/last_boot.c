/* The LAST_BOOT_INFO option tells where the kernel and its modules lay when a persistent buffer was written. */
#include "loader/tracecmd/dat.h"

#include "base/containers/string_table.h"
#include "loader/tracecmd/sections.h"

struct loaded_module {
	uint64_t base, size;
};

/* These are the modules of the boot that saved the file. */
struct loaded_modules {
	struct string_table names;
	VEC(struct loaded_module) all; /* by the number of the name */
};

static void loaded_modules_free(struct loaded_modules *modules)
{
	string_table_free(&modules->names);
	vec_free(modules->all);
}

/*
 * The section is a copy of /proc/modules: "ext4 1163264 1 - Live 0xffffffffc0618000". Without it, no module has a known
 * address.
 */
static void read_loaded_modules(const struct dat *dat, struct loaded_modules *modules)
{
	SCOPED(text) text = { 0 };
	struct error fault = { 0 };

	if (dat->section_offsets[DAT_MODULES])
		dat_section_open(dat, dat->section_offsets[DAT_MODULES], DAT_MODULES, &text, &fault);
	for (struct slice rest = text_slice(&text); rest.len && !fault.is_set;) {
		struct slice line = slice_cut(&rest, '\n');
		struct slice name = slice_cut(&line, ' '), size = slice_cut(&line, ' ');
		struct loaded_module module;

		while (line.len && !slice_eat(&line, "0x"))
			slice_cut(&line, ' ');
		if (slice_eat_number(&size, 10, &module.size) && slice_eat_number(&line, 16, &module.base) &&
		    string_table_add(&modules->names, name) == modules->all.count)
			vec_push(modules->all, module);
	}
}

static struct moved_code moved_module(struct dat *dat, const struct loaded_modules *modules, struct slice name,
				      uint64_t old_base)
{
	uint32_t number = string_table_find(&modules->names, name);
	SCOPED(text) label = { 0 };

	if (number >= modules->all.count)
		return (struct moved_code){ .old_base = old_base };
	text_printf(&label, "[%.*s]", SLICE_ARGS(name));
	return (struct moved_code){ .module = dat_keep(dat, text_slice(&label)),
				    .old_base = old_base,
				    .new_base = modules->all.at[number].base,
				    .size = modules->all.at[number].size };
}

static struct moved_code moved_kernel(struct dat *dat, uint64_t old_base)
{
	struct moved_code kernel = { .old_base = old_base, .size = UINT64_MAX };

	/* A cut that trnav 1.0.0 wrote has this symbol only if the kernel has moved. */
	if (!symbols_address_of(target_symbols(&dat->source->target), slice_of("_text"), &kernel.new_base))
		kernel.new_base = dat->is_cut ? old_base : 0;
	return kernel;
}

static int compare_old_bases(const void *left, const void *right)
{
	const struct moved_code *a = left, *b = right;

	return COMPARE(a->old_base, b->old_base);
}

const struct relocation *last_boot_relocation(struct dat *dat, struct slice bases)
{
	struct arena *arena = &dat->source->recording->catalog.arena;
	SCOPED(loaded_modules) modules = { 0 };
	VEC(struct moved_code) parts = { 0 };
	struct relocation *relocation = NULL;
	bool has_kernel = false;

	read_loaded_modules(dat, &modules);
	while (bases.len) {
		struct slice line = slice_trim(slice_cut(&bases, '\n'));
		uint64_t base;

		/* On a first boot the kernel's base is 0. */
		if (!slice_eat_number(&line, 16, &base) || !base)
			continue;
		struct slice name = slice_trim(line);

		if (!slice_is(name, "[kernel]")) {
			vec_push(parts, moved_module(dat, &modules, name, base));
		} else if (!has_kernel) {
			vec_push(parts, moved_kernel(dat, base));
			has_kernel = true;
		}
	}
	if (has_kernel) {
		qsort(parts.at, parts.count, sizeof(*parts.at), compare_old_bases);
		relocation = ARENA_NEW(arena, struct relocation);
		relocation->at = arena_copy(arena, parts.at, parts.count * sizeof(*parts.at));
		relocation->count = parts.count;
	}
	vec_free(parts);
	return relocation;
}
