#include "loader/text/reader.h"

#include "base/number.h"
#include "loader/text/line.h"
#include "loader/text/transcript.h"

/* By a tracer's heading, or by any event. */
static bool recognise(struct span head)
{
	char line_end = line_end_of(head);
	struct line line;

	while (head.len) {
		struct span text = line_trimmed(span_cut(&head, line_end));

		line_parse(text, &line);
		if (line.kind == LINE_EVENT || line.kind == LINE_GRAPH || span_eat(&text, "# tracer: ") ||
		    span_eat(&text, "cpus="))
			return true;
	}
	return false;
}

static bool open_text(struct source *source, struct error *err)
{
	source->reader_state = transcript_of_file(source);
	source->description = "text";
	sheet_add(&source->header, 0, "Format", "ftrace text");
	sheet_add(&source->header, 0, "File size", "%s (%s bytes)", byte_size(source->file.size).text,
		  grouped(source->file.size).text);
	return transcript_open(source->reader_state, err);
}

static bool load_text(struct source *source, uint32_t number, struct text *out, struct error *err)
{
	return transcript_list(source->reader_state, number, out, err);
}

static void close_text(struct source *source)
{
	transcript_free(source->reader_state);
}

const struct reader_ops text_reader = {
	.recognise = recognise,
	.open = open_text,
	.decode = transcript_decode,
	.load_text = load_text,
	.close = close_text,
};
