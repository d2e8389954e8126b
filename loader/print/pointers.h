/* This module prints the kernel's %p and its extensions (Documentation/core-api/printk-formats.rst). */
#pragma once

#include "loader/print/printer.h"
#include "loader/print/program.h"

/* Does the conversion print what the pointer points at, and not the pointer? */
bool pointer_is_followed(const struct conversion *how);

/* In %*ph and %*pb the width is the size of the data. */
bool pointer_width_is_length(const struct conversion *how);

void pointer_put_address(struct printer *printer, const struct conversion *how, uint64_t address);

/*
 * Prints the bytes that are pointed at. Returns false, and writes nothing, for an unknown extension or too few bytes.
 */
bool pointer_put_target(struct printer *printer, const struct conversion *how, struct slice target);

void pointer_put_bitmap(struct printer *printer, struct slice longs, size_t bits, bool as_list);
