#include "model/notes/recalled.h"

static void take_marks(struct recalled *recalled, const struct source *source, const struct kept_marks *marks,
		       const struct kept_marks *dismissed)
{
	for (size_t i = marks->list.count; i-- > 0;) {
		struct recalled_mark mark = { .source = source, .kept = marks->list.at[i], .is_carried = dismissed };

		if (dismissed && kept_marks_have(dismissed, &mark.kept))
			continue;
		if (mark.kept.note)
			mark.kept.note = arena_string(&recalled->notes, slice_of(mark.kept.note));
		vec_push(recalled->marks, mark);
	}
}

static void load_source(struct recalled *recalled, struct trace *trace, const struct source *source)
{
	struct fingerprint fingerprint = fingerprint_of(trace, source);
	SCOPED(notebook) stored = { 0 };
	SCOPED(notebook) carried = { 0 };
	struct error cause = { 0 };

	vec_push(recalled->fingerprints, fingerprint);
	store_read(SHELF_MARKS, fingerprint, &stored, &recalled->fault);
	if (source->carried_notes.len && !notebook_parse(&carried, source->carried_notes, &cause))
		error_set(&recalled->fault, NO_OFFSET, "%s: those in %s", cause.text, source->name);
	take_marks(recalled, source, &stored.marks, NULL);
	take_marks(recalled, source, &carried.marks, &stored.dismissed);
}

void recalled_load(struct recalled *recalled, struct trace *trace)
{
	vec_each(source, trace->recording->sources)
		load_source(recalled, trace, *source);
}

void recalled_free(struct recalled *recalled)
{
	vec_free(recalled->fingerprints);
	vec_free(recalled->marks);
	arena_free(&recalled->notes);
}
