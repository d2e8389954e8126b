#include "report/outlines.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text/escape.h"
#include "base/text/number.h"
#include "model/times.h"

enum { FLUSH_SIZE = 1 << 20 };

struct writing {
	enum row_format format;
	struct text *out;
	bool (*flush)(struct slice text);
};

void outlines_begin(enum row_format format, struct text *out)
{
	if (format == FORMAT_CSV)
		text_string(out, "profile,depth,name,total,self,count,partial\n");
}

static void add_line(const struct outline *outline, const struct branch *branch, struct text *out)
{
	bool is_graph = outline->profile->kind == PROFILE_GRAPH;
	uint64_t count = outline_count(outline, branch);

	text_printf(out, "%11s %11s %11s  %*s%.*s", outline_weight_text(outline, branch->total).text,
		    branch->sums.count ? outline_weight_text(outline, branch->sums.self).text : "-",
		    count ? grouped(count).text : "-", 2 * (int)(branch->depth - 1), "", SLICE_ARGS(branch->name));
	if (is_graph && branch->sums.partial)
		text_printf(out, "  (+%s partial)", grouped(branch->sums.partial).text);
	text_char(out, '\n');
}

static void add_cell(struct slice text, struct text *out)
{
	size_t start = out->len;

	text_add(out, text);
	escape_csv_cell(out, start);
}

static void add_record(enum row_format format, const struct outline *outline, const struct branch *branch,
		       const struct slice *path, struct text *out)
{
	bool is_json = format == FORMAT_JSONL;

	if (is_json) {
		text_string(out, "{\"profile\":");
		escape_as_json(out, slice_of(outline->profile->name));
		text_printf(out, ",\"depth\":%u,\"name\":", branch->depth - 1);
		escape_as_json(out, branch->name);
		for (uint32_t i = 0; i < branch->depth; i++) {
			text_string(out, i ? "," : ",\"path\":[");
			escape_as_json(out, path[i]);
		}
	} else {
		add_cell(slice_of(outline->profile->name), out);
		text_printf(out, ",%u,", branch->depth - 1);
		add_cell(branch->name, out);
	}
	text_printf(out,
		    is_json ? "],\"total\":%" PRIu64 ",\"self\":%" PRIu64 ",\"count\":%" PRIu64 ",\"partial\":%" PRIu64
			      "}\n"
			    : ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n",
		    branch->total, branch->sums.self, outline_count(outline, branch), branch->sums.partial);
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
		text_printf(out, "\n%11s %11s %11s  %s\n", "TOTAL", "SELF",
			    outline->profile->kind == PROFILE_GRAPH ? "CALLS" : "COUNT",
			    outline->style.is_bottom_up ? "FUNCTION, AND ITS CALLERS" : "FUNCTION");
	}
	return outline_walk(outline, pruning, add_branch, &(struct writing){ format, out, flush });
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
