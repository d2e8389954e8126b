/* The metadata of CTF 1.8. */
#pragma once

#include "loader/ctf/metadata.h"

/* From its text. False if it has no sound trace block. */
bool tsdl_parse(struct ctf_metadata *metadata);
