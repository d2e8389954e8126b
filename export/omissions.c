#include "export/omissions.h"

#include "base/number.h"

#define OMISSION_WORDS(id, noun, fate) { noun, fate },

void omissions_describe(const struct omissions *omissions, struct text *out)
{
	static const struct {
		const char *noun, *fate;
	} words[] = { OMISSIONS(OMISSION_WORDS) };

	for (size_t i = 0; i < OMISSION_COUNT; i++) {
		uint64_t count = omissions->counts[i];

		if (count)
			text_printf(out, "%s %s%s %s\n", grouped(count).text, words[i].noun, plural(count),
				    words[i].fate);
	}
}
