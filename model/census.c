#include "model/census.h"

#include "base/escape.h"
#include "base/number.h"
#include "model/sweep.h"

enum { MOST_NAMES_LISTED = 4 };

static void add_events(struct census *census, enum facet facet, int32_t value, uint32_t events)
{
	uint32_t number = idmap_add(&census->numbers[facet], (uint32_t)value);

	if (number == census->entries[facet].count)
		vec_push(census->entries[facet], (struct census_entry){ value });
	census->entries[facet].at[number].events += events;
}

static void count_block(void *context, struct block *block, const struct picks *picks)
{
	struct census *census = context;
	const struct summary *summary = block_summary(block);

	vec_reserve(census->key_counts, summary->key_count);
	uint32_t *counts = census->key_counts.at;

	picks_count_keys(picks, summary, counts);
	for (uint32_t i = 0; i < summary->key_count; i++) {
		const struct key *key = &summary->dictionary[i];
		int32_t task = block_resolve_task(block, key->task);

		if (!counts[i] || type_number_is_mark(key->type))
			continue;
		census->events += counts[i];
		add_events(census, FACET_EVENT, key->type, counts[i]);
		add_events(census, FACET_BUFFER, (int32_t)block->stream->buffer->number, counts[i]);
		if (task >= 0)
			add_events(census, FACET_TASK, task, counts[i]);
		if (key->cpu != CPU_UNKNOWN)
			add_events(census, FACET_CPU, key->cpu, counts[i]);
	}
}

/* A task's latest few different names, the latest first. */
struct recent_names {
	struct task_name names[MOST_NAMES_LISTED];
	size_t count;
};

static void remember_name(void *context, const struct task_name *name)
{
	struct recent_names *recent = context;
	size_t at = 0;

	while (at < recent->count && !task_name_equal(&recent->names[at], name))
		at++;
	recent->count += at == recent->count && at < MOST_NAMES_LISTED;
	memmove(recent->names + 1, recent->names, MIN(at, MOST_NAMES_LISTED - 1) * sizeof(*name));
	recent->names[0] = *name;
}

static void describe_task(struct trace *trace, int32_t task, struct text *out)
{
	struct recent_names recent = { 0 };

	if (task)
		names_visit(trace->names, task, remember_name, &recent);
	escape_for_display(out, span_of(recent.count ? recent.names[0].text : task ? "<...>" : "<idle>"));
	text_char(out, '-');
	text_signed(out, task);
	for (size_t i = 1; i < recent.count; i++) {
		text_string(out, i == 1 ? "  was " : ", ");
		escape_for_display(out, span_of(recent.names[i].text));
	}
}

static void describe(struct trace *trace, enum facet facet, int32_t value, struct text *out)
{
	if (facet == FACET_EVENT)
		type_full_name(recording_type(trace->recording, (uint16_t)value), out);
	else if (facet == FACET_TASK)
		describe_task(trace, value, out);
	else if (facet == FACET_CPU)
		text_printf(out, "CPU %d", value);
	else
		buffer_full_title(trace->recording->buffers.at[value], out);
}

static int by_value(const void *a, const void *b)
{
	const struct census_entry *first = a, *second = b;

	return (first->value > second->value) - (first->value < second->value);
}

static int busiest_first(const void *a, const void *b)
{
	const struct census_entry *first = a, *second = b;

	return first->events == second->events ? by_value(a, b) : first->events > second->events ? -1 : 1;
}

/* Two files may have the same event, and no selector tells them apart. */
static void join_namesakes(struct census *census)
{
	struct census_entry *entries = census->entries[FACET_EVENT].at;
	size_t kept = 0;

	vec_each(entry, census->entries[FACET_EVENT]) {
		size_t same = 0;

		while (same < kept && strcmp(entries[same].label, entry->label) != 0)
			same++;
		if (same < kept)
			entries[same].events += entry->events;
		else
			entries[kept++] = *entry;
	}
	census->entries[FACET_EVENT].count = kept;
}

static void label_and_sort(void *context)
{
	struct census *census = context;
	SCOPED(text) label = { 0 };

	for (enum facet facet = 0; facet < FACET_COUNT; facet++) {
		vec_each(entry, census->entries[facet]) {
			label.len = 0;
			describe(census->survey.trace, facet, entry->value, &label);
			entry->label = arena_string(&census->arena, text_span(&label));
		}
		if (facet == FACET_EVENT)
			join_namesakes(census);
		if (census->entries[facet].at)
			qsort(census->entries[facet].at, census->entries[facet].count, sizeof(struct census_entry),
			      facet == FACET_EVENT || facet == FACET_TASK ? busiest_first : by_value);
	}
}

struct census *census_new(struct trace *trace, struct selection *selection)
{
	struct census *census = NEW(struct census);

	census->survey = (struct survey){ trace, selection, count_block, label_and_sort, census };
	return census;
}

void census_free(struct census *census)
{
	if (!census)
		return;
	survey_stop(&census->survey);
	for (enum facet facet = 0; facet < FACET_COUNT; facet++) {
		vec_free(census->entries[facet]);
		idmap_free(&census->numbers[facet]);
	}
	vec_free(census->key_counts);
	arena_free(&census->arena);
	free(census);
}

bool census_has(const struct census *census, enum facet facet, int32_t value)
{
	return idmap_find(&census->numbers[facet], (uint32_t)value) != IDMAP_ABSENT;
}
