/*
 * These read single types of a BTF. libbpf checks only that the types fill their section, so every id and every name's
 * offset is checked here.
 */
#pragma once

#include <bpf/btf.h>

#include "base/text/slice.h"

/* Returns NULL unless the name is a C identifier, which is safe to show anywhere. */
const char *identifier_at(const struct btf *btf, uint32_t offset);

/* Follows typedefs and qualifiers from *@id, which it updates. Returns NULL if they lead nowhere. */
const struct btf_type *underlying_type(const struct btf *btf, uint32_t *id);

bool points_at_chars(const struct btf *btf, const struct btf_type *pointer);

/* @type is an enum of either width, and @index is below its btf_vlen(). The value is extended to 64 bits. */
const char *enumerator_name(const struct btf *btf, const struct btf_type *type, unsigned index);
uint64_t enumerator_value(const struct btf_type *type, unsigned index);
