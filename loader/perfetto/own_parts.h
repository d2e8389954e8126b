/* What an export by trnav carries beside its events: its filter, its cut record, its notes and its input's faults. */
#pragma once

#include "base/text/text.h"

struct perfetto;

struct own_parts {
	uint64_t version;
	bool has_all_syscalls;
	struct text filter, record, notes, damage;
};

/* Do a file's first bytes show that trnav wrote it? */
bool own_parts_begin(struct slice head);

void own_parts_take(struct perfetto *perfetto, struct slice message);

/* Hands them to the source. It is for the last declaration. */
void own_parts_declare(struct perfetto *perfetto);

void own_parts_free(struct own_parts *parts);
