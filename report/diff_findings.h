/* The opening of a comparison: its findings in sentences, and then what could not be compared. */
#pragma once

#include "model/diff/diff.h"

/* Describes the first @most findings. A finding's rows have LINK_FINDING and its number. */
void diff_describe_findings(const struct diff *diff, size_t most, struct property_list *properties);

/* Adds a row for each thing that was set apart. */
void diff_describe_apart(const struct diff *diff, struct property_list *properties);
