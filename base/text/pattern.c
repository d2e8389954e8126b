#include "base/text/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <pcre2.h>
#include <stdatomic.h>

#include "base/text/text.h"
#include "base/threads/per_thread.h"

#define UTF_OPTIONS (PCRE2_UTF | PCRE2_MATCH_INVALID_UTF)

struct pattern {
	pcre2_code *code;
	bool is_jitted;
	atomic_bool *gave_up;
};

struct matcher {
	pcre2_match_data *data;
};

static void release_matcher(struct matcher *matcher)
{
	pcre2_match_data_free(matcher->data);
}

DEFINE_PER_THREAD(thread_matcher, struct matcher, release_matcher)

/* Returns the length of the "[...]" at the front of @glob, or 0 if it is not closed. */
static size_t class_length(struct slice glob)
{
	size_t first = 1 + (glob.len > 1 && (glob.at[1] == '!' || glob.at[1] == '^'));
	struct slice rest = slice_from(glob, first + 1);
	const char *close = memchr(rest.at, ']', rest.len);

	return close ? (size_t)(close - glob.at) + 1 : 0;
}

static void add_literal(struct text *regex, char c)
{
	if (isascii(c) && ispunct(c))
		text_char(regex, '\\');
	text_char(regex, c);
}

/* In a glob's brackets only a range is special. */
static void add_class(struct text *regex, struct slice members)
{
	text_string(regex, slice_eat(&members, "!") || slice_eat(&members, "^") ? "[^" : "[");
	for (size_t i = 0; i < members.len; i++) {
		if (members.at[i] == '-')
			text_char(regex, '-');
		else
			add_literal(regex, members.at[i]);
	}
	text_char(regex, ']');
}

/* An outer star becomes a missing anchor, which lets PCRE2 scan for the literal instead of backtracking. */
static void glob_to_regex(struct slice glob, struct text *regex)
{
	text_string(regex, slice_eat(&glob, "*") ? "(?s)" : "(?s)\\A");
	while (glob.len && !slice_is(glob, "*")) {
		size_t used = glob.at[0] == '[' ? class_length(glob) : 0;

		if (used) {
			add_class(regex, (struct slice){ glob.at + 1, used - 2 });
		} else if (glob.at[0] == '*' || glob.at[0] == '?') {
			text_string(regex, glob.at[0] == '*' ? ".*?" : ".");
		} else {
			if (glob.at[0] == '\\' && glob.len > 1)
				glob = slice_from(glob, 1);
			add_literal(regex, glob.at[0]);
		}
		glob = slice_from(glob, MAX(used, 1));
	}
	if (!glob.len && !slice_is(text_slice(regex), "(?s)"))
		text_string(regex, "\\z");
}

/* The letter of an escape such as \S does not count. PCRE2 knows the capitals of Unicode in any locale. */
static bool has_capital(struct slice source)
{
	PCRE2_SIZE offset;
	int status;
	atomic_bool gave_up = false;
	struct pattern capital = { pcre2_compile((PCRE2_SPTR) "(?<!\\\\)\\p{Lu}", PCRE2_ZERO_TERMINATED, UTF_OPTIONS,
						 &status, &offset, NULL),
				   false, &gave_up };

	if (!capital.code)
		memory_exhausted();
	bool has_one = pattern_find(&capital, source, 0, NULL);

	pcre2_code_free(capital.code);
	return has_one;
}

static uint32_t options_for(struct slice source, enum pattern_kind kind)
{
	uint32_t options = 0;

	/* Matching by bytes is faster, and the same unless a glob counts characters. */
	for (size_t i = 0; i < source.len; i++)
		if (!isascii(source.at[i]) || (kind == PATTERN_GLOB && (source.at[i] == '?' || source.at[i] == '[')))
			options = UTF_OPTIONS;
	if (kind == PATTERN_NAME_REGEX)
		options |= PCRE2_ANCHORED | PCRE2_ENDANCHORED;
	if (kind != PATTERN_GLOB && (kind != PATTERN_REGEX || !has_capital(source)))
		options |= PCRE2_CASELESS;
	return options;
}

struct pattern *pattern_compile(struct slice source, enum pattern_kind kind, struct error *err)
{
	bool is_glob = kind == PATTERN_GLOB || kind == PATTERN_NAME_GLOB;
	SCOPED(text) regex = { 0 };
	PCRE2_SIZE offset;
	int status;

	if (is_glob)
		glob_to_regex(source, &regex);
	else
		text_add(&regex, source);
	pcre2_code *code =
		pcre2_compile((PCRE2_SPTR)regex.at, regex.len, options_for(source, kind), &status, &offset, NULL);
	if (!code) {
		PCRE2_UCHAR cause[160];

		pcre2_get_error_message(status, cause, sizeof(cause));
		error_set(err, is_glob ? 0 : offset, "bad pattern: %s", (char *)cause);
		return NULL;
	}
	struct pattern *pattern = NEW(struct pattern);

	*pattern = (struct pattern){ code, pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) == 0, NEW(atomic_bool) };
	return pattern;
}

void pattern_free(struct pattern *pattern)
{
	if (!pattern)
		return;
	pcre2_code_free(pattern->code);
	free(pattern->gave_up);
	free(pattern);
}

bool pattern_find(const struct pattern *pattern, struct slice text, size_t from, struct slice *found)
{
	struct matcher *matcher = thread_matcher();
	PCRE2_SPTR subject = (PCRE2_SPTR)text.at;
	int status = PCRE2_ERROR_JIT_STACKLIMIT;

	if (!matcher->data && !(matcher->data = pcre2_match_data_create(1, NULL)))
		memory_exhausted();
	if (pattern->is_jitted)
		status = pcre2_jit_match(pattern->code, subject, text.len, from, 0, matcher->data, NULL);
	if (UNLIKELY(status == PCRE2_ERROR_JIT_STACKLIMIT))
		status = pcre2_match(pattern->code, subject, text.len, from, PCRE2_NO_JIT, matcher->data, NULL);
	if (UNLIKELY(status < PCRE2_ERROR_NOMATCH))
		*pattern->gave_up = true;
	if (status >= 0 && found) {
		const PCRE2_SIZE *range = pcre2_get_ovector_pointer(matcher->data);

		*found = (struct slice){ text.at + range[0], range[1] - range[0] };
	}
	return status >= 0;
}

bool pattern_gave_up(const struct pattern *pattern)
{
	return *pattern->gave_up;
}
