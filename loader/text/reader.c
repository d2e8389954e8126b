#include "loader/text/reader.h"

#include "loader/cut_comments.h"
#include "loader/io/inflow.h"
#include "loader/text/escapes.h"
#include "loader/text/mangling.h"
#include "loader/text/text_trace.h"

enum { SLOW_TO_OPEN = 16 << 20, FEWEST_LOOKALIKES = 3 };

/* A text is recognised by a tracer's heading, by any line that is an event, or by most of its lines looking like
 * events. */
static bool recognise(struct slice head)
{
	char line_end = line_end_of(head);
	SCOPED(text) bytes = { 0 };
	struct text_line line;
	size_t lookalikes = 0, strays = 0;

	text_add(&bytes, head);
	escapes_undo(&bytes, line_end);
	for (struct slice rest = text_slice(&bytes); rest.len;) {
		line_parse(line_trimmed(slice_cut(&rest, line_end)), &line);
		if (line.kind == LINE_EVENT || line.kind == LINE_GRAPH || slice_eat(&line.text, "# tracer: ") ||
		    slice_eat(&line.text, "cpus="))
			return true;
		strays += line.kind == LINE_STRAY;
		lookalikes += line.kind == LINE_STRAY && stray_looks_like_event(line.text);
	}
	return lookalikes >= FEWEST_LOOKALIKES && lookalikes > strays / 2;
}

/* What a cut lacks is told at its end, and no part of it can be believed without that. */
static bool can_grow(const struct source *source)
{
	return !source->is_unpacked && !slice_contains(text_slice(&source->head), "# " CUT_LABEL);
}

static bool open_growing(struct source *source, struct error *err)
{
	static const struct growth_ops ops = { .receive = inflow_receive, .take = text_trace_take };
	struct intake intake = intake_for_opening(source);

	if (!inflow_open(source, &ops, err))
		return false;
	source->recording->catalog.is_open_ended = true;
	text_trace_take(&intake);
	return !intake.fault.is_set || error_set(err, intake.fault.offset, "%s", intake.fault.text);
}

static bool open_text(struct source *source, struct error *err)
{
	const struct open_options *options = &source->options;
	bool grows = source->file.is_pipe || options->follows == FOLLOWS_ALL ||
		     (options->opens_in_parts && source->file.size > SLOW_TO_OPEN);

	source->reader_state = text_trace_of_file(source);
	source->description = "text";
	property_list_add(&source->header, 0, "Format", "ftrace text");
	return grows ? open_growing(source, err) : text_trace_open(source->reader_state, err);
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
	.can_grow = can_grow,
	.open = open_text,
	.decode = text_trace_decode,
	.load_text = load_text,
	.close = close_text,
};
