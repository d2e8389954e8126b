/* From stream files to the recording's buffers and streams, by the first packet of each file. */
#pragma once

#include "loader/ctf/ctf.h"

bool ctf_add_streams(struct ctf *ctf, struct error *err);
