/* The metadata of CTF 2: a sequence of JSON fragments. */
#pragma once

#include "loader/ctf/metadata.h"

/* From its text. False if its preamble or its trace class is unsound. */
bool ctf_json_parse(struct ctf_metadata *metadata);
