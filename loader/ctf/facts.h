/* What the traces say of the machine and of themselves, for the source and its panes. */
#pragma once

#include "loader/ctf/ctf.h"

/* Before the traces are planned. False if they are of several kernels, whose tasks would be confused. */
bool ctf_take_origin(struct ctf *ctf, struct error *err);

/* Once the streams are known. A text's number is that of its trace. */
void ctf_describe(struct ctf *ctf);
