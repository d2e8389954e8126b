/* One row in full: where and when, its flags in words, every field decoded and raw, its stack and its bytes. */
#pragma once

#include "model/formatter.h"

/* A field's row links to it by its index in the type. The bytes are laid out for @width columns. */
void detail_describe(struct formatter *formatter, const struct row *row, int width, struct property_list *properties);
