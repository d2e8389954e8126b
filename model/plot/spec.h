/*
 * A spec says what to plot (docs/plots.md). It keeps its filters and expressions as text, so it stays valid when a
 * growing recording declares new types.
 */
#pragma once

#include "model/filter/filter_stack.h"
#include "model/spans/latencies.h"

enum plot_subject {
	PLOT_RATE,   /* how many events there are */
	PLOT_VALUE,  /* an expression, in each event that has it */
	PLOT_SPANS,  /* each span's duration, at its end */
	PLOT_QUEUES, /* how many tasks are known to wait for each CPU */
};

enum plot_unit { PLOT_PLAIN, PLOT_DURATION, PLOT_KILOHERTZ };

struct plot_filter {
	const char *text;
	bool is_inverted;
};

/* All zeros is the rate of all events. Its texts are in @arena, unless they outlive it. */
struct plot_spec {
	enum plot_subject subject;
	enum plot_unit unit;
	const char *title; /* NULL to have one made of the rest */
	VEC(struct plot_filter) filters;
	const char *of, *by; /* @by may be NULL */
	bool is_level;	     /* each value holds until the next of its series */
	bool is_counter;     /* its values are words in markers, which may be real numbers */
	bool has_heat;	     /* the values are also counted by their powers of two */

	const struct span_kind *span_kind;
	struct join_text join;	    /* for joined_spans */
	struct latency_query spans; /* only what narrows them by task, name, CPU or keys */

	struct arena arena;
};

void plot_spec_free(struct plot_spec *spec);

/* Returns a copy of @text that lasts as long as the spec, or NULL for NULL. */
const char *plot_spec_keep(struct plot_spec *spec, const char *text);
void plot_spec_add_filter(struct plot_spec *spec, const char *text, bool is_inverted);

/* Adds the layers that are on. */
void plot_spec_add_filters(struct plot_spec *spec, const struct filter_stack *stack);

/* Both make it a plot of that subject. The second keeps copies of the texts in @narrowing. */
void plot_spec_set_value(struct plot_spec *spec, const char *expression);
void plot_spec_set_spans(struct plot_spec *spec, const struct span_kind *kind, const struct latency_query *narrowing);

/* Parses the spec's filters onto @stack. */
bool plot_spec_push_filters(const struct plot_spec *spec, struct filter_stack *stack, struct error *err);

/* Is the expression a field that holds a real number in events of that type? */
bool expression_is_real(const struct filter *expression, const struct event_type *type);

/*
 * These parse the expression and the keys, for a plot of events and for one of spans. On an error, @faulty is the text
 * that its offset is in.
 */
bool plot_spec_make_query(const struct plot_spec *spec, struct trace *trace, struct stats_query *query,
			  const char **faulty, struct error *err);
struct latencies *plot_spec_make_latencies(const struct plot_spec *spec, struct trace *trace, const char **faulty,
					   struct error *err);

/* Parses all of it, only to find an error. */
bool plot_spec_check(const struct plot_spec *spec, struct trace *trace, const char **faulty, struct error *err);
