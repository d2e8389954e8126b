#include "model/times.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
	const char *name;
	int64_t nanoseconds;
} units[] = { { "s", SECOND }, { "ms", MILLISECOND }, { "us", 1000 }, { "ns", 1 }, { "µs", 1000 } };

static uint64_t magnitude(int64_t value)
{
	return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

struct short_text time_text(int64_t time, bool is_in_ticks)
{
	struct short_text result = { 0 };
	SCOPED(text) text = { 0 };

	text_time(&text, time, is_in_ticks);
	memcpy(result.text, text.at, text.len);
	return result;
}

struct short_text duration_text(int64_t duration, bool is_in_ticks)
{
	struct short_text result;
	size_t unit = 0;

	while (units[unit].nanoseconds > 1 && magnitude(duration) < (uint64_t)units[unit].nanoseconds)
		unit++;
	if (is_in_ticks || units[unit].nanoseconds == 1)
		snprintf(result.text, sizeof(result.text), "%" PRId64 " %s", duration, is_in_ticks ? "ticks" : "ns");
	else
		snprintf(result.text, sizeof(result.text), "%.3f %s",
			 (double)duration / (double)units[unit].nanoseconds, units[unit].name);
	return result;
}

struct short_text brief_duration_text(int64_t duration, bool is_in_ticks)
{
	enum { KEPT = 5 };
	struct short_text result = duration_text(duration, is_in_ticks);
	char *unit = strchr(result.text, ' '), *point = strchr(result.text, '.');

	if (is_in_ticks)
		*unit = '\0';
	else if (point)
		memmove(point + 1 < result.text + KEPT ? result.text + KEPT : point, unit, strlen(unit) + 1);
	return result;
}

static struct slice eat_digits(struct slice *text)
{
	struct slice digits = { text->at, 0 };

	while (digits.len < text->len && text->at[digits.len] >= '0' && text->at[digits.len] <= '9')
		digits.len++;
	*text = slice_from(*text, digits.len);
	return digits;
}

static int64_t unit_size(struct slice name)
{
	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (slice_is(name, units[i].name))
			return units[i].nanoseconds;
	return 0;
}

bool duration_parse(struct slice text, bool is_in_ticks, int64_t *duration, struct error *err)
{
	struct slice rest = text;
	bool is_negative = slice_eat(&rest, "-");
	struct slice whole = eat_digits(&rest);
	struct slice fraction = slice_eat(&rest, ".") ? eat_digits(&rest) : slice_of("");
	int64_t bare_unit = is_in_ticks ? 1 : SECOND;
	int64_t unit = rest.len ? unit_size(slice_trim(rest)) : bare_unit;
	uint64_t count = 0;

	if (!whole.len && !fraction.len)
		return error_set(err, 0, "expected a time, such as 13.962144443 or +20ms");
	if (is_in_ticks && (rest.len || fraction.len))
		return error_set(err, 0,
				 "this recording's clock counts ticks, so a time is a whole number with no unit");
	if (!unit)
		return error_set(err, text.len - rest.len, "expected a unit: s, ms, us or ns");
	bool overflows =
		(whole.len && !slice_eat_number(&whole, 10, &count)) || __builtin_mul_overflow(count, unit, duration);

	for (size_t i = 0; i < fraction.len; i++) {
		unit /= 10;
		if (!unit && fraction.at[i] != '0')
			return error_set(err, (size_t)(fraction.at + i - text.at),
					 "a time cannot be finer than a nanosecond");
		overflows = overflows || __builtin_add_overflow(*duration, (fraction.at[i] - '0') * unit, duration);
	}
	if (overflows)
		return error_set(err, 0, "the time is too large");
	*duration = is_negative ? -*duration : *duration;
	return true;
}

bool time_parse(struct trace *trace, struct slice text, int64_t *time, struct error *err)
{
	bool is_relative = slice_eat(&text, "+");

	if (!trace_has_time(trace))
		return error_set(err, 0, "this recording has no times");
	if (is_relative && !trace->is_scan_awaited && !recording_is_scanned(trace->recording))
		return error_set(err, 0, "the start is not certain until all of the recording has been read");
	if (is_relative && trace_grows(trace) && !trace_totals(trace).events)
		return error_set(err, 0, "the start is not known until the first event has come");
	if (!duration_parse(text, trace_is_in_ticks(trace), time, err)) {
		err->offset += is_relative;
		return false;
	}
	return !is_relative || !__builtin_add_overflow(*time, trace_first_time(trace), time) ||
	       error_set(err, 0, "the time is too large");
}

struct short_text round_time_text(int64_t time, uint64_t interval, bool is_in_ticks)
{
	struct short_text text = time_text(time, is_in_ticks);
	size_t len = strlen(text.text);

	for (; !is_in_ticks && interval % 10 == 0 && text.text[len - 1] != '.'; interval /= 10)
		len--;
	text.text[len - (text.text[len - 1] == '.')] = '\0';
	return text;
}
