/* This tells which event a line is of; parsed_event.c then reads its values. */
#include "loader/text/parsed_event.h"

#include "base/containers/string_table.h"
#include "base/text/tokens.h"
#include "loader/text/forms.h"
#include "loader/text/tracers.h"

static inline void begin(struct parsed_event *parsed, const struct known_event *known, struct slice stem,
			 uint64_t stem_hash, struct slice text)
{
	eat_padding(&text);
	parsed->known = known;
	parsed->stem = known->has_stem ? stem : slice_of("");
	parsed->event_key = (known->has_stem ? stem_hash : 0) + ((uint64_t)(known - known_events) << 32);
	parsed->text = text;
}

void parsed_event_begin_known(struct parsed_event *parsed, enum known_id id, struct slice text)
{
	begin(parsed, &known_events[id], slice_of(""), 0, text);
}

static inline void begin_syscall(struct parsed_event *parsed, bool is_entry, struct slice stem, struct slice text)
{
	begin(parsed, &known_events[is_entry ? KNOWN_SYSCALL_ENTRY : KNOWN_SYSCALL_EXIT], stem, slice_hash(stem), text);
}

/* The kernel prints some events with code of their own, and without a name. Their text tells which they are. */
static void begin_nameless(struct parsed_event *parsed, struct slice body)
{
	struct slice rest = body;

	if (slice_eat(&rest, "sys_") && !slice_contains(rest, " <-")) {
		struct slice stem = take_run(&rest, word_bytes);
		bool is_entry = eat(&rest, '(') && eat_last(&rest, ")");

		if (stem.len && (is_entry || slice_eat(&rest, " -> ")))
			return begin_syscall(parsed, is_entry, stem, rest);
	}
	if (slice_eat(&body, "<stack trace"))
		return parsed_event_begin_known(parsed, KNOWN_KERNEL_STACK, body);
	if (slice_eat(&body, "<user stack trace"))
		return parsed_event_begin_known(parsed, KNOWN_USER_STACK, body);
	rest = body;
	/* This is a trace_printk() message whose function has an offset or a module. */
	if (!is_digit(peek(body)) && value_eat_function(&rest, &parsed->values[0]) && slice_eat(&rest, ": "))
		return parsed_event_begin_known(parsed, KNOWN_PRINT, body);
	tracers_begin_event(parsed, body);
}

/*
 * Takes an event's name that is not just a word and a colon. Returns false if the line has no name; it has then
 * identified the event in another way.
 */
static bool take_odd_name(struct parsed_event *parsed, struct slice *text, struct slice *name)
{
	struct slice body = *text, odd = *name = take_word(text);
	bool is_number = is_digit(peek(*name)) && !memchr(name->at, '_', name->len);

	take_run(&odd, symbol_bytes);
	/* A latency tracer's line begins like "20: 98:R". */
	if (name->len < 2 || peek(odd) == '(' || !eat_last(name, ":") ||
	    (is_number && (name->at[0] != '0' || (text->len > 3 && text->at[3] == ':'))))
		begin_nameless(parsed, body);
	/* This is a trace_printk() message, from an address or from a function with its offset. */
	else if (is_number || peek(odd) == '+')
		parsed_event_begin_known(parsed, KNOWN_PRINT, body);
	else
		return true;
	return false;
}

void parsed_event_begin(struct parsed_event *parsed, struct slice body)
{
	struct slice text = body, name = take_run(&text, word_bytes);

	if (UNLIKELY(!slice_eat(&text, ": ") || !name.len || is_digit(name.at[0]))) {
		text = body;
		if (!take_odd_name(parsed, &text, &name))
			return;
	}
	bool is_entry = slice_eat(&name, "sys_enter_");

	if (is_entry || slice_eat(&name, "sys_exit_"))
		return begin_syscall(parsed, is_entry, name, text);
	uint64_t hash = slice_hash(name);

	begin(parsed, known_by_name(name, hash), name, hash, text);
}
