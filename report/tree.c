#include "report/tree.h"

#include "base/text/escape.h"
#include "base/text/number.h"

static struct tree_level *current(struct tree *tree)
{
	return &tree->levels[tree->depth - 1];
}

void tree_open(struct tree *tree, const char *element)
{
	struct tree_level *parent = tree->depth ? current(tree) : NULL;

	if (tree->format == FORMAT_JSONL)
		text_string(tree->out, parent && parent->has_items ? ",{" : "{");
	if (tree->format == FORMAT_XML)
		text_printf(tree->out, "%s%*s<%s", parent && !parent->has_children ? ">\n" : "",
			    2 * (int)tree->depth + 2, "", element);
	if (parent)
		parent->has_children = parent->has_items = true;
	tree->levels[tree->depth++] = (struct tree_level){ .element = element };
}

void tree_close(struct tree *tree)
{
	const struct tree_level *level = &tree->levels[--tree->depth];

	if (tree->format == FORMAT_XML && level->has_children)
		text_printf(tree->out, "%*s</%s>\n", 2 * (int)tree->depth + 2, "", level->element);
	else if (tree->format == FORMAT_XML)
		text_string(tree->out, "/>\n");
	else if (tree->format == FORMAT_JSONL)
		text_char(tree->out, '}');
	if (tree->format != FORMAT_XML && !tree->depth)
		text_char(tree->out, '\n');
}

/* Returns false if no value is to follow. */
static bool begin_member(struct tree *tree, const char *name, bool is_known)
{
	const char *comma = current(tree)->has_members ? "," : "";

	current(tree)->has_members = true;
	if (tree->format == FORMAT_JSONL) {
		text_string(tree->out, comma);
		escape_as_json(tree->out, slice_of(name));
		text_string(tree->out, is_known ? ":" : ":null");
	} else if (tree->format == FORMAT_XML && is_known) {
		text_printf(tree->out, " %s=\"", name);
	} else if (tree->format == FORMAT_CSV && tree->depth == 1) {
		text_string(tree->out, comma);
	}
	return is_known && (tree->format != FORMAT_CSV || tree->depth == 1);
}

bool tree_open_member(struct tree *tree, const char *name, bool is_known)
{
	current(tree)->has_items = false;
	if (begin_member(tree, name, is_known))
		tree_open(tree, name);
	return is_known;
}

void tree_open_list(struct tree *tree, const char *name)
{
	current(tree)->has_items = false;
	if (tree->format == FORMAT_JSONL && begin_member(tree, name, true))
		text_char(tree->out, '[');
}

void tree_close_list(struct tree *tree)
{
	if (tree->format == FORMAT_JSONL)
		text_char(tree->out, ']');
}

void tree_number(struct tree *tree, const char *name, bool is_known, int64_t value)
{
	if (!begin_member(tree, name, is_known))
		return;
	text_signed(tree->out, value);
	if (tree->format == FORMAT_XML)
		text_char(tree->out, '"');
}

void tree_flag(struct tree *tree, const char *name, bool value)
{
	if (begin_member(tree, name, true))
		text_printf(tree->out, "%s%s", value ? "true" : "false", tree->format == FORMAT_XML ? "\"" : "");
}

bool tree_begin_number(struct tree *tree, const char *name, bool is_known)
{
	return begin_member(tree, name, is_known);
}

void tree_slice(struct tree *tree, const char *name, struct slice text)
{
	if (!begin_member(tree, name, true))
		return;
	size_t start = tree->out->len;

	if (tree->format == FORMAT_JSONL) {
		escape_as_json(tree->out, text);
	} else if (tree->format == FORMAT_XML) {
		escape_as_xml(tree->out, text);
		text_char(tree->out, '"');
	} else {
		escape_for_display(tree->out, text);
		escape_csv_cell(tree->out, start);
	}
}

void tree_text(struct tree *tree, const char *name, const char *text)
{
	if (text)
		tree_slice(tree, name, slice_of(text));
	else
		begin_member(tree, name, false);
}

void tree_texts(struct tree *tree, const char *name, const struct slice *texts, size_t count)
{
	if (tree->format != FORMAT_JSONL)
		return;
	tree_open_list(tree, name);
	for (size_t i = 0; i < count; i++) {
		text_string(tree->out, i ? "," : "");
		escape_as_json(tree->out, texts[i]);
	}
	tree_close_list(tree);
}
