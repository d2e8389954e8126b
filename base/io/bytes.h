/* These functions load and store unaligned integers. `swap` means that the data's byte order is not this machine's. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

#define DEFINE_LOAD(bits)                                                    \
	static inline uint##bits##_t load_u##bits(const void *at, bool swap) \
	{                                                                    \
		uint##bits##_t value;                                        \
		memcpy(&value, at, sizeof(value));                           \
		return swap ? __builtin_bswap##bits(value) : value;          \
	}
DEFINE_LOAD(16)
DEFINE_LOAD(32)
DEFINE_LOAD(64)

static inline bool is_integer_size(uint64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static inline uint64_t load_unsigned(const void *at, unsigned size, bool swap)
{
	if (size == 8)
		return load_u64(at, swap);
	if (size == 4)
		return load_u32(at, swap);
	return size == 2 ? load_u16(at, swap) : *(const uint8_t *)at;
}

/* Stores the low @size bytes of @value. It always writes eight bytes, so there must be room for that many. */
static inline void store_unsigned(void *at, uint64_t value, unsigned size, bool swap)
{
	uint64_t first_bytes = swap != HOST_IS_BIG_ENDIAN ? value << (64 - 8 * size) : value;
	uint64_t ordered = swap ? __builtin_bswap64(first_bytes) : first_bytes;

	memcpy(at, &ordered, sizeof(ordered));
}

/* Keep the low @size bytes of @value and extend them to 64 bits again. */
static inline uint64_t extend(uint64_t value, unsigned size, bool is_signed)
{
	unsigned spare = (64 - size * 8) & 63;

	return is_signed ? (uint64_t)((int64_t)(value << spare) >> spare) : value << spare >> spare;
}

/* Each size has a branch of its own, in which the extension takes one instruction. */
static inline uint64_t load_integer(const void *at, unsigned size, bool swap, bool is_signed)
{
	if (size == 8)
		return load_u64(at, swap);
	if (size == 4)
		return extend(load_u32(at, swap), 4, is_signed);
	return size == 2 ? extend(load_u16(at, swap), 2, is_signed) : extend(*(const uint8_t *)at, 1, is_signed);
}
