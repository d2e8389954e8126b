/* This module takes what the metadata says about the machine and the traces, for the source and its panes. */
#pragma once

#include "loader/ctf/ctf.h"

/* Call this before the traces are planned. It fails if they are from several kernels, whose tasks would be confused. */
bool ctf_take_origin(struct ctf *ctf, struct error *err);

/* Call this once the streams are known. Each trace's metadata becomes a text, with the trace's number. */
void ctf_describe(struct ctf *ctf);
