/* Any bytes as a recording. The seeds decide which reader gets them. */
#include "tests/fuzz/support/trial.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice bytes = { (const char *)data, size };
	struct trial trial = trial_for(bytes);
	SCOPED(opened) opened = { 0 };

	opened.trace = open_bytes(bytes, &trial.options, &opened.refusal);
	if (opened.trace)
		work_out_parts(&opened, trial.parts);
	return 0;
}
