/* Any bytes as a recording. The seeds decide which reader gets them. */
#include "tests/fuzz/target.h"
#include "tests/support/workout.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice bytes = { (const char *)data, size };
	/* Starting a host for the plugins takes far longer than most inputs do, so only some get all of them. */
	SCOPED(opened) opened =
		size % 8 ? opened_from_bytes(bytes, &(struct open_options){ .shows_side_band = size % 2 })
			 : opened_with_plugins(bytes);

	if (opened.trace)
		work_out(&opened);
	return 0;
}
