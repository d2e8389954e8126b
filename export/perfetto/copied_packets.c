#include "export/perfetto/copied_packets.h"

#include "export/perfetto/wire_writer.h"
#include "export/writer.h"
#include "loader/perfetto/copying.h"
#include "model/order/merge.h"

struct copying {
	struct export *export;
	const struct cut *cut;
	bool is_whole, has_other_times;
	struct text pending;
};

/* Packets of these kinds describe later packets, or the whole trace, so every cut keeps them. */
static bool is_lasting(uint32_t kind)
{
	enum {
		PROCESS_DESCRIPTOR = 43,
		PACKAGE_LIST = 47,
		MODULE_SYMBOLS = 61,
		DEOBFUSCATION = 64,
		CPU_INFO = 67,
		EXTENSIONS = 72
	};
	static const uint32_t kinds[] = { PACKET_CLOCK_SNAPSHOT,
					  PACKET_CONFIG,
					  PACKET_THREAD_DESCRIPTOR,
					  PACKET_TRACK_DESCRIPTOR,
					  PROCESS_DESCRIPTOR,
					  PACKAGE_LIST,
					  MODULE_SYMBOLS,
					  DEOBFUSCATION,
					  CPU_INFO,
					  EXTENSIONS };

	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (kind == kinds[i])
			return true;
	return false;
}

/* Is a row that was made from a packet selected at this time? A row does not say which packet it came from. */
static bool has_selected_row(const struct export *export, int64_t time)
{
	struct selection *selection = filter_stack_top(export->filters);
	SCOPED(merge) merge = merge_start(export->trace, selection, position_at_time(time), FORWARD, NO_DEADLINE);
	struct row row;

	merge.until = time;
	while (merge_next(&merge, &row) == MERGE_ROW && row.position.time == time)
		if (!row.gap_row && perfetto_buffer_is_of_packets(row.stream->buffer))
			return true;
	return false;
}

static bool is_kept(const struct copying *copying, const struct timed_packet *timed)
{
	const struct cut *cut = copying->cut;

	if (copying->is_whole || is_lasting(timed->packet.kind))
		return true;
	if (timed->time == NO_TIME)
		return !timed->makes_rows;
	if (!cut->has_events || timed->time > cut->extent.to.time)
		return false;
	if (timed->packet.kind == PACKET_PROCESS_TREE || timed->is_summand)
		return true;
	return timed->time >= cut->extent.from.time &&
	       (!timed->makes_rows || !cut->filter.len || has_selected_row(copying->export, timed->time));
}

/* The export writes its own bundles and system information, so those of the input are not copied. */
static bool is_replaced(const struct packet *packet)
{
	return packet->sequence == EVENT_SEQUENCE || packet->sequence == VIEWER_SEQUENCE ||
	       (!packet->machine && (packet->kind == PACKET_FTRACE_BUNDLE || packet->kind == PACKET_SYSTEM_INFO));
}

static bool bears_on_later_ones(const struct timed_packet *timed)
{
	const struct packet *packet = &timed->packet;

	return packet->interned.len || packet->has_defaults || packet->clears_state || packet->follows_drop ||
	       timed->is_time_summand;
}

/* Writes the packet without its data. */
static void put_shell(const struct packet *packet, struct text *out)
{
	struct wire wire = wire_of(packet->bytes);
	struct wire_field field;

	for (const char *start = wire.at; wire_next(&wire, &field); start = wire.at)
		if (field.number != packet->kind)
			text_add(out, (struct slice){ .at = start, .len = (size_t)(wire.at - start) });
}

static bool copy_packet(void *context, const struct timed_packet *timed)
{
	struct copying *copying = context;
	const struct packet *packet = &timed->packet;
	struct text *out = &copying->pending;

	if (is_replaced(packet))
		return progress_report(&copying->export->stage, timed->progress);
	bool is_whole = is_kept(copying, timed);

	if (!is_whole && !bears_on_later_ones(timed))
		return true;
	size_t start = field_begin(out, TRACE_PACKET);

	if (is_whole)
		text_add(out, packet->bytes);
	else
		put_shell(packet, out);
	if (!packet->is_for_perfetto && (timed->makes_rows || !is_whole))
		put_number(out, PACKET_IS_FOR_PERFETTO, true);
	field_end(out, start);
	if (is_whole && copying->has_other_times && timed->time != NO_TIME)
		omit(&copying->export->omissions, OMITTED_PACKET_TIME);
	if (is_whole && copying->cut->filter.len && timed->has_unread_content)
		omit(&copying->export->omissions, OMITTED_UNFILTERED_PACKET);
	return out->len < EXPORT_PENDING_BYTES ||
	       (export_flush(copying->export, out) && progress_report(&copying->export->stage, timed->progress));
}

bool packets_copy(struct export *export, const struct cut *cut)
{
	const struct source *source = export->trace->recording->sources.at[0];
	struct copying copying = { .export = export,
				   .cut = cut,
				   .is_whole = export_is_whole(export),
				   .has_other_times = !perfetto_shows_boot_times(source) };
	bool is_copied = perfetto_visit_packets(source, copy_packet, &copying, &export->fault) &&
			 export_flush(export, &copying.pending);

	text_free(&copying.pending);
	return is_copied;
}
