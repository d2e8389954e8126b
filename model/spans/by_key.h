/* Pairs edges into spans by their keys, in memory that grows only with the number of spans that are open at once. */
#pragma once

#include "model/spans/edge_reader.h"

/*
 * Returns which state events a pass needs beside the edges, to know which spans are sound. If it @follows_tasks, its
 * spans also have their priorities and generations.
 */
struct event_map_scope scope_for_edges(const struct edge_reader *reader, bool follows_tasks);

/* Gives every span of the recording to @sink. The first pass also finds the gaps. Returns false if it was stopped. */
bool find_spans_by_key(struct edge_reader *reader, struct event_map *event_map, bool is_first_pass,
		       const struct span_sink *sink, const struct progress *progress);

/*
 * Finds the span that the row at @end closes, by looking back from it. Returns false if there is no sound one, or if
 * none was found by @deadline.
 */
bool find_span_by_looking_back(const struct edge_reader *reader, const struct event_map *event_map,
			       const struct position *end, int64_t deadline, struct span *span);

/* Finds the row that would close the span which the row at @begin opens. Returns false if there is none. */
bool find_end_by_looking_ahead(const struct edge_reader *reader, const struct position *begin, struct position *end);
