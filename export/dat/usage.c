#include "export/dat/usage.h"

#include "export/dat/dat.h"
#include "loader/btf/calls.h"
#include "loader/kernel/tracefs_format.h"
#include "loader/print/build.h"
#include "loader/print/program.h"

enum { WORDS_REMEMBERED = 16384, COMMON_FIELDS_SIZE = 8, ALIGNMENT = 4 };

struct usage usage_for(struct source *source)
{
	const struct symbols *symbols = target_symbols(&source->target);

	return (struct usage){
		.source = source,
		.symbols = symbols,
		.strides = NEW_ARRAY(uint8_t, source->recording->catalog.types.count),
		.is_symbol_used = NEW_ARRAY(bool, symbols_count(symbols) + 1),
		.is_string_used = NEW_ARRAY(bool, source->target.strings.all.count + 1),
		.words_seen = NEW_ARRAY(uint64_t, WORDS_REMEMBERED),
		.printer = printer_for(&source->recording->catalog, PRINT_ONE_LINE),
	};
}

void usage_free(struct usage *usage)
{
	free(usage->strides);
	free(usage->is_symbol_used);
	free(usage->is_string_used);
	free(usage->words_seen);
	printer_free(&usage->printer);
	btf_subset_free(&usage->btf);
	idmap_free(&usage->task_numbers);
	vec_free(usage->tasks);
}

static void add_address(struct usage *usage, uint64_t address)
{
	uint64_t *seen = &usage->words_seen[idmap_hash(address) % WORDS_REMEMBERED];

	if (*seen == address)
		return;
	uint32_t string = idmap_find(&usage->source->target.strings.addresses, address);

	*seen = address;
	symbols_mark(usage->symbols, address, usage->is_symbol_used);
	if (string != IDMAP_ABSENT)
		usage->is_string_used[string] = true;
}

/* The arguments of a probe are packed with no padding. */
static bool has_unaligned_words(const struct event_type *type)
{
	for (const struct field *field = type->fields; field < type->fields + type->field_count; field++)
		if (field->element_size == type->target->long_size &&
		    (field->offset % ALIGNMENT || field->place != PLACE_FIXED))
			return true;
	return false;
}

static void add_call(struct usage *usage, const struct buffer *buffer, uint16_t type, struct slice payload)
{
	usage->printer.relocation = buffer->relocation;
	struct call call = call_of_event(&usage->printer, recording_type(usage->source->recording, type), payload);

	if (call.prototype)
		btf_subset_add_function(&usage->btf, call.prototype);
}

/* Any word may be an address: the plugins of other tools look up fields that the print format shows as numbers. */
void usage_add_event(struct usage *usage, const struct buffer *buffer, uint16_t type, struct slice payload)
{
	const struct target *target = &usage->source->target;

	if (UNLIKELY(!usage->strides[type]))
		usage->strides[type] =
			has_unaligned_words(recording_type(usage->source->recording, type)) ? 1 : ALIGNMENT;
	for (size_t at = COMMON_FIELDS_SIZE; at + target->long_size <= payload.len; at += usage->strides[type])
		add_address(usage, relocation_apply(buffer->relocation,
						    load_unsigned(payload.at + at, target->long_size, target->swap)));
	if (target->load_btf)
		add_call(usage, buffer, type, payload);
}

void usage_add_task(struct usage *usage, int32_t task, const struct task_name *name)
{
	if (task <= 0 || !name->text[0])
		return;
	uint32_t number = idmap_add(&usage->task_numbers, (uint64_t)task);

	if (number == usage->tasks.count)
		vec_push(usage->tasks, (struct used_task){ .id = task, .name = *name });
	else if (!task_name_equal(&usage->tasks.at[number].name, name))
		usage->tasks.at[number].is_renamed = true;
}

static void narrow_formats(const struct usage *usage, struct dat_plan *plan)
{
	SCOPED(idmap) ids = { 0 };
	bool has_calls = false;
	size_t kept = 0;

	vec_each(type, usage->source->recording->catalog.types) {
		if (usage->strides[(*type)->number]) {
			idmap_add(&ids, (*type)->id);
			has_calls |= strcmp((*type)->name, "funcgraph_entry") == 0;
		}
	}
	vec_each(format, plan->formats) {
		struct slice line = tracefs_format_line(format->text, "ID:");
		/* trace-cmd cannot show the entry of a function without the format of its exit. */
		bool is_needed = has_calls && slice_is(tracefs_format_line(format->text, "name:"), "funcgraph_exit");
		uint64_t id;

		if (is_needed || (slice_eat_number(&line, 10, &id) && idmap_find(&ids, id) != IDMAP_ABSENT))
			plan->formats.at[kept++] = *format;
	}
	plan->formats.count = kept;
}

static void narrow_strings(const struct usage *usage, struct dat_plan *plan)
{
	SCOPED(text) kept = { 0 };

	for (struct slice rest = plan->printk; rest.len;) {
		struct slice line = slice_cut(&rest, '\n'), digits = line;
		uint64_t address = 0;

		slice_eat_number(&digits, 0, &address);
		uint32_t number = idmap_find(&usage->source->target.strings.addresses, address);

		if (number != IDMAP_ABSENT && usage->is_string_used[number]) {
			text_add(&kept, line);
			text_char(&kept, '\n');
		}
	}
	plan->printk = arena_slice(&plan->arena, text_slice(&kept));
}

static void keep_symbol_named(struct usage *usage, const char *name)
{
	uint64_t address;

	if (symbols_address_of(usage->symbols, slice_of(name), &address))
		symbols_mark_aliases(usage->symbols, address, usage->is_symbol_used);
}

static bool formats_mention(const struct dat_plan *plan, const char *word)
{
	vec_each(format, plan->formats)
		if (slice_contains(format->text, word))
			return true;
	return false;
}

static void narrow_symbols(struct usage *usage, struct dat_plan *plan)
{
	static const char *const variables[] = { "jiffies", "vmemmap_base" };
	SCOPED(text) kallsyms = { 0 };

	/* A reader needs _text to tell how far the kernel has moved since a buffer of an earlier boot. */
	vec_each(buffer, plan->buffers)
		if (buffer->buffer->relocation)
			keep_symbol_named(usage, "_text");
	/* Some events record a distance from _stext. No word of theirs is an address, so all symbols are kept. */
	if (formats_mention(plan, "_stext"))
		memset(usage->is_symbol_used, true, symbols_count(usage->symbols));
	/* trace-cmd looks up the variables that a print format names. */
	for (size_t i = 0; i < COUNT_OF(variables); i++)
		if (formats_mention(plan, variables[i]))
			keep_symbol_named(usage, variables[i]);
	symbols_write_marked(usage->symbols, usage->is_symbol_used, 2 * usage->source->target.long_size, &kallsyms);
	plan->kallsyms = arena_slice(&plan->arena, text_slice(&kallsyms));
}

void usage_narrow_plan(struct usage *usage, struct dat_plan *plan)
{
	narrow_formats(usage, plan);
	narrow_strings(usage, plan);
	narrow_symbols(usage, plan);
}

void usage_save_names(const struct usage *usage, struct dat_plan *plan)
{
	SCOPED(text) lines = { 0 };

	vec_each(task, usage->tasks)
		plan_put_saved_name(&lines, task->id, &task->name);
	plan->saved_names = arena_slice(&plan->arena, text_slice(&lines));
}

bool usage_save_btf(struct usage *usage, struct dat_plan *plan)
{
	struct catalog *catalog = &usage->source->recording->catalog;
	SCOPED(text) bytes = { 0 };

	if (!usage->source->target.load_btf)
		return true;
	vec_each(type, catalog->types) {
		if (!usage->strides[(*type)->number])
			continue;
		for (const struct free_name *each = program_of_type(catalog, *type)->free_names; each;
		     each = each->next)
			btf_subset_add_constant(&usage->btf, each->name);
	}
	if (!btf_subset_write(&usage->btf, &usage->source->target, &bytes))
		return false;
	if (bytes.len)
		plan_add_section(plan, DAT_BTF, text_slice(&bytes));
	return true;
}
