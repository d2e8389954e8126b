/*
 * A marker's span is one that a program has written to trace_marker, in Android's notation. B|pid|name and E|pid nest
 * within a thread. S|pid|name|cookie goes with the F that has the same text, in whichever thread.
 * The cookie of a Perfetto track event stands for its track, in which the slices nest.
 */
#include "loader/message/atrace.h"
#include "model/spans/edges.h"

static bool read_marker(const struct edge_input *input, struct span_edge *edge)
{
	const struct row *row = input->row;
	struct atrace_marker marker;
	struct slice text;

	if (!field_string(input->fields[0], row->payload, &text) || !atrace_parse(text, &marker))
		return false;
	struct slice name = marker.body;

	if (marker.letter == 'E' || (marker.has_process && marker.letter == 'B')) {
		edge->key = hash_mixed(hash_mixed(0, 'B'), (uint32_t)row->task);
		edge->subject = row->task;
		edge->is_of_thread = true;
		edge->role = marker.letter == 'E' ? EDGE_ENDS : EDGE_NESTS;
	} else if (marker.has_process && marker.has_last && (marker.letter == 'S' || marker.letter == 'F')) {
		edge->key = hash_mixed(hash_mixed(marker.process, 'S'), slice_hash(marker.body));
		/* The top bit keeps a process apart from the thread that has its id. */
		edge->subject = (int32_t)(marker.process | UINT32_C(1) << 31);
		edge->role = marker.letter == 'F' ? EDGE_ENDS : EDGE_BEGINS;
		name = marker.name;
		if (strcmp(row->type->name, "track_event") == 0) {
			edge->key = hash_mixed(hash_mixed(0, 'T'), slice_hash(marker.last));
			edge->role = marker.letter == 'F' ? EDGE_ENDS : EDGE_NESTS;
		}
	} else {
		return false;
	}
	if (edge->role != EDGE_ENDS)
		edge->label = labels_add(input->labels, name);
	return true;
}

const struct edge_format marker_edges = {
	.events = { { .name = "print", .role = EDGE_ENDS },
		    { .name = "tracing_mark_write", .role = EDGE_ENDS },
		    { .name = "track_event", .role = EDGE_ENDS } },
	.fields = { { .name = "buf", .kind = FIELD_STRING } },
	.read = read_marker,
	.has_holes = true,
	.holes = HOLE_MARKER,
};
