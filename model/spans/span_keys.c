#include "model/spans/span_keys.h"

#include "model/spans/digests.h"
#include "model/stats/key_values.h"

const char *const span_key_names[SPAN_KEY_COUNT] = {
	[SPAN_KEY_NAME] = "name", [SPAN_KEY_PRIORITY] = "prio", [SPAN_KEY_STACK] = "stack", [SPAN_KEY_STATE] = "state"
};

/* A wakeup's row belongs to the waker, so these must not be read from the rows. */
static bool is_spans_own(const struct group_key *key)
{
	if (key->kind == BY_EXTRA)
		return !span_key_is(key, SPAN_KEY_STACK);
	return key->kind == BY_CPU || key->kind == BY_PID || key->kind == BY_COMM || key->kind == BY_FILE;
}

static void find_applicable_keys(struct span_keys *keys)
{
	const struct catalog *catalog = &keys->trace->recording->catalog;

	keys->applicable = NEW_ARRAY(uint8_t, catalog->types.count);
	for (size_t i = 0; i < keys->query.keys.count; i++) {
		const struct group_key *key = &keys->query.keys.at[i];

		if (is_spans_own(key))
			continue;
		keys->reads_rows = true;
		for (size_t type = TYPE_FIRST_EVENT; type < catalog->types.count; type++)
			if (!key->expression || expression_may_apply(key->expression, catalog->types.at[type]))
				keys->applicable[type] |= 1U << i;
	}
}

struct span_keys *span_keys_new(struct trace *trace, const struct span_kind *kind, const char *list, struct error *err)
{
	struct span_keys *keys = NEW(struct span_keys);

	keys->trace = trace;
	keys->kind = kind;
	keys->query.extra_keys = span_key_names;
	keys->query.extra_key_count = kind->is_sleep ? SPAN_KEY_COUNT : SPAN_KEY_STATE;
	if (!stats_query_set_keys(&keys->query, trace, slice_of(list), err)) {
		span_keys_free(keys);
		return NULL;
	}
	find_applicable_keys(keys);
	return keys;
}

void span_keys_free(struct span_keys *keys)
{
	if (!keys)
		return;
	stats_query_free(&keys->query);
	free(keys->applicable);
	combinations_free(&keys->combinations);
	idmap_free(&keys->digests);
	vec_free(keys->group_numbers);
	text_free(&keys->scratch);
	free(keys);
}

const struct row *row_with_stack(struct trace *trace, const struct row *row, struct held_row *next)
{
	struct position at = row->position;

	if (row_has_chain(row))
		return row;
	if (!trace_step_on_cpu(trace, &at, FORWARD) ||
	    recording_type(trace->recording, trace_key(trace, &at)->type)->role != ROLE_KERNEL_STACK)
		return NULL;
	*next = trace_row(trace, &at);
	return !next->row.gap_row && next->row.task == row->task ? &next->row : NULL;
}

static bool hash_stack(struct trace *trace, struct formatter *formatter, const struct row *row, uint64_t *hash)
{
	SCOPED(held_row) next = { 0 };
	const struct row *stack = row_with_stack(trace, row, &next);

	if (stack)
		*hash = slice_hash(formatter_frames(formatter, stack).words);
	return stack;
}

static struct label stack_label(struct span_keys *keys, struct formatter *formatter, const struct row *row)
{
	SCOPED(held_row) next = { 0 };
	const struct row *stack = row_with_stack(keys->trace, row, &next);

	if (!stack)
		return UNKNOWN_LABEL;
	struct frames frames = formatter_frames(formatter, stack);

	keys->scratch.len = 0;
	for (const struct frame *frame; (frame = frames_next(&frames)) && frames.place.privilege == PRIVILEGE_KERNEL;) {
		text_string(&keys->scratch, keys->scratch.len ? FRAME_SEPARATOR : "");
		frame_print_name(frame, &keys->scratch);
	}
	return keys->scratch.len ? label_of_text(text_slice(&keys->scratch)) : UNKNOWN_LABEL;
}

uint64_t span_keys_digest(const struct span_keys *keys, struct formatter *formatter, const struct row *row)
{
	unsigned applicable = keys->applicable[row->type->number];

	if (!applicable || row->gap_row)
		return NO_DIGEST;
	/* How a value is shown depends on its event type, and on where its buffer's kernel lay. */
	uint64_t hash = hash_mixed(0, (uint64_t)row->stream->buffer->number << 16 | row->type->number);
	bool has_any = false, is_final = true;

	for (size_t i = 0; i < keys->query.keys.count; i++) {
		const struct group_key *key = &keys->query.keys.at[i];
		uint64_t part = 0;
		bool has_value;

		if (is_spans_own(key))
			continue;
		if (span_key_is(key, SPAN_KEY_STACK)) {
			has_value = hash_stack(keys->trace, formatter, row, &part);
		} else {
			has_value = (applicable >> i & 1) && key_hash_row(key, formatter, row, &part);
			is_final &= has_value;
		}
		has_any |= has_value;
		hash = hash_mixed(hash_mixed(hash, has_value), part);
	}
	if (!has_any)
		return NO_DIGEST;
	return hash << 2 | DIGEST_HAS_ANY | (is_final ? DIGEST_IS_FINAL : 0);
}

static struct label own_label(struct span_keys *keys, const struct group_key *key, struct formatter *formatter,
			      struct labels *labels, const struct span *span)
{
	const struct source *source = keys->trace->recording->sources.at[span->source];

	if (span_key_is(key, SPAN_KEY_NAME))
		return label_of_text(slice_of(labels_text(labels, span->label)));
	if (span_key_is(key, SPAN_KEY_STATE))
		return label_of_text(slice_of(status_names[span->status]));
	if (span_key_is(key, SPAN_KEY_PRIORITY))
		return label_of_integer(span->priority != NO_PRIORITY, span->priority);
	if (key->kind == BY_CPU)
		return label_of_integer(span->cpu != CPU_UNKNOWN, span->cpu);
	if (key->kind == BY_PID)
		return label_of_integer(task_is_recorded(span->task), span->task);
	if (key->kind == BY_COMM)
		return label_of_task(formatter_label(formatter, source, span->task, span_naming(keys->kind, span)));
	return label_of_text(slice_of(source->name));
}

static struct label event_label(struct span_keys *keys, const struct group_key *key, struct formatter *formatter,
				const struct row *begin, const struct row *end)
{
	/* A cut may lack the beginning, which might have had another value than the end. */
	if (!begin->type || begin->gap_row || end->gap_row)
		return UNKNOWN_LABEL;
	if (span_key_is(key, SPAN_KEY_STACK))
		return stack_label(keys, formatter, begin);
	struct label label = key_label_row(key, formatter, begin, &keys->scratch);

	return label.kind != LABEL_UNKNOWN ? label : key_label_row(key, formatter, end, &keys->scratch);
}

static uint32_t find_combination(struct span_keys *keys, struct formatter *formatter, struct labels *labels,
				 const struct span *span)
{
	SCOPED(held_row) begin = { 0 };
	SCOPED(held_row) end = { 0 };
	uint32_t numbers[MOST_GROUP_KEYS];

	/* No event begins a timer's span either, so its end stands for both. */
	bool has_only_end = span->is_one_event || keys->kind->is_timer;

	if (keys->reads_rows && (span->begin.stream != NOT_IN_RECORDING || has_only_end)) {
		begin = trace_row(keys->trace, has_only_end ? &span->end : &span->begin);
		end = trace_row(keys->trace, &span->end);
	}
	for (size_t i = 0; i < keys->query.keys.count; i++) {
		const struct group_key *key = &keys->query.keys.at[i];
		struct label label = is_spans_own(key) ? own_label(keys, key, formatter, labels, span)
						       : event_label(keys, key, formatter, &begin.row, &end.row);

		numbers[i] = combinations_add_label(&keys->combinations, label);
	}
	return combinations_find(&keys->combinations, numbers, keys->query.keys.count);
}

uint32_t span_keys_classify(struct span_keys *keys, struct formatter *formatter, struct labels *labels,
			    const struct span *span)
{
	uint64_t digest = hash_mixed(span->digest, span->begin.stream == NOT_IN_RECORDING);

	vec_each(key, keys->query.keys) {
		if (is_spans_own(key))
			digest = hash_mixed(digest, label_hash(own_label(keys, key, formatter, labels, span)));
	}
	uint32_t number = idmap_add(&keys->digests, digest);

	if (UNLIKELY(number == keys->group_numbers.count)) {
		uint32_t combination = find_combination(keys, formatter, labels, span);

		vec_push(keys->group_numbers, combination);
	}
	return keys->group_numbers.at[number];
}

struct label span_keys_label(const struct span_keys *keys, uint32_t combination, size_t key)
{
	return combinations_label(&keys->combinations, combination, key);
}

void span_keys_identify(const struct span_keys *keys, uint32_t combination, struct text *out)
{
	for (size_t i = 0; i < keys->query.keys.count; i++) {
		struct label label = span_keys_label(keys, combination, i);

		text_printf(out, "\n%d:", label.kind);
		label_print(label, out);
	}
}
