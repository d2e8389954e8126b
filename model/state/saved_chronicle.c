#include "model/state/saved_chronicle.h"

#include "loader/reader.h"
#include "loader/saved_index.h"

/* Only the program that wrote them reads them, so plain structures will do. */
#define put_vec(out, vec) text_counted(out, (struct span){ (const char *)(vec).at, (vec).count * sizeof(*(vec).at) })

#define take_vec(in, vec)                                                          \
	do {                                                                       \
		struct span taken = varint_take_counted(in);                       \
		(vec).count = (vec).capacity = taken.len / sizeof(*(vec).at);      \
		(vec).at = taken.len ? memory_copy(taken.at, taken.len, 1) : NULL; \
	} while (0)

/* Labels are named from the kernel's symbols, which for perf may be others next time. */
static uint64_t symbols_identity(const struct chronicle *chronicle)
{
	struct source *source = chronicle->vocabulary->trace->recording->sources.at[0];

	return source->reader->scan ? symbols_digest(target_symbols(&source->target)) : 0;
}

/* Only a pass finds these kinds; the others come from the index. */
static const enum gap_kind learned_gaps[] = { CONTRADICTED, OFFLINE };

static void put_gaps(const struct gap_sets *sets, struct text *out)
{
	for (size_t i = 0; i < COUNT_OF(learned_gaps); i++)
		put_vec(out, sets->by_kind[__builtin_ctz(learned_gaps[i])].gaps);
}

static void take_gaps(struct gap_sets *sets, struct varints *in)
{
	for (size_t i = 0; i < COUNT_OF(learned_gaps); i++) {
		struct gap_set *set = &sets->by_kind[__builtin_ctz(learned_gaps[i])];

		gap_set_free(set);
		take_vec(in, set->gaps);
	}
}

void chronicle_save(const struct chronicle *chronicle, struct text *out)
{
	const struct coverage *coverage = chronicle_coverage(chronicle, 0);

	text_varint(out, symbols_identity(chronicle));
	string_table_save(&chronicle->vocabulary->labels.texts, out);
	text_varint(out, coverage->seems_filtered);
	put_vec(out, coverage->revisions);
	put_gaps(&coverage->any_cpu, out);
	put_vec(out, chronicle->lives);
	put_vec(out, chronicle->checkpoints);
	text_counted(out, text_span(&chronicle->checkpoint_bytes));
	for (size_t cpu = 0; cpu < chronicle->sources->cells.count; cpu++) {
		const struct cell *cells = chronicle->sources->cells.at[cpu];

		put_gaps(&coverage->cpus.at[cpu].gaps, out);
		text_counted(out,
			     (struct span){ (const char *)cells, cells ? chronicle->scale.count * sizeof(*cells) : 0 });
	}
}

static bool take_chronicle(struct chronicle *chronicle, struct varints *in)
{
	struct coverage *coverage = chronicle->vocabulary->sources;

	string_table_load(&chronicle->vocabulary->labels.texts, in);
	coverage->seems_filtered = varint_take(in);
	take_vec(in, coverage->revisions);
	take_gaps(&coverage->any_cpu, in);
	take_vec(in, chronicle->lives);
	take_vec(in, chronicle->checkpoints);
	text_add(&chronicle->checkpoint_bytes, varint_take_counted(in));
	while (in->rest.len) {
		take_gaps(&coverage_cpu(coverage, chronicle->sources->cells.count)->gaps, in);
		struct span cells = varint_take_counted(in);
		bool has_cells = cells.len == chronicle->scale.count * sizeof(struct cell);

		if (cells.len && !has_cells)
			varints_fail(in);
		vec_push(chronicle->sources->cells, has_cells ? memory_copy(cells.at, cells.len, 1) : NULL);
	}
	return !in->has_failed && chronicle->checkpoints.count && chronicle->checkpoints.at[0].is_whole &&
	       chronicle->sources->cells.count == coverage->cpus.count;
}

struct chronicle *chronicle_get(struct trace *trace, const struct progress *progress)
{
	struct saved_index *index = trace->recording->saved_index;
	SCOPED(text) bytes = { 0 };

	if (!index || !saved_index_model(index, &bytes))
		return chronicle_make(trace, 0, progress);
	struct chronicle *chronicle = chronicle_new(trace);

	struct varints in = { text_span(&bytes) };
	bool has_same_symbols = varint_take(&in) == symbols_identity(chronicle);

	if (has_same_symbols && take_chronicle(chronicle, &in))
		return chronicle;
	if (has_same_symbols)
		saved_index_reject(index);
	chronicle_free(chronicle);
	return chronicle_make(trace, 0, progress);
}
