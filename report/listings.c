/* The listings of a file's headers. */
#include "report/listings.h"

#include <inttypes.h>

#include "base/text/escape.h"
#include "base/text/number.h"
#include "loader/reader.h"
#include "loader/symbols/stand_in.h"

enum { ADDRESS_DIGITS = 16 };

static const char *byte_order_name(bool is_big_endian)
{
	return is_big_endian ? "big" : "little";
}

bool list_byte_order(const struct source *source, struct text *out)
{
	if (!source->reader->get_format)
		return false;
	text_printf(out, "file is %s endian and host is %s endian\n",
		    byte_order_name(source->target.swap != HOST_IS_BIG_ENDIAN), byte_order_name(HOST_IS_BIG_ENDIAN));
	return true;
}

bool list_symbols(struct source *source, struct text *out)
{
	const struct symbols *symbols = target_symbols(&source->target);
	struct symbol symbol;
	size_t start = out->len;
	bool has_stand_ins = source->reader->is_text;

	for (size_t i = 0; i < symbols_count(symbols); i++) {
		if (!symbols_get(symbols, i, &symbol))
			continue;
		/* Where a recording names its functions but has no addresses for them, we have made some up. */
		if (may_be_stand_in(symbol.address)) {
			has_stand_ins = true;
			continue;
		}
		text_hex(out, symbol.address, ADDRESS_DIGITS);
		text_char(out, ' ');
		text_add(out, symbol.name);
		text_string(out, symbol.module.len ? " " : "");
		text_add(out, symbol.module);
		text_char(out, '\n');
	}
	return out->len > start || !has_stand_ins;
}

struct printk_format {
	uint64_t address;
	struct slice text;
};

static int compare_addresses(const void *left, const void *right)
{
	const struct printk_format *a = left, *b = right;

	return COMPARE(a->address, b->address);
}

bool list_printk_formats(const struct source *source, struct text *out)
{
	VEC(struct printk_format) formats = { 0 };

	for (struct slice rest = source->printk_text; rest.len;) {
		struct printk_format format = { .text = slice_cut(&rest, '\n') };

		if (printk_strings_read_line(&format.text, &format.address))
			vec_push(formats, format);
	}
	vec_sort(formats, compare_addresses);
	vec_each(format, formats) {
		if (format->text.len >= 2 && slice_is(slice_from(format->text, format->text.len - 2), "\\n"))
			format->text.len -= 2;
		text_hex(out, format->address, ADDRESS_DIGITS);
		text_char(out, ' ');
		escape_for_display(out, format->text);
		text_char(out, '\n');
	}
	vec_free(formats);
	return source->reader->get_format;
}

/* Appends the text of each option with this id in a trace.dat, or else the line @otherwise. */
static void put_options(const struct source *source, enum dat_id id, const char *otherwise, struct text *out)
{
	struct dat_headers headers = source->reader->dat->headers(source);
	size_t start = out->len;

	for (size_t i = 0; i < headers.option_count; i++) {
		if (headers.options[i].id != id)
			continue;
		escape_lines(out, slice_until_nul(headers.options[i].payload));
		text_char(out, '\n');
	}
	if (out->len == start)
		text_printf(out, "%s\n", otherwise);
	else if (id == DAT_CPUSTAT)
		text_char(out, '\n');
}

static void put_extent(unsigned cpu, uint64_t offset, uint64_t size, struct text *out)
{
	text_printf(out, "CPU%u data recorded at offset=0x%" PRIx64 "\n    %" PRIu64 " bytes in size\n", cpu, offset,
		    size);
}

/* A version 7 file has no stream for a CPU that has no data. */
static void put_extents(const struct source *source, struct text *out)
{
	unsigned cpu = 0;

	for (uint32_t i = 0; i < source->recording->stream_count; i++) {
		const struct stream *stream = recording_stream(source->recording, i);

		if (stream->source != source || stream->buffer->name[0] || stream->buffer->is_text)
			continue;
		while (cpu < stream->cpu)
			put_extent(cpu++, 0, 0, out);
		put_extent(cpu++, stream->offset, stream->stored_size, out);
	}
	while (cpu < source->cpu_count)
		put_extent(cpu++, 0, 0, out);
}

bool list_statistics(const struct source *source, struct text *out)
{
	if (!source->reader->dat || source->folder)
		return false;
	text_printf(out,
		    "cpus=%u\n\nKernel buffer statistics:\n"
		    "  Note: \"entries\" are the entries left in the kernel ring buffer and are not\n"
		    "        recorded in the trace data. They should all be zero.\n\n",
		    source->cpu_count);
	put_options(source, DAT_CPUSTAT, " No stats in this file", out);
	put_extents(source, out);
	return true;
}

static void put_words(const char *const *words, size_t count, const char *otherwise, struct text *out)
{
	size_t start = out->len;

	for (size_t i = 0; i < count; i++) {
		if (!words[i])
			continue;
		text_string(out, out->len > start ? " " : "");
		escape_for_display(out, slice_of(words[i]));
	}
	text_printf(out, "%s\n", out->len > start ? "" : otherwise);
}

void list_uname(const struct source *source, struct text *out)
{
	static const char no_uname[] = " uname was not recorded in this file";
	static const char no_version[] = " version was not recorded in this file";
	const struct provenance *from = &source->provenance;
	const char *uname[] = { from->release ? "Linux" : NULL, from->host, from->release, from->machine };

	if (source->cpu_count)
		text_printf(out, "cpus=%u\n", source->cpu_count);
	if (source->reader->dat) {
		put_options(source, DAT_UNAME, no_uname, out);
		put_options(source, DAT_VERSION, no_version, out);
	} else {
		put_words(uname, COUNT_OF(uname), no_uname, out);
		put_words(&from->recorder_version, 1, no_version, out);
	}
}
