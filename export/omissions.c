#include "export/omissions.h"

#include "base/text/number.h"

#define OMISSION_WORDS(id, its_noun, its_outcome) { .noun = (its_noun), .outcome = (its_outcome) },

/* Returns false, and appends nothing, if there is no omission of this kind. */
static bool describe_kind(const struct omissions *omissions, enum omission kind, const char *before, struct text *out)
{
	static const struct {
		const char *noun, *outcome;
	} words[] = { OMISSIONS(OMISSION_WORDS) };
	uint64_t count = omissions->counts[kind];

	if (count)
		text_printf(out, "%s%s %s%s %s", before, grouped(count).text, words[kind].noun, plural(count),
			    words[kind].outcome);
	return count;
}

static bool describe_profile(const struct omissions *omissions, const char *before, struct text *out)
{
	static const char *const words[] = {
		[PART_STACKS] = "stacks",
		[PART_USER_NAMES] = "the names of user code",
		[PART_STACKS | PART_USER_NAMES] = "stacks and the names of user code",
	};
	unsigned parts = omissions->profile_parts;

	if (parts)
		text_printf(out, "%s%s are left out; --format perf keeps them", before, words[parts]);
	return parts;
}

void omissions_describe(const struct omissions *omissions, struct text *out)
{
	for (enum omission kind = 0; kind < OMISSION_COUNT; kind++)
		if (describe_kind(omissions, kind, "", out))
			text_char(out, '\n');
	if (describe_profile(omissions, "", out))
		text_char(out, '\n');
}

void omissions_describe_events(const struct omissions *omissions, struct text *out)
{
	const char *before = "";

	for (enum omission kind = 0; kind <= OMITTED_LATENCY_LINE; kind++)
		if (describe_kind(omissions, kind, before, out))
			before = "; ";
	if (before[0])
		describe_profile(omissions, before, out);
}
