/* Property lists of facts as text, or with one record for each row. */
#pragma once

#include "report/rows.h"

void properties_write_heading(enum row_format format, struct text *out);
void properties_write(enum row_format format, const char *title, const struct property_list *properties,
		      struct text *out);
