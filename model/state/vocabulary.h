/* Which of this recording's events tell of the system's state, by the table in terms.h, and how to read them. */
#pragma once

#include "model/scribe.h"
#include "model/selection.h"
#include "model/state/labels.h"
#include "model/state/terms.h"

/* What one source's events can tell. */
struct coverage {
	unsigned cpu_count;
	bool *has_switches; /* by CPU */
	bool has_kind[FACT_KIND_COUNT], has_mode[MODE_COUNT];
	bool has_all_syscalls; /* so a task that is in none is in user space */
	bool wakes_early;      /* its wakeups may come before the task has left its CPU */
	bool has_wakeups;      /* of more than new tasks */
	bool lacks_letters;    /* its switches do not tell one sleep from another */
};

struct vocabulary {
	struct trace *trace;
	struct selection *selection; /* the rows that may be facts */
	struct coverage *sources;
	struct labels labels;

	/* The vocabulary's own. */
	struct reading *readings; /* by type */
	struct buffer_use *buffers;
	struct idmap claims; /* numbers @claimants, by type and CPU; empty unless buffers compete */
	VEC(struct claimant) claimants;
	struct filter *filter;
};

/* The trace must be indexed. Any thread may then use it. */
struct vocabulary *vocabulary_new(struct trace *trace);

/* A narrower one, for a quicker pass: what becomes of tasks, and the modes that have their bit in @modes. */
struct vocabulary *vocabulary_new_narrow(struct trace *trace, unsigned modes);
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

/* A sentence on why no switches are known, and what to record for them. */
const char *vocabulary_lack_of_switches(const struct trace *trace);

/* Call @visit with a sentence for each thing that the source cannot tell, and what to record for it. */
typedef void caveat_visitor(void *context, const char *caveat);
void vocabulary_visit_caveats(const struct vocabulary *vocabulary, const struct source *source, caveat_visitor *visit,
			      void *context);
