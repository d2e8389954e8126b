#include "loader/tracefs/facts.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/text/number.h"
#include "loader/kernel/tracefs_format.h"
#include "loader/kernel/tracing_data.h"
#include "loader/tracecmd/options.h"
#include "loader/tracecmd/sections.h"

#define KALLSYMS "/proc/kallsyms"

/* The kallsyms are the first of the reader's texts. A watched file may take a part in REST_PER_LOOK of the time. */
enum { KALLSYMS_TEXT = 0, KALLSYMS_HEAD_SIZE = 4096, REST_PER_LOOK = 200, SMALLEST_PAGE = 256 };

static bool keep_file(struct tracefs *tracefs, const char *name, struct slice *kept, struct error *err)
{
	SCOPED(text) text = { 0 };

	if (!folder_read(tracefs->folder.own, name, &text) && !folder_read(tracefs->folder.top, name, &text))
		return folder_fail(name, err);
	*kept = dat_keep(&tracefs->dat, text_slice(&text));
	return true;
}

/* Returns @otherwise if the file is missing or holds no number. */
static uint64_t read_number(const struct tracefs *tracefs, const char *name, uint64_t otherwise)
{
	SCOPED(text) text = { 0 };
	uint64_t number;

	folder_read(tracefs->folder.own, name, &text);
	struct slice digits = text_slice(&text);

	return slice_eat_number(&digits, 10, &number) ? number : otherwise;
}

static bool read_page_layout(struct tracefs *tracefs, struct error *err)
{
	struct dat *dat = &tracefs->dat;
	struct page_layout layout;

	if (!keep_file(tracefs, "events/header_page", &layout.page_text, err) ||
	    !keep_file(tracefs, "events/header_event", &layout.event_text, err) ||
	    !tracing_parse_page_layout(dat->source, &layout, NO_OFFSET, err))
		return false;
	uint64_t kilobytes = read_number(tracefs, "buffer_subbuf_size_kb", 0);
	uint64_t size = kilobytes ? MIN(kilobytes, UINT32_MAX) << 10 : layout.page_size;

	if (size < layout.header_size + SMALLEST_PAGE || size > DAT_LARGEST_PAGE)
		return error_set(err, NO_OFFSET, "its pages cannot have %" PRIu64 " bytes", size);
	dat->page_size = (uint32_t)size;
	dat->recorder_long_size = (uint8_t)dat->source->target.long_size;
	property_list_add(&dat->source->header, 0, "Page size", "%" PRIu32 " bytes", dat->page_size);
	dat_take_page_layout(dat);
	return true;
}

static void put_option(struct text *options, enum dat_id id, struct slice text)
{
	text_binary(options, id, 2, false);
	text_binary(options, text.len + 1, 4, false);
	text_add(options, text);
	text_char(options, '\0');
}

/* The clock and the kernel's release become the options that trace-cmd would record, so an export has them too. */
static bool read_options(struct tracefs *tracefs, struct error *err)
{
	SCOPED(text) options = { 0 };
	SCOPED(text) system = { 0 };
	struct slice clocks = { 0 };
	struct utsname names;

	if (!keep_file(tracefs, "trace_clock", &clocks, err))
		return false;
	put_option(&options, DAT_TRACECLOCK, clocks);
	if (uname(&names) == 0) {
		text_printf(&system, "%s %s %s %s", names.sysname, names.nodename, names.release, names.machine);
		put_option(&options, DAT_UNAME, text_slice(&system));
	}
	text_binary(&options, DAT_DONE, 2, false);
	struct cursor cursor = cursor_over(text_slice(&options), 0, false, err);

	return dat_read_inline_options(&tracefs->dat, &cursor);
}

static void add_buffer(struct tracefs *tracefs)
{
	struct dat *dat = &tracefs->dat;
	struct dat_buffer declared = { .name = slice_of(""), .clock = dat->clock };

	tracefs->buffer = source_add_buffer(dat->source, declared.name);
	tracefs->buffer->page_size = dat->page_size;
	dat_choose_clock(dat, &declared, tracefs->buffer);
	dat->corrections.offset = (uint64_t)dat->source->added_time;
}

bool facts_load_text(struct source *source, uint32_t number, struct text *out, struct error *err)
{
	if (number != KALLSYMS_TEXT)
		return dat_load_text(source, number, out, err);
	if (!source->options.kallsyms_path)
		return folder_read(AT_FDCWD, KALLSYMS, out) || folder_fail(KALLSYMS, err);
	text_add(out, source->options.kallsyms);
	return true;
}

static struct symbols *load_symbols(void *source)
{
	struct text kallsyms = { 0 };

	if (!facts_load_text(source, KALLSYMS_TEXT, &kallsyms, &(struct error){ 0 }))
		kallsyms.len = 0;
	return symbols_parse(kallsyms);
}

/* The kernel shows every address as zero to a reader who may not know them. A few at the start are really zero. */
static bool kernel_shows_addresses(void)
{
	struct error fault = { 0 };
	SCOPED(text) head = { 0 };
	struct file file;
	uint64_t address = 0;

	if (!file_open(&file, KALLSYMS, &fault))
		return false;
	file_append(&file, 0, KALLSYMS_HEAD_SIZE, &head, &fault);
	file_close(&file);
	for (struct slice rest = text_slice(&head); rest.len && !address; slice_cut(&rest, '\n'))
		slice_eat_number(&rest, 16, &address);
	return address;
}

static void offer_symbols(struct dat *dat)
{
	struct source *source = dat->source;
	const char *path = source->options.kallsyms_path;

	if (!path && !kernel_shows_addresses()) {
		property_list_add(&source->header, 0, "Symbols", "none");
		source_add_note(source, KALLSYMS " hides the kernel's addresses, so they have no names; run as root, "
						 "lower kernel.kptr_restrict, or give --kallsyms");
		return;
	}
	source->target.load_symbols = load_symbols;
	source->target.symbols_context = source;
	property_list_link(property_list_add(&source->header, 0, "Symbols", "%s", path ? path : KALLSYMS), LINK_TEXT,
			   dat->kallsyms_text);
}

/* Returns true if the file has changed. */
static bool look_at(const struct tracefs *tracefs, const char *name, struct watched_file *file, bool is_urgent)
{
	SCOPED(text) text = { 0 };
	int64_t began = clock_now();

	if (began < file->next_look && !is_urgent)
		return false;
	bool has_changed = folder_read(tracefs->folder.top, name, &text) &&
			   !slice_equal(text_slice(&text), text_slice(&file->text));

	file->next_look = began + MIN((clock_now() - began) * REST_PER_LOOK, SECOND);
	if (has_changed) {
		file->text.len = 0;
		text_add(&file->text, text_slice(&text));
	}
	return has_changed;
}

static void stage_if_new(struct source *source, int32_t task, struct task_name name)
{
	const struct task_name *known = source_saved_name(source, task);

	if (!known || !task_name_equal(known, &name))
		source_stage_saved_name(source, task, name);
}

bool facts_look(struct tracefs *tracefs, bool is_last)
{
	/* The kernel remembers only the latest few tasks, so the names are collected as they pass. */
	if (look_at(tracefs, "saved_cmdlines", &tracefs->saved_names, is_last))
		source_read_saved_names(tracefs->dat.source, text_slice(&tracefs->saved_names.text), stage_if_new);
	return look_at(tracefs, "printk_formats", &tracefs->printk_formats, is_last);
}

void facts_declare(struct tracefs *tracefs)
{
	struct source *source = tracefs->dat.source;

	if (slice_equal(source->printk_text, text_slice(&tracefs->printk_formats.text)))
		return;
	source->printk_text = dat_keep(&tracefs->dat, text_slice(&tracefs->printk_formats.text));
	printk_strings_parse(&source->target.strings, source->printk_text, &source->recording->catalog.arena);
}

/* With the option "overwrite" off, a full buffer drops new events. Only the statistics tell of that. */
static uint64_t count_dropped(const struct tracefs *tracefs)
{
	SCOPED(subfolders) cpus = folder_list(tracefs->folder.own, "per_cpu");
	SCOPED(text) path = { 0 };
	SCOPED(text) statistics = { 0 };
	uint64_t sum = 0, count;

	for (size_t i = 0; i < cpus.count; i++) {
		path.len = statistics.len = 0;
		text_printf(&path, "per_cpu/%s/stats", cpus.at[i]->d_name);
		folder_read(tracefs->folder.own, text_terminated(&path), &statistics);
		struct slice digits = tracefs_format_line(text_slice(&statistics), "dropped events:");

		if (slice_eat_number(&digits, 10, &count))
			sum += count;
	}
	return sum;
}

void facts_conclude(struct tracefs *tracefs)
{
	uint64_t dropped = count_dropped(tracefs);

	if (dropped)
		source_add_note(tracefs->dat.source,
				"the kernel has dropped %s event%s at unknown places, as its buffers were full and "
				"the option \"overwrite\" is off",
				grouped(dropped).text, plural(dropped));
}

/* An empty screen would otherwise leave the user guessing. */
static void note_if_idle(const struct tracefs *tracefs)
{
	SCOPED(text) enabled = { 0 };
	SCOPED(text) tracer = { 0 };

	folder_read(tracefs->folder.own, "current_tracer", &tracer);
	if (!read_number(tracefs, "tracing_on", 1))
		source_add_note(tracefs->dat.source, "tracing was off at the start; `trace-cmd restart` turns it on");
	else if (folder_read(tracefs->folder.own, "set_event", &enabled) && !enabled.len &&
		 slice_is(slice_trim(text_slice(&tracer)), "nop"))
		source_add_note(tracefs->dat.source,
				"no event was enabled at the start; `trace-cmd start -e sched` enables some");
}

bool facts_open(struct tracefs *tracefs, struct error *err)
{
	struct dat *dat = &tracefs->dat;

	dat->kallsyms_text = dat_add_text(dat, (struct dat_text){ 0 });
	if (!read_page_layout(tracefs, err) || !read_options(tracefs, err))
		return false;
	add_buffer(tracefs);
	offer_symbols(dat);
	facts_look(tracefs, true);
	facts_declare(tracefs);
	note_if_idle(tracefs);
	return true;
}
