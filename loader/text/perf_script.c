#include "loader/text/perf_script.h"

#include "base/text/number.h"
#include "loader/text/columns.h"

enum {
	ID_COLUMNS = 5,
	PERIOD_COLUMNS = 10,
	ADDRESS_COLUMNS = 16,
	SYMBOL_COLUMN = 18,
	MOST_MODIFIERS = 7,
	LONGEST_TASK = 128,
	FEWEST_ADDRESS_DIGITS = 4,
	MOST_HEX_LETTERS_OF_SYMBOL = 7,
};

/* This is a sample's name where perf was not asked to print it. It has the slack that tokens.h needs. */
static const char nameless_sample[TEXT_SLACK] = "sample:";

/* perf has -1 for a task that has exited. */
static bool cut_id(struct slice *text, int32_t *id)
{
	*id = TASK_RELEASED;
	return eat_last(text, "-1") || cut_last_number(text, id);
}

static bool take_task(struct slice text, struct text_line *line)
{
	if (!cut_id(&text, &line->task) || (eat_last(&text, "/") && !cut_id(&text, &line->process)) ||
	    (text.len && !is_space(peek_last(text))))
		return false;
	take_name(without_last_spaces(text), NAME_COLUMNS, line);
	/* Before a call chain the name is not aligned, so an indented prefix can be taken for a part of it. */
	line->has_odd_lead |= is_digit(peek(line->name)) || peek(line->name) == '[';
	/* A task whose name perf does not know is ":123". */
	struct slice name = line->name;
	int32_t id;

	if (peek(name) == ':' && cut_id(&name, &id) && name.len == 1)
		line->name.len = 0;
	return true;
}

/* These follow an event's name and a colon, as in "cycles:ppp". */
static bool are_modifiers(struct slice text)
{
	if (text.len > MOST_MODIFIERS)
		return false;
	for (size_t i = 0; i < text.len; i++)
		if (!strchr("ukhpPGHISDWebR", text.at[i]))
			return false;
	return true;
}

/* The other records tell of mappings and tasks, and are printed only on request. */
static void take_record(struct slice text, struct text_line *line)
{
	uint64_t lost;

	line->kind = LINE_COMMENT;
	line->name.len = 0;
	if (slice_eat(&text, "LOST lost ") && eat_decimal(&text, &lost) && lost <= INT64_MAX) {
		line->kind = LINE_LOSS;
		line->lost = (int64_t)lost;
	}
}

/* Consumes a word with the spaces before it. Returns their columns if the word is hexadecimal, and else 0. */
static size_t take_hex_column(struct slice *text, size_t *digits)
{
	size_t length = text->len;

	eat_spaces(text);
	struct slice word = take_word(text);

	*digits = take_run(&word, hex_bytes).len;
	return *digits && !word.len ? length - text->len : 0;
}

/* Returns the offset of eight spaces, or the length. It looks at every eighth byte, so it may miss a run under 15. */
static inline size_t find_padding(struct slice text)
{
	for (size_t offset = 0; offset + 8 <= text.len; offset += 8)
		if (eight_bytes(text.at + offset) == EVERY_BYTE(' '))
			return offset;
	return text.len;
}

/*
 * With the field addr, a tracepoint's text runs on into its data address, which is always 0. The instruction's address
 * and its symbol may follow.
 */
static inline void cut_data_address(struct slice *body)
{
	struct slice rest = *body;
	size_t digits;

	for (size_t offset; UNLIKELY((offset = find_padding(rest)) < rest.len);) {
		struct slice before = without_last_spaces((struct slice){ body->at, body->len - rest.len + offset });

		rest = slice_from(*body, before.len);
		if (take_hex_column(&rest, &digits) < ADDRESS_COLUMNS || digits != 1 || rest.at[-1] != '0' ||
		    peek_last(before) == '=')
			continue;
		struct slice place = rest;

		if (!place.len || take_hex_column(&place, &digits) == ADDRESS_COLUMNS + 1) {
			*body = before;
			return;
		}
	}
}

/* @text is all that follows the time. */
static bool take_event(struct slice text, struct text_line *line)
{
	eat_padding(&text);
	struct slice rest = text;

	if (eat_decimal(&rest, &line->period) && is_space(peek(rest))) {
		eat_padding(&rest);
		text = rest;
	} else {
		line->period = 0;
	}
	line->kind = LINE_EVENT;
	line->body = text;
	if (UNLIKELY(slice_eat(&text, "PERF_RECORD_"))) {
		take_record(text, line);
		return true;
	}
	struct slice name = take_word(&text);

	if (!eat_last(&name, ":") || !name.len)
		return false;
	struct slice system = take_run(&name, word_bytes);

	line->is_sample = !eat(&name, ':') || are_modifiers(name);
	if (!line->is_sample) {
		line->system = system;
		take(&line->body, system.len + 1);
		cut_data_address(&line->body);
	}
	return system.len;
}

/* Unlike ftrace's, perf's time always has microseconds. */
static bool eat_perf_time(struct slice *text, struct text_line *line)
{
	struct slice rest = *text;

	if (eat_time(&rest, line) && line->time_step && line->time_step <= MICROSECOND) {
		*text = rest;
		return true;
	}
	line->time = NO_TIME;
	line->time_step = 0;
	return false;
}

static bool begins_with_tracepoint(struct slice text)
{
	return !is_digit(peek(text)) && take_run(&text, word_bytes).len && eat(&text, ':') &&
	       take_run(&text, word_bytes).len && eat(&text, ':');
}

/* With no time, only a tracepoint's two names, or the width of a sample's period, tell an event from prose. */
static bool take_time_and_event(struct slice text, struct text_line *line)
{
	if (eat_perf_time(&text, line))
		return take_event(text, line);
	struct slice rest = text;

	if (eat_spaces(&rest) && begins_with_tracepoint(rest))
		return take_event(text, line);
	return take_run(&rest, digit_bytes).len && text.len - rest.len > PERIOD_COLUMNS && rest.len &&
	       take_event(text, line);
}

__attribute__((flatten)) bool perf_script_parse_around_cpu(struct slice before, struct slice after,
							   struct text_line *line)
{
	return take_task(before, line) && take_time_and_event(after, line);
}

bool perf_script_parse_without_cpu(struct slice text, struct text_line *line)
{
	struct slice rest = text;

	/* Where only the time was asked for, it heads each call chain. */
	if (eat_perf_time(&rest, line))
		return !rest.len && take_event(slice_of(nameless_sample), line);
	/* A name may have spaces, so any word can be the task's id. A graph has its bar instead. */
	while (rest.len && text.len - rest.len < LONGEST_TASK) {
		size_t length = rest.len;

		eat_padding(&rest);
		struct slice word = take_word(&rest);
		struct text_line tried;

		if (peek(word) == '|')
			break;
		if (!is_digit(peek_last(word)) || !(is_digit(peek(word)) || peek(word) == '-'))
			continue;
		tried = *line;
		/* A sentence can name a tracepoint after a number too, but it does not align the number. */
		if (perf_script_parse_around_cpu((struct slice){ text.at, text.len - rest.len }, rest, &tried) &&
		    (tried.time != NO_TIME || tried.period || length - rest.len > ID_COLUMNS)) {
			*line = tried;
			return true;
		}
	}
	return false;
}

/* This is the quick test for a frame as perf writes it: a tab, an address in 16 columns, a symbol and an object. */
static inline bool is_aligned_frame(struct slice text)
{
	return text.len > SYMBOL_COLUMN && text.at[0] == '\t' && text.at[SYMBOL_COLUMN - 1] == ' ' &&
	       text.at[SYMBOL_COLUMN] > '9' && text.at[SYMBOL_COLUMN - 2] != ' ' && peek_last(text) == ')';
}

/* A task's name can look like an address, but its line has a colon and a space too. */
bool perf_script_is_frame(struct slice text)
{
	if (LIKELY(is_aligned_frame(text)))
		return true;
	bool has_tab = eat(&text, '\t');

	eat_padding(&text);
	size_t digits = take_run(&text, hex_bytes).len;

	if (!digits || (text.len && !is_space(peek(text))))
		return false;
	return (has_tab || digits >= FEWEST_ADDRESS_DIGITS || peek_last(text) == ')') && peek_last(text) != ':' &&
	       !slice_contains(text, ": ");
}

bool perf_script_is_source_line(struct slice text)
{
	if (!slice_eat(&text, "  "))
		return false;
	struct slice place = take_word(&text);

	return (!text.len || slice_is(text, " (inlined)")) &&
	       (memchr(place.at, ':', place.len) || peek_last(place) == ']');
}

bool perf_script_lacks_fields(struct slice body)
{
	take_word(&body);
	return !body.len || perf_script_is_frame(body);
}

/* The object is the last thing in parentheses. A C++ name has parentheses too, but with no space before them. */
static struct slice cut_object(struct slice *text)
{
	struct slice rest = *text;

	if (!eat_last(&rest, ")"))
		return slice_of("");
	size_t end = rest.len;

	eat_last(&rest, " (deleted)");
	const char *opening = memrchr(rest.at, '(', rest.len);

	if (!opening || (opening > rest.at && opening[-1] != ' '))
		return slice_of("");
	text->len = (size_t)(opening - rest.at);
	struct slice object = { opening + 1, end - text->len - 1 };

	*text = without_last_spaces(*text);
	return slice_is(object, "[unknown]") ? slice_of("") : object;
}

struct perf_frame perf_script_frame(struct slice text)
{
	struct perf_frame frame = { 0 };
	struct slice address = text;

	if (LIKELY(is_aligned_frame(text))) {
		take(&text, SYMBOL_COLUMN);
	} else {
		eat_spaces(&text);
		take_run(&text, hex_bytes);
		eat_spaces(&text);
	}
	frame.address = (struct slice){ address.at, address.len - text.len };
	frame.object = cut_object(&text);
	const char *plus = text.len ? memrchr(text.at, '+', text.len) : NULL;
	struct slice offset = plus ? slice_from(text, (size_t)(plus - text.at)) : slice_of("");

	if (slice_eat(&offset, "+0x") && eat_hex(&offset, &frame.offset))
		text.len = (size_t)(plus - text.at);
	frame.symbol = slice_is(text, "[unknown]") ? slice_of("") : text;
	return frame;
}

uint64_t perf_frame_address(const struct perf_frame *frame)
{
	struct slice digits = frame->address;
	uint64_t address = 0;

	eat(&digits, '\t');
	eat_padding(&digits);
	eat_hex(&digits, &address);
	return address;
}

static void write_pair(const char *key, struct slice value, struct text *out)
{
	text_string(out, key);
	text_add(out, value.len ? value : slice_of("[unknown]"));
}

struct slice perf_script_take_data_address(struct slice *place, bool has_chain)
{
	struct slice whole = *place, rest = whole;
	size_t digits, columns = take_hex_column(&rest, &digits);

	/* The instruction's address has one more space before it, unless the spaces were squeezed. */
	if (!columns || (!has_chain && columns > ADDRESS_COLUMNS + 1))
		return slice_of("");
	bool is_data = has_chain || (columns == ADDRESS_COLUMNS + 1 && columns > digits + 1);

	for (struct slice next = rest; next.len && !has_chain; rest = next) {
		columns = take_hex_column(&next, &digits);
		if (columns > ADDRESS_COLUMNS || (columns && digits > MOST_HEX_LETTERS_OF_SYMBOL)) {
			*place = rest;
			return (struct slice){ whole.at, whole.len - rest.len };
		}
	}
	return is_data ? take(place, place->len) : slice_of("");
}

void perf_script_write_sample(struct slice name, uint64_t period, struct slice data_address, struct slice place,
			      struct text *out)
{
	text_add(out, name);
	if (period) {
		text_string(out, " period=");
		text_unsigned(out, period);
	}
	if (data_address.len) {
		text_string(out, " addr=");
		text_prefixed_hex(out, perf_frame_address(&(struct perf_frame){ .address = data_address }));
	}
	if (!place.len)
		return;
	struct perf_frame frame = perf_script_frame(place);

	text_string(out, " ip=");
	text_prefixed_hex(out, perf_frame_address(&frame));
	write_pair(" symbol=", frame.symbol, out);
	write_pair(" object=", frame.object, out);
}
