/* This module knows the integer types that the kernel's formats name, in field declarations and in casts. */
#pragma once

#include "base/text/slice.h"

struct c_type {
	uint8_t size; /* 0 for a type that we do not know */
	bool is_signed;
};

/* @name must have single spaces and no `*`. Qualifiers are ignored. */
struct c_type c_type_by_name(struct slice name, unsigned long_size);

/* Is @word a keyword that can only begin a type? */
bool c_type_keyword(struct slice word);
