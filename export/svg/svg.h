/* Pictures to attach to a report. They have no scripts and no links, and all text in them is escaped. */
#pragma once

#include "model/calls/outline.h"
#include "model/plot/plot.h"

/* Sizes are in pixels. Text is in a font of fixed width, so that its length is known. */
enum { SVG_WIDTH = 1200, SVG_MARGIN = 12, SVG_LINE = 18, SVG_CHARACTER = 8 };

/* The first gives each column two pixels. A heat map wants wider ones, to have something to count in each. */
enum { SVG_PLOT_COLUMNS = 530, SVG_HEAT_COLUMNS = SVG_PLOT_COLUMNS / 5 };

void svg_write_plot(const struct plot *plot, const struct series_list *list, bool shows_heat, struct text *out);

/* Writes a flame graph for each profile, with its root at the top as in the browser. */
void svg_write_flames(const struct calls *calls, const char *name, struct outline_style style, struct pruning pruning,
		      struct text *out);

/* Only this folder uses the rest. This one wraps @body, which is @height pixels high, in a document. */
void svg_write_document(struct slice body, int height, struct text *out);

enum svg_style { SVG_TITLE, SVG_QUIET, SVG_ON_BOX, SVG_ENDING_AT, SVG_CENTRED };

/* @y is the top of the line. */
void svg_text(struct text *out, enum svg_style style, double x, double y, struct slice text);

struct svg_box {
	double x, y, width, height;
};

/* A viewer shows @tip when the pointer is on the box. It may be empty. */
void svg_box(struct text *out, struct svg_box box, const char *fill, struct slice tip);
