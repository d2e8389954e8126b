/* Reads the rows of one recording as edges, by a span kind's edge format or by a join. Any thread may use a reader. */
#pragma once

#include "model/spans/join.h"

struct edge_reader {
	struct trace *trace;
	const struct edge_format *format; /* NULL for a join */
	struct join *join;		  /* NULL for a format */
	struct labels *labels;
	bool *members;		     /* by type: may its events be edges? */
	struct selection *selection; /* the rows of those types */

	/* Only edge_reader.c uses these. */
	struct filter *types;
	struct edge_binding *bindings; /* by type */
};

struct edge_reader *edge_reader_new(struct trace *trace, const struct edge_format *format, struct labels *labels);

/* The reader takes over @join. */
struct edge_reader *edge_reader_for_join(struct trace *trace, struct join *join, struct labels *labels);
void edge_reader_free(struct edge_reader *reader);

/* Fills in the edges that the row gives, and returns their number. */
size_t edge_reader_read(const struct edge_reader *reader, struct formatter *formatter, const struct row *row,
			struct span_edge edges[MOST_EDGES]);

bool edge_format_may_end_at(const struct edge_format *format, const struct event_type *type);

bool edge_format_has_type(const struct edge_format *format, const struct event_type *type);
