/* From a trace's metadata to its event types, and to plans for decoding its streams. */
#pragma once

#include "loader/ctf/ctf.h"

/* A class that cannot be decoded is left out, and joins the metadata's faults. False if no stream is left. */
bool ctf_plan_trace(struct ctf *ctf, struct ctf_trace *trace, struct error *err);
void ctf_trace_free(struct ctf_trace *trace);
