#include "report/properties.h"

#include "base/text/escape.h"

void properties_write_heading(enum row_format format, struct text *out)
{
	if (format == FORMAT_CSV)
		text_string(out, "pane,depth,label,value\n");
}

static void add_cell(struct text *out, const char *text, char end)
{
	size_t start = out->len;

	text_string(out, text);
	escape_csv_cell(out, start);
	text_char(out, end);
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
		if (format == FORMAT_CSV) {
			text_printf(out, "%s,%u,", title, row->depth);
			add_cell(out, row->label, ',');
			add_cell(out, row->value, '\n');
		} else {
			text_printf(out, "{\"pane\":\"%s\",\"depth\":%u,\"label\":", title, row->depth);
			escape_as_json(out, slice_of(row->label));
			text_string(out, ",\"value\":");
			escape_as_json(out, slice_of(row->value));
			text_string(out, "}\n");
		}
	}
}
