/*
 * An inflow makes a source's file one that grows: a plain copy of a pipe, or else the file itself, as it is written.
 * Either way, source->file.size is how much of it may be read.
 */
#pragma once

#include "loader/live.h"

/* Call it from a reader's open(), after which the source grows with @ops. They may have inflow_receive() as theirs. */
bool inflow_open(struct source *source, const struct growth_ops *ops, struct error *err);
enum reception inflow_receive(struct source *source, int stop_fd, struct error *cause);

/* Accepts NULL. */
void inflow_free(struct inflow *inflow);
