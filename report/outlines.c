#include "report/outlines.h"

#include <stdio.h>

#include "base/text/number.h"
#include "model/times.h"
#include "report/tree.h"

enum { FLUSH_SIZE = 1 << 20 };

struct writing {
	enum row_format format;
	struct text *out;
	bool (*flush)(struct slice text);
};

void outlines_begin(enum row_format format, struct text *out)
{
	if (format == FORMAT_CSV)
		text_string(out, "profile,depth,name,total,self,count,partial,object\n");
}

struct branch_figures outline_figures(const struct outline *outline, const struct branch *branch)
{
	static const struct short_text none = { "-" };
	uint64_t count = outline_count(outline, branch);

	return (struct branch_figures){ .total = outline_weight_text(outline, branch->total),
					.self = branch->sums.count ? outline_weight_text(outline, branch->sums.self)
								   : none,
					.count = count ? grouped(count) : none };
}

const char *outline_count_title(const struct outline *outline)
{
	return outline->profile->kind == PROFILE_GRAPH ? "CALLS" : "COUNT";
}

const char *outline_name_title(const struct outline *outline)
{
	return outline->style.is_bottom_up ? "FUNCTION, AND ITS CALLERS" : "FUNCTION";
}

static void add_line(const struct outline *outline, const struct branch *branch, struct text *out)
{
	struct branch_figures figures = outline_figures(outline, branch);

	text_printf(out, "%11s %11s %11s  %*s", figures.total.text, figures.self.text, figures.count.text,
		    2 * (int)(branch->depth - 1), "");
	branch_print_name(branch, out);
	if (outline->profile->kind == PROFILE_GRAPH && branch->sums.partial)
		text_printf(out, "  (+%s partial)", grouped(branch->sums.partial).text);
	text_char(out, '\n');
}

static void add_unsigned(struct tree *record, const char *name, uint64_t value)
{
	if (tree_begin_number(record, name, true))
		text_unsigned(record->out, value);
}

static void add_record(enum row_format format, const struct outline *outline, const struct branch *branch,
		       const struct slice *path, struct text *out)
{
	struct tree record = { .format = format, .out = out };

	tree_open(&record, "branch");
	tree_text(&record, "profile", outline->profile->name);
	add_unsigned(&record, "depth", branch->depth - 1);
	tree_slice(&record, "name", branch->function.name);
	tree_texts(&record, "path", path, branch->depth);
	add_unsigned(&record, "total", branch->total);
	add_unsigned(&record, "self", branch->sums.self);
	add_unsigned(&record, "count", outline_count(outline, branch));
	add_unsigned(&record, "partial", branch->sums.partial);
	tree_text(&record, "object", branch->function.object.len ? branch->function.object.at : NULL);
	tree_close(&record);
}

static bool add_branch(void *context, const struct outline *outline, const struct branch *branch,
		       const struct slice *path)
{
	const struct writing *writing = context;
	struct text *out = writing->out;

	if (writing->format == FORMAT_TEXT)
		add_line(outline, branch, out);
	else
		add_record(writing->format, outline, branch, path, out);
	if (out->len < FLUSH_SIZE)
		return true;
	struct slice text = text_slice(out);

	out->len = 0;
	return writing->flush(text);
}

bool outlines_add(enum row_format format, struct outline *outline, struct pruning pruning, struct text *out,
		  bool (*flush)(struct slice text))
{
	if (format == FORMAT_TEXT) {
		outline_describe(outline, out);
		text_printf(out, "\n%11s %11s %11s  %s\n", "TOTAL", "SELF", outline_count_title(outline),
			    outline_name_title(outline));
	}
	struct writing writing = { .format = format, .out = out, .flush = flush };

	return outline_walk(outline, pruning, add_branch, &writing);
}

void outline_describe(const struct outline *outline, struct text *out)
{
	static const char *const nouns[] = { "call", "sample", "event" };
	const struct profile *profile = outline->profile;

	text_printf(out, "%s: %s %s%s", profile->name, grouped(profile->count).text, nouns[profile->kind],
		    plural(profile->count));
	if (profile->kind == PROFILE_GRAPH)
		text_printf(out, ", %s", outline_weight_text(outline, outline->branches.at[OUTLINE_ROOT].total).text);
}

struct short_text outline_weight_text(const struct outline *outline, uint64_t weight)
{
	struct short_text percent;

	if (outline->profile->kind == PROFILE_GRAPH)
		return duration_text((int64_t)weight, false);
	snprintf(percent.text, sizeof(percent.text), "%.2f%%", outline_percent(outline, weight));
	return percent;
}
