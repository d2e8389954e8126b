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

void chronicle_save(const struct chronicle *chronicle, struct text *out)
{
	text_varint(out, symbols_identity(chronicle));
	string_table_save(&chronicle->vocabulary->labels.texts, out);
	text_varint(out, chronicle->sources->seems_filtered);
	put_vec(out, chronicle->lives);
	put_vec(out, chronicle->checkpoints);
	text_counted(out, text_span(&chronicle->checkpoint_bytes));
	vec_each(cpu, chronicle->sources->cpus) {
		put_vec(out, cpu->gaps);
		text_counted(out, (struct span){ (const char *)cpu->cells,
						 cpu->cells ? chronicle->scale.count * sizeof(struct cell) : 0 });
	}
}

static bool take_chronicle(struct chronicle *chronicle, struct varints *in)
{
	string_table_load(&chronicle->vocabulary->labels.texts, in);
	chronicle->sources->seems_filtered = varint_take(in);
	take_vec(in, chronicle->lives);
	take_vec(in, chronicle->checkpoints);
	text_add(&chronicle->checkpoint_bytes, varint_take_counted(in));
	while (in->rest.len) {
		struct cpu_record record = { 0 };

		take_vec(in, record.gaps);
		struct span cells = varint_take_counted(in);

		if (cells.len == chronicle->scale.count * sizeof(struct cell))
			record.cells = memory_copy(cells.at, cells.len, 1);
		else if (cells.len)
			varints_fail(in);
		vec_push(chronicle->sources->cpus, record);
	}
	return !in->has_failed && chronicle->checkpoints.count && chronicle->checkpoints.at[0].is_whole &&
	       chronicle->sources->cpus.count >= chronicle->vocabulary->sources->cpu_count;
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
