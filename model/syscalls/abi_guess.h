/* What raw_calls.c has found out about one task in a run of a block's rows. A formatter keeps some of these. */
#pragma once

#include <stdint.h>

enum { ABI_GUESS_COUNT = 256 };

struct abi_guess {
	const struct block *block;
	int32_t task;
	uint32_t first_row, last_row;
	enum { GUESS_NATIVE, GUESS_COMPAT, GUESS_DOUBTFUL } verdict;
};
