/* The writer of Perfetto traces. loader/perfetto/own_form.h says what it adds for trnav's own reader. */
#include "export/notes.h"
#include "export/perfetto/bundles.h"
#include "export/perfetto/copied_packets.h"
#include "export/perfetto/tracks.h"
#include "export/perfetto/wire_writer.h"
#include "export/writer.h"
#include "loader/kernel/kernel_values.h"
#include "loader/kernel/syscalls.h"
#include "loader/perfetto/copying.h"

/* Perfetto reads prev_state by the kernel's release, and the export has the bits of this one and later. */
#define RELEASE_OF_STATES "4.14.0"

static bool is_one_perfetto_trace(const struct recording *recording)
{
	return !recording_has_several(recording) && source_is_perfetto(recording->sources.at[0]);
}

static void put_uname(const char *release, const char *machine, struct text *out)
{
	size_t uname = field_begin(out, SYSTEM_UNAME);

	if (release) {
		put_string(out, UNAME_SYSTEM, "Linux");
		put_string(out, UNAME_RELEASE, release);
	}
	if (machine[0])
		put_string(out, UNAME_MACHINE, machine);
	field_end(out, uname);
}

/*
 * Describes the system as it was recorded, for trnav's reader. If Perfetto would then misread task states or system
 * calls, a second description follows for Perfetto alone.
 */
static void put_system(const struct recording *recording, const struct plans *plans, struct text *out)
{
	const struct source *source = recording->sources.at[0];
	const struct provenance *provenance = &source->provenance;
	size_t packet = field_begin(out, TRACE_PACKET), system = field_begin(out, PACKET_SYSTEM_INFO);

	if (source_is_perfetto(source))
		text_add(out, perfetto_system_info(source));
	else
		put_uname(kernel_release_is_readable(provenance->release) ? provenance->release : NULL,
			  syscall_machine_name(provenance), out);
	if (recording->cpu_count && !source->may_have_more_cpus)
		put_number(out, SYSTEM_CPUS, recording->cpu_count);
	field_end(out, system);
	field_end(out, packet);
	if (kernel_release_reports_states(provenance->release) && !plans->assumed_machine)
		return;
	packet = viewer_packet_begin(out, 0);
	system = field_begin(out, PACKET_SYSTEM_INFO);
	put_uname(RELEASE_OF_STATES, plans->assumed_machine ?: syscall_machine_name(provenance), out);
	field_end(out, system);
	field_end(out, packet);
}

static void put_own_packet(struct slice message, bool is_first, struct text *out)
{
	size_t packet = field_begin(out, TRACE_PACKET);

	put_number(out, PACKET_SEQUENCE, EVENT_SEQUENCE);
	if (is_first)
		put_number(out, PACKET_FLAGS, SEQUENCE_CLEARS_STATE);
	put_bytes(out, OWN_MESSAGE, message);
	field_end(out, packet);
}

/* The filter and the cut record come before the events, so that a truncated file still has them. */
static bool write_head(struct export *export, const struct plans *plans, const struct cut *cut)
{
	const struct recording *recording = export->trace->recording;
	SCOPED(text) out = { 0 };
	SCOPED(text) message = { 0 };
	SCOPED(text) part = { 0 };

	put_number(&message, OWN_PART_VERSION, OWN_VERSION);
	put_own_packet(text_slice(&message), true, &out);
	message.len = 0;
	put_bytes(&message, OWN_PART_FILTER, text_slice(&cut->filter));
	put_bytes(&message, OWN_PART_RECORD, text_slice(&cut->record));
	export_write_notes(export, (struct time_map){ 0 }, &part);
	put_bytes(&message, OWN_PART_NOTES, text_slice(&part));
	part.len = 0;
	export_describe_damage(export, "", &part);
	put_bytes(&message, OWN_PART_DAMAGE, text_slice(&part));
	put_number(&message, OWN_PART_HAS_ALL_SYSCALLS,
		   !recording_has_several(recording) && plans->event_map->sources[0].has_all_syscalls);
	put_own_packet(text_slice(&message), false, &out);
	size_t packet = viewer_packet_begin(&out, 0);

	put_number(&out, PACKET_FLAGS, SEQUENCE_CLEARS_STATE);
	field_end(&out, packet);
	put_system(recording, plans, &out);
	return export_write(export, text_slice(&out));
}

static bool write_tail(struct export *export, const struct cut *cut)
{
	SCOPED(text) out = { 0 };
	SCOPED(text) message = { 0 };

	vec_each(task, cut->tasks) {
		size_t entry = field_begin(&message, OWN_PART_TASK);

		put_signed(&message, THREAD_TID, task->id);
		put_string(&message, THREAD_NAME, task->name.text);
		field_end(&message, entry);
	}
	put_own_packet(text_slice(&message), false, &out);
	tracks_put_notes(export, &out);
	tracks_put_filter(cut, &out);
	return export_write(export, text_slice(&out));
}

static bool write_path(struct export *export, const struct cut *cut)
{
	struct stream_totals totals = trace_totals(export->trace);

	export_begin_stage(export, 0.3);
	if (cut->has_events)
		return tracks_write_path(export, cut->extent.from.time, cut->extent.to.time);
	return !export_is_whole(export) || tracks_write_path(export, totals.first_time, totals.last_time);
}

static bool write_packets_of_input(struct export *export, const struct cut *cut)
{
	const struct recording *recording = export->trace->recording;

	if (is_one_perfetto_trace(recording)) {
		export_begin_stage(export, 0.1);
		return packets_copy(export, cut);
	}
	vec_each(source, recording->sources)
		if (source_is_perfetto(*source))
			omit(&export->omissions, OMITTED_OTHER_PACKETS);
	return true;
}

/* A loss reaches back to the last event of its own sequence, and the export merges a Perfetto trace's sequences. */
static bool needs_cut_record(const struct export *export)
{
	struct stream_totals totals = trace_totals(export->trace);

	return cut_is_needed(export) ||
	       (is_one_perfetto_trace(export->trace->recording) && totals_have_gap_rows(&totals));
}

static void count_switch_records(struct export *export, const struct plans *plans)
{
	vec_each(source, export->trace->recording->sources)
		if (plans->event_map->sources[(*source)->number].lacks_prev_state)
			omit(&export->omissions, OMITTED_SWITCH_RECORDS);
}

static bool write_perfetto(struct export *export)
{
	SCOPED(cut) cut = { 0 };

	if (needs_cut_record(export) && !cut_make(export, (struct time_map){ 0 }, 0.3, &cut))
		return false;
	SCOPED(plans) plans = plans_for(export->trace);

	count_switch_records(export, &plans);
	if (!write_head(export, &plans, &cut) || !write_packets_of_input(export, &cut) ||
	    (export->options.explained_task && !write_path(export, &cut)))
		return false;
	export_begin_stage(export, 1);
	return bundles_write(export, &plans, &cut) && write_tail(export, &cut);
}

static enum writer_fit fit_for_cut(const struct recording *recording, const char *path)
{
	(void)path;
	return is_one_perfetto_trace(recording) ? FIT_BEST : FIT_NONE;
}

const struct writer perfetto_writer = {
	.name = "perfetto",
	.traits = WRITER_DRAWS_PATHS,
	.fit_for_cut = fit_for_cut,
	.write = write_perfetto,
};
