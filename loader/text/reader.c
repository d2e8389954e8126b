#include "loader/text/reader.h"

#include <unistd.h>

#include "loader/text/line.h"
#include "loader/text/text_trace.h"

enum { SLOW_TO_OPEN = 16 << 20, PREVIEW_SIZE = 512 << 10 };

/* A text is recognised by a tracer's heading, or by any line that is an event. */
static bool recognise(struct slice head)
{
	char line_end = line_end_of(head);
	struct text_line line;

	while (head.len) {
		struct slice text = line_trimmed(slice_cut(&head, line_end));

		line_parse(text, &line);
		if (line.kind == LINE_EVENT || line.kind == LINE_GRAPH || slice_eat(&text, "# tracer: ") ||
		    slice_eat(&text, "cpus="))
			return true;
	}
	return false;
}

/* Gives the watcher a recording of the file's first lines, which shares nothing with the whole one. */
static void offer_preview(const struct source *source)
{
	const struct open_watcher *watcher = &source->options.watcher;
	SCOPED(text) head = { 0 };
	struct error ignored = { 0 };

	if (!file_append(&source->file, 0, MAX(PREVIEW_SIZE, source->head.len), &head, &ignored))
		return;
	struct recording *beginning = recording_new();
	struct source *part = recording_add_source(beginning, source->path);
	const char *end = memrchr(head.at, line_end_of(text_slice(&head)), head.len);

	part->options = source->options;
	part->options.watcher = (struct open_watcher){ 0 };
	part->file = (struct file){ .fd = dup(source->file.fd), .size = end ? (uint64_t)(end + 1 - head.at) : 0 };
	part->reader = &text_reader;
	if (!text_reader.open(part, &ignored))
		return recording_close(beginning);
	/* Only the row that names the format is kept, as the preview's size and counts are not those of the file. */
	part->header.rows.count = 1;
	recording_seal(beginning);
	watcher->preview(watcher->context, beginning);
}

static bool open_text(struct source *source, struct error *err)
{
	if (source->options.watcher.preview && source->file.size > SLOW_TO_OPEN)
		offer_preview(source);
	source->reader_state = text_trace_of_file(source);
	source->description = "text";
	property_list_add(&source->header, 0, "Format", "ftrace text");
	source_describe_size(source);
	return text_trace_open(source->reader_state, err);
}

static bool load_text(struct source *source, uint32_t number, struct text *out, struct error *err)
{
	return text_trace_list(source->reader_state, number, out, err);
}

static void close_text(struct source *source)
{
	text_trace_free(source->reader_state);
}

const struct reader_ops text_reader = {
	.name = "text",
	.is_text = true,
	.recognise = recognise,
	.open = open_text,
	.decode = text_trace_decode,
	.load_text = load_text,
	.close = close_text,
};
