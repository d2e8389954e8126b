/* Flame graphs as SVG. */
#include <stdio.h>

#include "base/text/short_name.h"
#include "export/svg/svg.h"
#include "report/outlines.h"

enum { GRAPH_WIDTH = SVG_WIDTH - 2 * SVG_MARGIN, TEXT_INSET = 3, SHORTEST_NAME = 3 };

/* A branch that is narrower than this could not be seen, and there may be millions. */
#define LEAST_PIXELS 0.2

struct flame_drawing {
	struct text *out;
	int top;
	uint32_t deepest;
	VEC(double) next_x; /* by depth: where the next branch begins */
};

/* A name has the same warm colour wherever it is. */
static struct short_text colour_of(const struct branch *branch)
{
	uint64_t hash = slice_hash(branch->function.name);
	struct short_text colour = { "#c9d6e8" };

	if (!branch->is_task)
		snprintf(colour.text, sizeof(colour.text), "#%02x%02x%02x", (unsigned)(230 + hash % 26),
			 (unsigned)(130 + (hash >> 16) % 100), (unsigned)(60 + (hash >> 32) % 50));
	return colour;
}

static void add_name(struct text *out, struct slice name, const struct svg_box *box)
{
	size_t room = (size_t)(MAX(box->width - TEXT_INSET, 0) / SVG_CHARACTER);
	SCOPED(text) shown = { 0 };

	if (room < SHORTEST_NAME)
		return;
	short_name(name, room, "…", &shown);
	svg_text(out, SVG_ON_BOX, box->x + TEXT_INSET, box->y, text_slice(&shown));
}

static bool add_branch(void *context, const struct outline *outline, const struct branch *branch,
		       const struct slice *path)
{
	struct flame_drawing *drawing = context;
	uint64_t weight = outline_weight(outline, branch);
	struct svg_box box = { .x = drawing->next_x.at[branch->depth - 1],
			       .y = drawing->top + (double)(branch->depth - 1) * SVG_LINE,
			       .width = outline_percent(outline, weight) / 100 * GRAPH_WIDTH,
			       .height = SVG_LINE - 1 };
	SCOPED(text) name = { 0 };
	SCOPED(text) tip = { 0 };

	(void)path;
	drawing->next_x.count = branch->depth;
	*vec_last(drawing->next_x) += box.width;
	vec_push(drawing->next_x, box.x);
	drawing->deepest = MAX(drawing->deepest, branch->depth);
	box.width -= MIN(box.width / 4, 0.5);
	branch_print_name(branch, &name);
	text_printf(&tip, "%s (%s)", text_terminated(&name), outline_weight_text(outline, weight).text);
	svg_box(drawing->out, box, colour_of(branch).text, text_slice(&tip));
	add_name(drawing->out, text_slice(&name), &box);
	return true;
}

void svg_write_flames(const struct calls *calls, const char *name, struct outline_style style, struct pruning pruning,
		      struct text *out)
{
	SCOPED(text) body = { 0 };
	SCOPED(text) doubts = { 0 };
	int y = SVG_MARGIN + SVG_LINE;

	pruning.least_percent = MAX(pruning.least_percent, 100 * LEAST_PIXELS / GRAPH_WIDTH);
	svg_text(&body, SVG_QUIET, SVG_MARGIN, SVG_MARGIN, slice_of(name));
	vec_each(profile, calls->profiles) {
		SCOPED(outline) outline = outline_of(calls, profile, style);
		SCOPED(text) title = { 0 };
		struct flame_drawing drawing = { .out = &body, .top = y + SVG_LINE + TEXT_INSET };

		outline_describe(&outline, &title);
		text_string(&title, style.is_bottom_up ? "; under each function are its callers" : "");
		svg_text(&body, SVG_TITLE, SVG_MARGIN, y, text_slice(&title));
		vec_push(drawing.next_x, SVG_MARGIN);
		outline_walk(&outline, pruning, add_branch, &drawing);
		vec_free(drawing.next_x);
		y = drawing.top + (int)drawing.deepest * SVG_LINE + SVG_MARGIN;
	}
	calls_describe_doubts(calls, "\n", &doubts);
	for (struct slice rest = text_slice(&doubts); rest.len; y += SVG_LINE)
		svg_text(&body, SVG_QUIET, SVG_MARGIN, y, slice_cut(&rest, '\n'));
	svg_write_document(text_slice(&body), y + SVG_MARGIN, out);
}
