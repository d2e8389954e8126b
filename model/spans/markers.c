/*
 * A marker's span is one that a program has written to trace_marker, in Android's notation. B|pid|name and E|pid nest
 * within a thread. S|pid|name|cookie goes with the F that has the same text, in whichever thread.
 */
#include "model/spans/edges.h"

static bool read_marker(const struct edge_input *input, struct span_edge *edge)
{
	const struct row *row = input->row;
	struct slice text;
	uint64_t process;

	if (!field_string(input->fields[0], row->payload, &text))
		return false;
	while (text.len && text.at[text.len - 1] == '\n')
		text.len--;
	struct slice letter = slice_cut(&text, '|'), name = text;
	bool is_named = slice_eat_number(&name, 10, &process) && slice_eat(&name, "|");
	const char *cookie = memrchr(name.at, '|', name.len);

	if (slice_is(letter, "E") || (is_named && slice_is(letter, "B"))) {
		edge->key = hash_mixed(hash_mixed(0, 'B'), (uint32_t)row->task);
		edge->subject = row->task;
		edge->is_of_thread = true;
		edge->role = slice_is(letter, "E") ? EDGE_ENDS : EDGE_NESTS;
	} else if (is_named && cookie && (slice_is(letter, "S") || slice_is(letter, "F"))) {
		edge->key = hash_mixed(hash_mixed(0, 'S'), slice_hash(text));
		/* The top bit keeps a process apart from the thread that has its id. */
		edge->subject = (int32_t)(process | UINT32_C(1) << 31);
		edge->role = slice_is(letter, "F") ? EDGE_ENDS : EDGE_BEGINS;
		name.len = (size_t)(cookie - name.at);
	} else {
		return false;
	}
	if (edge->role != EDGE_ENDS)
		edge->label = labels_add(input->labels, name);
	return true;
}

const struct edge_format marker_edges = {
	.events = { { .name = "print", .role = EDGE_ENDS }, { .name = "tracing_mark_write", .role = EDGE_ENDS } },
	.fields = { { .name = "buf", .kind = FIELD_STRING } },
	.read = read_marker,
	.has_holes = true,
	.holes = HOLE_MARKER,
};
