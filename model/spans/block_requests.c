/* A block request's span runs from its issue to the device until its completion. */
#include <inttypes.h>

#include "model/spans/edges.h"

enum { DEVICE, SECTOR, SECTOR_COUNT, FLAGS };
enum { MINOR_BITS = 20 };

static bool read_request(const struct edge_input *input, struct span_edge *edge)
{
	const struct row *row = input->row;
	const struct field *const *fields = input->fields;
	struct slice flags = slice_of("");
	uint64_t device, sector = 0, sector_count = 0;

	if (!field_integer(fields[DEVICE], row->payload, &device) ||
	    (fields[SECTOR] && !field_integer(fields[SECTOR], row->payload, &sector)) ||
	    (fields[SECTOR_COUNT] && !field_integer(fields[SECTOR_COUNT], row->payload, &sector_count)) ||
	    (fields[FLAGS] && !field_string(fields[FLAGS], row->payload, &flags)))
		return false;
	/* A request with no data, such as a flush, is issued with one sector and completed with another. */
	edge->key = hash_mixed(hash_mixed(0, device), sector_count ? sector : slice_hash(flags));
	edge->subject = sector_count ? (int32_t)sector : 0;
	if (edge->role == EDGE_ENDS)
		return true;
	SCOPED(text) name = { 0 };

	text_printf(&name, "%" PRIu64 ",%" PRIu64 "%s%.*s", device >> MINOR_BITS, device & ((1 << MINOR_BITS) - 1),
		    flags.len ? " " : "", SLICE_ARGS(flags));
	edge->label = labels_add(input->labels, text_slice(&name));
	return true;
}

const struct edge_format block_request_edges = {
	.events = { { .name = "block_rq_issue", .role = EDGE_BEGINS },
		    { .name = "block_rq_complete", .role = EDGE_ENDS } },
	.fields = { [DEVICE] = { .name = "dev", .kind = FIELD_INTEGER },
		    /* The blk tracer leaves these two out of a request with no data. */
		    [SECTOR] = { .name = "sector", .kind = FIELD_INTEGER, .is_optional = true },
		    [SECTOR_COUNT] = { .name = "nr_sector", .kind = FIELD_INTEGER, .is_optional = true },
		    [FLAGS] = { .name = "rwbs", .kind = FIELD_STRING, .is_optional = true } },
	.read = read_request,
	.has_holes = true,
	.holes = HOLE_REQUEST,
};
