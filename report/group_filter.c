/* Writes the filter that leads from a row of statistics to its events. */
#include "loader/kernel/context_flags.h"
#include "model/filter/phrases.h"
#include "report/stats_table.h"

/* Writes a selector for the types that were counted, and that agree with @row in the keys "event" and "system". */
static void phrase_types(const struct statistics *statistics, const struct row *row, struct text *out)
{
	const struct recording *recording = statistics->trace->recording;
	bool by_event = false, by_system = false;
	VEC(int32_t) types = { 0 };

	vec_each(key, statistics->query->keys) {
		by_event |= key->kind == BY_EVENT;
		by_system |= key->kind == BY_SYSTEM;
	}
	vec_each(type, recording->catalog.types)
		if (by_event ? *type == row->type
			     : statistics->counted_types[(*type)->number] &&
				       (by_system ? strcmp(type_plain_system(*type), type_plain_system(row->type)) == 0
						  : !!statistics->lacking))
			vec_push(types, (*type)->number);
	phrase_dimension(recording, DIMENSION_EVENT, types.at, types.count, out);
	vec_free(types);
}

/* A flag of one system call has the value of a plain number in another. */
static bool is_named_by_some_call(const struct statistics *statistics, const struct group_key *key)
{
	vec_each(type, statistics->trace->recording->catalog.types)
		if (statistics->counted_types[(*type)->number] && expression_has_syscall_names(key->expression, *type))
			return true;
	return false;
}

static void phrase_expression(const struct statistics *statistics, const struct group_key *key, struct label label,
			      const struct row *row, struct text *out)
{
	bool is_plain = !strpbrk(key->source, "!%&*+-/<=>^|~:");

	text_printf(out, is_plain ? "%s == " : "(%s) == ", key->source);
	if (label.kind == LABEL_TEXT) {
		filter_quote(label.text, out);
		return;
	}
	label_print(label, out);
	/* Beside TIME a bare number would be seconds. */
	if (strstr(key->source, "TIME") && !trace_is_in_ticks(statistics->trace))
		text_string(out, "ns");
	/* Under another condition the same number may have a name, and then it is in the group of that name. */
	if (expression_has_conditional_names(key->expression, row->type) || is_named_by_some_call(statistics, key))
		text_printf(out, " && %s =~ \"^(-?[0-9][0-9a-fx]*)?$\"", key->source);
}

static void phrase_key(const struct statistics *statistics, const struct group_key *key, struct label label,
		       struct formatter *formatter, const struct row *row, struct text *out)
{
	struct context_flags context = context_flags_of(row->type, row->payload);

	switch (key->kind) {
	case BY_CPU:
	case BY_PID:
		text_printf(out, label.kind == LABEL_UNKNOWN ? "!(%s >= -1)" : "%s == ",
			    key->kind == BY_CPU ? "CPU" : "PID");
		label_print(label, out);
		break;
	case BY_COMM:
		text_string(out, "COMM == ");
		filter_quote(formatter_row_label(formatter, row)->shown, out);
		break;
	case BY_BUFFER:
		phrase_dimension(row->stream->recording, DIMENSION_BUFFER,
				 &(int32_t){ (int32_t)row->stream->buffer->number }, 1, out);
		break;
	case BY_FILE:
		text_string(out, "FILE == ");
		filter_quote(slice_of(row->stream->source->name), out);
		break;
	case BY_CONTEXT:
		text_printf(out, "common_flags == %u", context.flags);
		if (!context.lacks_count)
			text_printf(out, " && common_preempt_count == %u", context.preempt_count);
		break;
	default:
		phrase_expression(statistics, key, label, row, out);
	}
}

void stats_phrase_group(const struct statistics *statistics, const struct group *group, struct formatter *formatter,
			struct text *out)
{
	const struct stats_query *query = statistics->query;
	SCOPED(held_row) held = trace_row(statistics->trace, &group->example);
	size_t start = out->len;

	phrase_types(statistics, &held.row, out);
	const char *between = out->len > start ? ": " : "";

	for (size_t i = 0; i < query->keys.count; i++) {
		if (query->keys.at[i].kind <= BY_SYSTEM)
			continue;
		text_string(out, between);
		phrase_key(statistics, &query->keys.at[i], statistics_label(statistics, group, i), formatter, &held.row,
			   out);
		between = " && ";
	}
	/* This also fails where the measure has no value, as after a division by zero. */
	if (statistics->out_of_range || statistics->has_failed_measure)
		text_printf(out, "%s(%s) / 1 <= 0x7fffffffffffffff", between, query->measure_text);
}
