/* Sheets of facts as text, or with one record for each row. */
#pragma once

#include "export/rows.h"

void sheets_begin(enum row_format format, struct text *out);
void sheets_add(enum row_format format, const char *title, const struct sheet *sheet, struct text *out);
