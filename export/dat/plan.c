/* What of a recording's headers goes into a trace.dat. */
#include <inttypes.h>

#include "export/dat/dat.h"
#include "loader/kernel/tracing_data.h"

enum { SMALLEST_PAGE = 4096 };

void plan_add_option(struct dat_plan *plan, unsigned id, struct slice payload)
{
	vec_push(plan->options, (struct dat_option){ .id = id, .payload = arena_slice(&plan->arena, payload) });
}

void plan_add_section(struct dat_plan *plan, unsigned id, struct slice body)
{
	vec_push(plan->sections, (struct dat_option){ .id = id, .payload = arena_slice(&plan->arena, body) });
}

static void add_text_option(struct dat_plan *plan, unsigned id, const char *format, ...) PRINTF_LIKE(3);

static void add_text_option(struct dat_plan *plan, unsigned id, const char *format, ...)
{
	SCOPED(text) text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&text, format, arguments);
	va_end(arguments);
	text_char(&text, '\0');
	plan_add_option(plan, id, text_slice(&text));
}

/* Says whether an option of the input is copied as it is. Those that container.c writes anew are not. */
static bool is_carried_over(const struct dat_option *option, const struct open_options *opened, bool is_cut)
{
	switch (option->id) {
	case DAT_DATE:
		return !opened->raw_times && !opened->ignore_date;
	case DAT_OFFSET:
	case DAT_TIME_SHIFT:
	case DAT_TSC2NSEC:
		return !opened->raw_times;
	case DAT_CPUSTAT:
	case DAT_TRNAV_CUT:
		return !is_cut;
	/* One recorder used this number for a text of its own. */
	case DAT_CPUCOUNT:
		return option->payload.len != sizeof(uint32_t);
	case DAT_TRNAV_DAMAGE:
	case DAT_TRNAV_NOTES:
	case DAT_BUFFER:
	case DAT_HEADER_INFO ... DAT_BTF:
	case DAT_MODULES:
		return false;
	default:
		return true;
	}
}

static void add_section(struct dat_plan *plan, struct export *export, enum dat_id id)
{
	const struct dat_ops *dat = plan->source->reader->dat;
	SCOPED(text) body = { 0 };

	if (!dat->has_section(plan->source, id))
		return;
	if (!dat->load_section(plan->source, id, &body, &(struct error){ 0 }))
		omit(&export->omissions, OMITTED_DAMAGED_TEXT);
	else
		plan_add_section(plan, id, text_slice(&body));
}

/* A whole copy keeps the recorder's name for a clock, even a wrong one, along with the statistics that correct it. */
static const char *clock_label(const struct buffer *buffer, bool is_cut)
{
	const struct dat_ops *dat = buffer->source->reader->dat;

	return dat ? dat->clock_name(buffer, is_cut) : buffer->clock;
}

static void add_from_dat(struct dat_plan *plan, struct export *export, bool is_cut)
{
	const struct source *source = plan->source;

	plan->input = source->reader->dat->headers(source);
	plan->page_size = plan->input.page_size;
	plan->recorder_long_size = plan->input.recorder_long_size;
	for (size_t i = 0; i < plan->input.option_count; i++) {
		const struct dat_option *option = &plan->input.options[i];

		/* Version 6 may leave it empty, but in version 7 it alone tells trace-cmd the clock. */
		if (option->id == DAT_TRACECLOCK && !option->payload.len)
			add_text_option(plan, DAT_TRACECLOCK, "[%s]",
					clock_label(source->recording->buffers.at[0], false));
		else if (is_carried_over(option, &source->options, is_cut))
			vec_push(plan->options, *option);
	}
	if (source->options.time_offset && !source->options.raw_times)
		add_text_option(plan, DAT_OFFSET, "%" PRId64, source->options.time_offset);
	export->omissions.counts[OMITTED_UNKNOWN_SECTION] += plan->input.unknown_sections;
	/* A cut gets its part of the BTF once its events are known. */
	if (!is_cut)
		add_section(plan, export, DAT_BTF);
	add_section(plan, export, DAT_MODULES);
}

/* Another format, such as perf.data, has the kernel's tracing data but no options, so those are made here. */
static void add_from_tracing_data(struct dat_plan *plan)
{
	const struct source *source = plan->source;
	const struct provenance *origin = &source->provenance;

	plan->page_size = CLAMP(source->page_layout->page_size, SMALLEST_PAGE, DAT_LARGEST_PAGE);
	plan->recorder_long_size = (uint8_t)source->target.long_size;
	add_text_option(plan, DAT_TRACECLOCK, "[%s]", source->recording->buffers.at[0]->clock);
	if (origin->host && origin->release && origin->machine)
		add_text_option(plan, DAT_UNAME, "Linux %s %s %s", origin->host, origin->release, origin->machine);
}

void plan_put_saved_name(struct text *lines, int32_t task, const struct task_name *name)
{
	text_printf(lines, "%d ", task);
	/* A newline would begin the line of another task. */
	for (const char *c = name->text; *c; c++)
		text_char(lines, (char)(*c == '\n' ? '?' : *c));
	text_char(lines, '\n');
}

/* A source that has grown learnt its names bit by bit, so no one text has them all. */
static struct slice list_saved_names(struct dat_plan *plan)
{
	const struct source *source = plan->source;
	const struct idmap *tasks = &source->saved_tasks;
	SCOPED(text) lines = { 0 };

	for (const struct idmap_slot *slot = tasks->slots; slot && slot <= tasks->slots + tasks->mask; slot++)
		if (slot->generation == tasks->generation)
			plan_put_saved_name(&lines, (int32_t)slot->key, &source->saved_names.at[slot->id]);
	return arena_slice(&plan->arena, text_slice(&lines));
}

struct dat_plan dat_plan_for(struct export *export, bool is_cut)
{
	const struct recording *recording = export->trace->recording;
	const struct source *source = recording->sources.at[0];
	struct stored_format format;
	struct dat_plan plan = { .source = source,
				 .cpu_count = source->cpu_count,
				 .printk = source->printk_text,
				 .saved_names = source->saved_names_text };

	if (source->growth.ops)
		plan.saved_names = list_saved_names(&plan);
	for (size_t i = 0; source->reader->get_format(source, i, &format); i++)
		vec_push(plan.formats, format);
	if (source->reader->dat)
		add_from_dat(&plan, export, is_cut);
	else
		add_from_tracing_data(&plan);
	vec_each(buffer, recording->buffers)
		vec_push(plan.buffers, (struct buffer_plan){ .buffer = *buffer,
							     .clock = clock_label(*buffer, is_cut),
							     .page_size = (*buffer)->page_size ? (*buffer)->page_size
											       : plan.page_size });
	return plan;
}

void dat_plan_free(struct dat_plan *plan)
{
	vec_each(buffer, plan->buffers)
		vec_free(buffer->cpus);
	vec_free(plan->buffers);
	vec_free(plan->formats);
	vec_free(plan->options);
	vec_free(plan->sections);
	arena_free(&plan->arena);
}

void plan_add_all_symbols(struct dat_plan *plan, struct export *export, struct text *storage)
{
	if (plan->source->target.load_symbols &&
	    !recording_load_text(export->trace->recording, plan->input.kallsyms_text, storage, &(struct error){ 0 })) {
		omit(&export->omissions, OMITTED_DAMAGED_TEXT);
		storage->len = 0;
	}
	plan->kallsyms = text_slice(storage);
}

/* The option is kept because it also names the host. It gets one CPU with one sample, of no offset and a scale of 1. */
static void put_neutral_shift(struct slice old, bool swap, struct text *out)
{
	text_add(out, (struct slice){ old.at, MIN(old.len, sizeof(uint64_t)) });
	text_binary(out, 0, 4, swap);
	text_binary(out, 1, 4, swap);
	text_binary(out, 1, 4, swap);
	text_repeat(out, 0, 2 * sizeof(uint64_t));
	text_binary(out, 1, 8, swap);
}

/* The option is kept because it also says that the times are nanoseconds. It gets a multiplier of 1. */
static void put_neutral_scale(bool swap, struct text *out)
{
	text_binary(out, 1, 4, swap);
	text_repeat(out, 0, sizeof(uint32_t) + sizeof(uint64_t));
}

uint64_t plan_take_corrected_times(struct dat_plan *plan)
{
	bool swap = plan->source->target.swap;

	vec_each(option, plan->options) {
		SCOPED(text) neutral = { 0 };

		if (option->id == DAT_TIME_SHIFT && plan->input.has_guest_shift)
			put_neutral_shift(option->payload, swap, &neutral);
		else if (option->id == DAT_TSC2NSEC && plan->input.has_scale)
			put_neutral_scale(swap, &neutral);
		if (neutral.len)
			option->payload = arena_slice(&plan->arena, text_slice(&neutral));
	}
	return plan->input.time_offset;
}
