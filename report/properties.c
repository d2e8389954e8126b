#include "report/properties.h"

#include "report/tree.h"

void properties_write_heading(enum row_format format, struct text *out)
{
	if (format == FORMAT_CSV)
		text_string(out, "pane,depth,label,value\n");
}

void properties_write(enum row_format format, const char *title, const struct property_list *properties,
		      struct text *out)
{
	if (format == FORMAT_TEXT) {
		text_printf(out, "%s%s\n", out->len ? "\n" : "", title);
		property_list_print(properties, out);
		return;
	}
	vec_each(row, properties->rows) {
		struct tree record = { .format = format, .out = out };

		tree_open(&record, "row");
		tree_text(&record, "pane", title);
		tree_number(&record, "depth", true, row->depth);
		tree_text(&record, "label", row->label);
		tree_text(&record, "value", row->value);
		tree_close(&record);
	}
}
