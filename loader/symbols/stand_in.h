/*
 * Events hold the addresses of functions, but a text has only their names. So each name gets a stand-in: a made-up
 * address that no machine can have, from which the target's symbols lead back. No output may show one as a number.
 */
#pragma once

#include "loader/symbols/symbols.h"

enum { STAND_IN_OFFSET_BITS = 20, STAND_IN_BITS = 44 };

/* These bits are unlike any address, flag or limit, so a value alone tells that it may be one. */
#define STAND_IN_PREFIX UINT64_C(0x8d5a3)

static inline uint64_t stand_in_address(uint64_t function, uint64_t offset)
{
	return (STAND_IN_PREFIX << STAND_IN_BITS) + (function << STAND_IN_OFFSET_BITS) +
	       (offset >> STAND_IN_OFFSET_BITS ? 0 : offset);
}

static inline bool may_be_stand_in(uint64_t value)
{
	return value >> STAND_IN_BITS == STAND_IN_PREFIX;
}

static inline uint64_t stand_in_function(uint64_t address)
{
	return (address - stand_in_address(0, 0)) >> STAND_IN_OFFSET_BITS;
}

/* Returns a table in which each of the @names is the function with that number. */
struct symbols *stand_in_symbols(const struct slice *names, size_t count);
