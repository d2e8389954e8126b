/* A build id is the linker's hash of a program, which its debug file shares. */
#pragma once

#include "base/text/slice.h"

enum { LONGEST_BUILD_ID = 20 };

/* The bytes are padded with zeros, as old recordings do not give the length. */
struct build_id {
	uint8_t bytes[LONGEST_BUILD_ID];
	uint8_t len; /* 0 if there is none */
};

struct build_id build_id_from(struct slice bytes);
bool build_id_equal(const struct build_id *a, const struct build_id *b);

/* @notes are ELF notes in this machine's byte order. */
struct build_id build_id_in_notes(struct slice notes);
