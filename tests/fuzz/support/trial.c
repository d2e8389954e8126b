#include "tests/fuzz/support/trial.h"

#include <zlib.h>

/* Starting a host for the plugins takes as long as fifty inputs do. */
enum { INPUTS_PER_USE_OF_PLUGINS = 256 };

/* Every input is opened, decoded and merged. The dearer a further part is, the fewer inputs get it. */
static const unsigned choices[] = {
	WORKOUT_TEXT, WORKOUT_TEXT, WORKOUT_BRIEF, WORKOUT_DETAILS, WORKOUT_FACTS, WORKOUT_FACTS, WORKOUT_STATE, 0,
};

struct trial trial_for(struct slice input)
{
	unsigned long hash = crc32_z(0, (const Bytef *)input.at, input.len);
	struct trial trial = { .parts = choices[hash % COUNT_OF(choices)] };

	hash /= COUNT_OF(choices);
	trial.options.open.shows_side_band = hash % 2;
	trial.options.plugins.use = PLUGINS_NOWHERE;
	if (hash / 2 % INPUTS_PER_USE_OF_PLUGINS == 0) {
		trial.options.plugins.use = PLUGINS_EVERYWHERE;
		trial.parts = WORKOUT_TEXT;
	}
	return trial;
}
