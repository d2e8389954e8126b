/* These functions read the columns that the layouts of a line have in common. */
#pragma once

#include "base/clock.h"
#include "base/text/tokens.h"
#include "loader/recording.h"
#include "loader/text/line.h"

enum { NAME_COLUMNS = 16, SECOND_DIGITS = 9 };

/* @lead is what comes before a line's first column. One such as "host.dat: instance: " names the line's buffer. */
void take_lead(struct slice lead, struct text_line *line);

/* A task's name may hold any character, so only its right alignment in @columns tells it from what comes before. */
static inline void take_name(struct slice text, size_t columns, struct text_line *line)
{
	if (UNLIKELY(text.len > columns)) {
		size_t lead = text.len - columns;

		if (is_space(text.at[lead - 1]))
			take_lead(take(&text, lead), line);
		else
			line->has_odd_lead = true;
	} else if (UNLIKELY(text.len < columns)) {
		line->has_odd_lead = peek(text) == ' ';
	}
	eat_padding(&text);
	bool is_placeholder = peek(text) == '<' && (slice_is(text, UNNAMED_TASK) || slice_is(text, RELEASED_TASK));

	line->name = is_placeholder ? slice_of("") : text;
}

static inline bool cut_last_number(struct slice *text, int32_t *number)
{
	size_t start = text->len;
	uint64_t value;

	while (start && is_digit(text->at[start - 1]))
		start--;
	if (!eat_decimal(&(struct slice){ text->at + start, text->len - start }, &value) || value > INT32_MAX)
		return false;
	text->len = start;
	*number = (int32_t)value;
	return true;
}

static inline bool eat_cpu(struct slice *text, struct text_line *line)
{
	uint64_t cpu;

	if (!eat_decimal(text, &cpu))
		return slice_eat(text, "---");
	line->cpu = (uint16_t)cpu;
	return cpu < MAX_CPUS;
}

/* The time is "13.960086:", or "4711:" in ticks, or a latency tracer's "66us+:". */
static inline bool eat_time(struct slice *text, struct text_line *line)
{
	uint64_t value;

	eat_spaces(text);
	bool is_negative = eat(text, '-');

	if (UNLIKELY(is_negative) && eat(text, ':'))
		return true;
	if (!eat_fraction(text, SECOND_DIGITS, &value, &line->time_step))
		return false;
	if (UNLIKELY(!line->time_step) && text->len > strlen("us:") && value < INT64_MAX / MICROSECOND &&
	    slice_eat(text, "us")) {
		take(text, peek(*text) != ':');
		value *= line->time_step = MICROSECOND;
	}
	line->time = is_negative ? -(int64_t)value : (int64_t)value;
	return eat(text, ':');
}
