/* What each format of an export provides, and what they all use. The recording is indexed before any of them runs. */
#pragma once

#include "export/export.h"
#include "loader/ctf/layout.h"
#include "model/pass/ordered_pass.h"

bool dat_can_hold(const struct source *source);
bool dat_export_check(struct export *export);
bool dat_export(struct export *export);

bool ctf_export_check(struct export *export);
bool ctf_export(struct export *export);

bool ftrace_export(struct export *export);
bool folded_export(struct export *export);

/* The work that follows takes this share of the progress that is left. */
void export_begin_stage(struct export *export, double share);

/* For text formats. */
bool export_write(struct export *export, struct slice text);

struct event_range export_range(const struct export *export);

/* Over the rows that are selected. The caller sets how they are formatted and consumed. */
struct ordered_pass export_ordered_pass(const struct export *export);
