/* Any bytes as a recording. The seeds decide which reader gets them. */
#include "tests/fuzz/target.h"
#include "tests/support/workout.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(opened) opened = opened_from_bytes((struct slice){ (const char *)data, size },
						  &(struct open_options){ .shows_side_band = size % 2 });

	if (opened.trace)
		work_out(&opened);
	return 0;
}
