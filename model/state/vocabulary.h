/* Which of this recording's events tell of the system's state, by the table in terms.h, and how to read them. */
#pragma once

#include <limits.h>

#include "model/coverage/cut_record.h"
#include "model/scribe.h"
#include "model/selection.h"
#include "model/state/labels.h"
#include "model/state/terms.h"

struct vocabulary {
	struct trace *trace;
	struct type_selection rows;	/* those that may be facts */
	struct coverage *sources;	/* the same for every scope, but for what a pass adds */
	struct cut_record *cut_records; /* by source */
	struct labels labels;

	/* The vocabulary's own. */
	struct reading *readings; /* by type */
	struct buffer_use *buffers;
	struct idmap claims; /* numbers @claimants, by type and CPU; empty unless buffers compete */
	VEC(struct claimant) claimants;
	struct graph_reader *graph;
};

#define ALL_MODES UINT_MAX

/* The fewer facts, the quicker a pass. All zeros is what becomes of tasks, and nothing else. */
struct vocabulary_scope {
	unsigned modes; /* a bit for each that is wanted */
	/* Less of what becomes of tasks, unless it takes all to tell whether one ran on an unrecorded CPU. */
	enum task_facts { ALL_TASK_FACTS, ONLY_BIRTHS, NO_TASK_FACTS } tasks;
	bool wants_wakings;
	const bool *left_out; /* by type, for a cut that will hold none of them; may be NULL */
};

/* The trace must be indexed. Any thread may then use it. */
struct vocabulary *vocabulary_new(struct trace *trace, struct vocabulary_scope scope);
bool term_is_wanted(const struct term *term, unsigned modes);
void vocabulary_free(struct vocabulary *vocabulary);

/* perf's own id for the task is another in a container, and is gone while it exits. NULL if the row's will do. */
static inline const struct field *actor_field(const struct event_type *type)
{
	return type->has_frames ? type_field(type, span_of("common_pid")) : NULL;
}

/* False if the row is no fact. */
bool vocabulary_read(struct vocabulary *vocabulary, struct scribe *scribe, const struct row *row, struct fact *fact);

/* NULL if events of this type are no facts. */
const struct term *vocabulary_term(const struct vocabulary *vocabulary, const struct event_type *type);

/* Its rows, and those of the @other_types, which may be NULL. */
struct type_selection vocabulary_select(const struct vocabulary *vocabulary, const bool *other_types);

/* The gap_kind bits, but for LOST_ANY, that a loss in the buffer has. */
unsigned vocabulary_losses(const struct vocabulary *vocabulary, const struct buffer *buffer);

/* Has the source sched_waking, beside the sched_wakeup that is heeded? */
bool vocabulary_has_wakings(const struct vocabulary *vocabulary, const struct source *source);

/* A sentence on why no switches are known, and what to record for them. */
const char *vocabulary_lack_of_switches(const struct trace *trace);

/* Call @visit with a sentence for each thing that the source cannot tell, and what to record for it. */
typedef void caveat_visitor(void *context, const char *caveat);
void vocabulary_visit_caveats(const struct vocabulary *vocabulary, const struct source *source, caveat_visitor *visit,
			      void *context);
