#include "export/svg/svg.h"

#include "base/text/escape.h"

enum { BASELINE = 13 };

void svg_write_document(struct slice body, int height, struct text *out)
{
	text_printf(out,
		    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
		    "font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\" font-size=\"13\">\n"
		    "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		    SVG_WIDTH, height, SVG_WIDTH, height);
	text_add(out, body);
	text_string(out, "</svg>\n");
}

void svg_text(struct text *out, enum svg_style style, double x, double y, struct slice text)
{
	/* These are attributes, as some viewers and sites drop a style sheet. */
	static const char *const looks[] = {
		[SVG_TITLE] = "font-weight=\"bold\"",
		[SVG_QUIET] = "fill=\"#666\"",
		[SVG_ON_BOX] = "pointer-events=\"none\"",
		[SVG_ENDING_AT] = "fill=\"#666\" text-anchor=\"end\"",
		[SVG_CENTRED] = "fill=\"#666\" text-anchor=\"middle\"",
	};

	text_printf(out, "<text %s x=\"%.1f\" y=\"%.1f\">", looks[style], x, y + BASELINE);
	escape_as_xml(out, text);
	text_string(out, "</text>\n");
}

void svg_box(struct text *out, struct svg_box box, const char *fill, struct slice tip)
{
	text_printf(out, "<rect x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\" fill=\"%s\"", box.x, box.y,
		    box.width, box.height, fill);
	if (!tip.len) {
		text_string(out, "/>\n");
		return;
	}
	text_string(out, "><title>");
	escape_as_xml(out, tip);
	text_string(out, "</title></rect>\n");
}
