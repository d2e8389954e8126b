/* Reading events as the edges of spans that are joined on a key: block requests, markers, and any two filters. */
#pragma once

#include "model/spans/span.h"

/* As typed. @keys is a list such as "dev,sector" or "pid=next_pid", and may be empty. */
struct join_text {
	const char *begin, *end, *keys;
};

enum join_part { JOIN_BEGIN, JOIN_END, JOIN_KEYS };

/* An event may end one span, and then begin the next. */
enum { MOST_EDGES = 2 };

struct span_edge {
	struct position position;
	uint64_t key;
	int32_t task;	 /* whose span it is */
	int32_t subject; /* of the holes that a cut has for it: less telling than the key, but the same in any format */
	uint32_t label;	 /* of a beginning */
	uint16_t cpu, source;
	enum edge_role {
		EDGE_BEGINS, /* an earlier one with the same key has no end */
		EDGE_NESTS,
		EDGE_ENDS,
	} role;
	bool is_of_thread; /* so are all the others with its key */
	/* What it means for its task, in a join. */
	enum edge_effect { EFFECT_NONE, EFFECT_WAKING, EFFECT_WAKEUP, EFFECT_SWITCH_IN } effect : 8;
};

struct edge_reader {
	struct trace *trace;
	enum span_kind kind;
	struct labels *labels;
	bool *members;		     /* by type: may its events be edges? */
	struct selection *selection; /* those rows */
	bool is_by_cpu, is_by_task;  /* a key is the row's own CPU, or task, on both sides */
	bool has_scheduler_events;

	/* The reader's own. */
	struct filter *types, *sides[2];
	VEC(struct join_key) keys;
	struct known_fields *fields; /* by type */
};

/* One of SPAN_BLOCK or SPAN_MARKER. */
bool type_may_end_keyed_span(const struct event_type *type);

/* For SPAN_BLOCK or SPAN_MARKER. Any thread may use a reader. */
struct edge_reader *edge_reader_new(struct trace *trace, enum span_kind kind, struct labels *labels);

/* NULL on an error, whose offset is in the @faulty part of the text. */
struct edge_reader *edge_reader_join(struct trace *trace, const struct join_text *text, struct labels *labels,
				     enum join_part *faulty, struct error *err);
void edge_reader_free(struct edge_reader *reader);

/* For SPAN_BLOCK or SPAN_MARKER. */
static inline enum hole_kind edge_reader_holes(const struct edge_reader *reader)
{
	return reader->kind == SPAN_BLOCK ? HOLE_REQUEST : HOLE_MARKER;
}

/* As filter_gave_up(). */
bool edge_reader_gave_up(const struct edge_reader *reader);

/* Returns how many there are: an event may end one span, and then begin the next. */
size_t edge_reader_read(const struct edge_reader *reader, struct formatter *formatter, const struct row *row,
			struct span_edge edges[2]);
