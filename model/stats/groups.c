#include "model/stats/groups.h"

#include "base/text/number.h"

void groups_free(struct groups *groups)
{
	vec_each(group, groups->all)
		distribution_free(&group->values);
	vec_free(groups->all);
	string_table_free(&groups->labels);
	for (size_t i = 0; i < MOST_GROUP_KEYS; i++)
		idmap_free(&groups->prefixes[i]);
	text_free(&groups->scratch);
}

/* A label is kept as a string: its kind, and then its text, or its sign and bits. */
uint32_t groups_add_label(struct groups *groups, struct label label)
{
	struct text *bytes = &groups->scratch;

	bytes->len = 0;
	text_char(bytes, (char)label.kind);
	if (label.kind < LABEL_TEXT) {
		text_char(bytes, (char)label.number.is_negative);
		text_binary(bytes, label.number.bits, sizeof(uint64_t), false);
	} else {
		text_add(bytes, label.text);
	}
	return string_table_add(&groups->labels, text_slice(bytes));
}

struct label groups_label(const struct groups *groups, uint32_t number)
{
	struct slice bytes = groups->labels.all.at[number];
	struct label label = { .kind = bytes.at[0], .text = slice_from(bytes, 1) };

	if (label.kind < LABEL_TEXT)
		label = (struct label){ .kind = label.kind,
					.number = { .bits = load_u64(bytes.at + 2, false),
						    .is_negative = bytes.at[1] } };
	return label;
}

/* Of equal values the earliest is kept, so that nothing depends on which thread saw which. */
static void note_extremes(struct group *group, int64_t min, const struct position *least, int64_t max,
			  const struct position *greatest)
{
	const struct distribution *values = &group->values;

	if (!values->count || min < values->min || (min == values->min && position_before(least, &group->least)))
		group->least = *least;
	if (!values->count || max > values->max || (max == values->max && position_before(greatest, &group->greatest)))
		group->greatest = *greatest;
}

void group_add_value(struct group *group, int64_t value, const struct position *position)
{
	note_extremes(group, value, position, value, position);
	distribution_add(&group->values, value);
}

void group_merge(struct group *into, const struct group *from)
{
	if (!into->count)
		into->example = from->example;
	into->count += from->count;
	if (!from->values.count)
		return;
	note_extremes(into, from->values.min, &from->least, from->values.max, &from->greatest);
	distribution_merge(&into->values, &from->values);
}

void groups_merge(struct groups *into, const struct groups *from, size_t key_count)
{
	uint32_t labels[MOST_GROUP_KEYS];

	vec_each(group, from->all) {
		for (size_t i = 0; i < key_count; i++)
			labels[i] = string_table_add(&into->labels, from->labels.all.at[group->labels[i]]);
		group_merge(groups_find(into, labels, key_count), group);
	}
}

int label_order(struct label a, struct label b)
{
	if (a.kind < LABEL_TEXT && b.kind < LABEL_TEXT && number_order(a.number, b.number))
		return number_order(a.number, b.number);
	if (a.kind != b.kind)
		return a.kind < b.kind ? -1 : 1;
	return a.kind == LABEL_TEXT ? slice_order(a.text, b.text) : 0;
}

void label_print(struct label label, struct text *out)
{
	if (label.kind == LABEL_NUMBER)
		text_integer(out, label.number.bits, label.number.is_negative);
	else if (label.kind == LABEL_ADDRESS)
		text_prefixed_hex(out, label.number.bits);
	else
		text_add(out, label.text);
}
