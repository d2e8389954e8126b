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

void omissions_describe(const struct omissions *omissions, struct text *out)
{
	for (enum omission kind = 0; kind < OMISSION_COUNT; kind++)
		if (describe_kind(omissions, kind, "", out))
			text_char(out, '\n');
}

void omissions_describe_events(const struct omissions *omissions, struct text *out)
{
	const char *before = "";

	for (enum omission kind = 0; kind <= OMITTED_LATENCY_LINE; kind++)
		if (describe_kind(omissions, kind, before, out))
			before = "; ";
}
