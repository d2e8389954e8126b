#include "loader/text/frame_lines.h"

#include "base/text/number.h"
#include "loader/symbols/frames.h"
#include "loader/text/forms.h"
#include "loader/text/perf_script.h"
#include "loader/text/prefixes.h"

static bool eat_arrow(struct slice *text)
{
	eat_spaces(text);
	return slice_eat(text, "=>");
}

static bool is_frame(struct slice text, void *is_of_perf)
{
	return *(bool *)is_of_perf ? perf_script_is_frame(text) : eat_arrow(&text);
}

bool frame_line_find(struct slice *line, bool is_of_perf, bool may_have_prefixes)
{
	if (LIKELY(!may_have_prefixes))
		return is_frame(*line, &is_of_perf);
	/* The tab is tested first, as an address can look like a line's number. */
	struct slice rest = peek(*line) == '\t' ? *line : without_sure_prefixes(*line);

	if (!is_frame(rest, &is_of_perf) && !eat_doubtful_prefixes(&rest, is_frame, &is_of_perf))
		return false;
	*line = rest;
	return true;
}

/* With no symbol, a frame is named as in the recording: by its object and its offset in that, or by its address. */
static struct text_value parse_perf_frame(struct slice line, struct text *scratch)
{
	struct perf_frame frame = perf_script_frame(line);

	if (frame.symbol.len)
		return (struct text_value){ .text = frame.symbol, .number = frame.offset };
	if (!frame.object.len || peek(frame.object) == '[')
		return (struct text_value){ .text = { .at = "" }, .number = perf_frame_address(&frame) };
	scratch->len = 0;
	text_add(scratch, slice_basename(frame.object));
	text_char(scratch, '+');
	text_prefixed_hex(scratch, perf_frame_address(&frame));
	return (struct text_value){ .text = text_slice(scratch) };
}

struct text_value frame_line_parse(struct slice line, bool is_of_perf, struct text *scratch)
{
	struct text_value frame = { .text = { .at = "" } };

	if (is_of_perf)
		return parse_perf_frame(line, scratch);
	eat_arrow(&line);
	eat_spaces(&line);
	if (slice_eat(&line, "[FTRACE TRAMPOLINE]")) {
		frame.number = TRAMPOLINE_MARKER;
		return frame;
	}
	struct slice word = take_word(&line), rest = word;

	if (slice_is(word, "(nil)") || (eat(&rest, '<') && eat_hex(&rest, &frame.number)))
		return frame;
	rest = word;
	/* Anything else, such as a file's name, is kept whole as the frame's name. */
	if (!value_eat_function(&rest, &frame) || rest.len)
		frame = (struct text_value){ .text = word };
	return frame;
}
