#include "tui/chronicling.h"

#include <stdio.h>

#include "model/state/saved_chronicle.h"
#include "tui/state.h"

static void *make(void *trace, const struct progress *progress)
{
	return chronicle_get(trace, progress);
}

void chronicling_start(struct browser *browser)
{
	browser->chronicling.errand = (struct errand){ make, browser->trace, .is_background = true };
	errand_start(&browser->chronicling.errand);
}

void chronicling_free(struct chronicling *chronicling)
{
	errand_stop(&chronicling->errand);
	replay_free(&chronicling->at_cursor);
	chronicle_free(chronicling->errand.result);
}

const struct chronicle *chronicling_result(struct browser *browser)
{
	errand_poll(&browser->chronicling.errand);
	return browser->chronicling.errand.result;
}

const char *chronicling_excuse(struct browser *browser)
{
	struct chronicling *chronicling = &browser->chronicling;

	snprintf(chronicling->excuse.text, sizeof(chronicling->excuse.text), "Following tasks: %d%%",
		 chronicling->errand.percent);
	return browser->knows_index ? chronicling->excuse.text : "Waiting for the index.";
}

struct snapshot chronicling_snapshot(struct browser *browser, const struct source *source, bool sorts)
{
	const struct chronicle *chronicle = chronicling_result(browser);
	struct position after = position_after(*viewport_cursor(&browser->viewport));

	chronicle_seek(chronicle, &browser->chronicling.at_cursor, &after);
	return snapshot_take(chronicle, &browser->chronicling.at_cursor, source, sorts);
}
