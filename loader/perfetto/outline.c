#include "loader/perfetto/outline.h"

#include <inttypes.h>

#include "base/text/escape.h"
#include "loader/perfetto/typed_events.h"
#include "loader/perfetto/wire.h"

enum { MOST_ROWS = 20000, LONGEST_VALUE = 512, DEEPEST = 8 };

/*
 * The fields are listed as in typed_events.h, from the same schema. The form 'm' is a message, whose own fields are in
 * the row that has its name. The form '-' is left out.
 */
// clang-format off
static const struct {
	const char *name, *fields;
} messages[] = {
	[OUTLINE_OF_CONFIG] = { "config",
	  "buffers:m data_sources:m duration_ms:U enable_extra_guardrails:U lockdown_mode:U producers:m statsd_metadata:m "
	  "write_into_file:U file_write_period_ms:U max_file_size_bytes:U guardrail_overrides:m deferred_start:U "
	  "flush_period_ms:U flush_timeout_ms:U 16=notify_traceur:U trigger_config:m 19=allow_user_build_tracing:U "
	  "builtin_data_sources:m incremental_state_config:m unique_session_name:s data_source_stop_timeout_ms:U "
	  "compression_type:U 27=trace_uuid_msb:I trace_uuid_lsb:I output_path:s bugreport_score:I statsd_logging:U" },
	[OUTLINE_OF_FTRACE_STATS] = { "ftrace_stats",
	  "phase:- cpu_stats:m kernel_symbols_parsed:U kernel_symbols_mem_kb:U atrace_errors:s unknown_ftrace_events:s "
	  "failed_ftrace_events:s preserve_ftrace_buffer:U ftrace_parse_errors:U" },
	[OUTLINE_OF_TRACE_STATS] = { "trace_stats",
	  "buffer_stats:m producers_connected:U producers_seen:U data_sources_registered:U data_sources_seen:U "
	  "tracing_sessions:U total_buffers:U chunks_discarded:U patches_discarded:U invalid_packets:U filter_stats:m "
	  "flushes_requested:U flushes_succeeded:U flushes_failed:U final_flush_outcome:U 17=histogram:- writer_stats:-" },
	{ "buffers", "size_kb:U 4=fill_policy:U" },
	{ "data_sources", "data_source:m producer_name_filter:s producer_name_regex_filter:s" },
	{ "data_source",
	  "name:s target_buffer:U trace_duration_ms:U tracing_session_id:U 6=enable_extra_guardrails:U stop_timeout_ms:U "
	  "100=ftrace_config:m 103=process_stats_config:m sys_stats_config:m heapprofd_config:m android_power_config:m "
	  "android_log_config:m 110=java_hprof_config:m perf_event_config:m 113=track_event_config:m" },
	{ "ftrace_config",
	  "ftrace_events:s atrace_categories:s atrace_apps:s 10=buffer_size_kb:U drain_period_ms:U compact_sched:m "
	  "symbolize_ksyms:U 15=throttle_rss_stat:U disable_generic_events:U ksyms_mem_policy:U syscall_events:s "
	  "enable_function_graph:U function_filters:s function_graph_roots:s print_filter:m preserve_ftrace_buffer:U "
	  "use_monotonic_raw_clock:U instance_name:s" },
	{ "compact_sched", "enabled:U" },
	{ "process_stats_config", "quirks:U scan_all_processes_on_start:U record_thread_names:U proc_stats_poll_ms:U" },
	{ "sys_stats_config",
	  "meminfo_period_ms:U meminfo_counters:U vmstat_period_ms:U vmstat_counters:U stat_period_ms:U stat_counters:U" },
	{ "track_event_config", "disabled_categories:s enabled_categories:s disabled_tags:s enabled_tags:s" },
	{ "cpu_stats",
	  "cpu:U entries:U overrun:U commit_overrun:U bytes:U oldest_event_ts:r now_ts:r dropped_events:U read_events:U" },
	{ "buffer_stats",
	  "bytes_written:U chunks_written:U chunks_overwritten:U write_wrap_count:U patches_succeeded:U patches_failed:U "
	  "readaheads_succeeded:U readaheads_failed:U abi_violations:U chunks_rewritten:U chunks_committed_out_of_order:U "
	  "buffer_size:U bytes_overwritten:U bytes_read:U padding_bytes_written:U padding_bytes_cleared:U chunks_read:U "
	  "chunks_discarded:U trace_writer_packet_loss:U" },
};
// clang-format on

static const char *fields_of(struct slice name)
{
	for (size_t i = 0; i < COUNT_OF(messages); i++)
		if (slice_is(name, messages[i].name))
			return messages[i].fields;
	return "";
}

static bool is_message(struct slice bytes)
{
	struct wire wire = wire_of(bytes);
	struct wire_field field;

	while (wire_next(&wire, &field))
		continue;
	return !wire.has_failed;
}

/* The form of a field that is not listed is told by its bytes. */
static struct typed_field describe(const char *fields, const struct wire_field *field)
{
	struct typed_field listed = { 0 };

	for (struct slice rest = slice_of(fields); typed_field_next(&rest, &listed);)
		if (listed.number == field->number)
			return listed;
	bool is_text = slice_is_printable(field->bytes) || !is_message(field->bytes);

	return (struct typed_field){ .name = slice_of(""), .form = is_text ? FORM_STRING : (enum value_form)'m' };
}

static void add_fields(struct property_list *properties, unsigned depth, const char *fields, struct slice message)
{
	SCOPED(text) label = { 0 };
	SCOPED(text) value = { 0 };

	wire_each(field, message) {
		struct typed_field listed = describe(fields, &field);
		bool has_fields = field.type == WIRE_BYTES && (char)listed.form == 'm';

		if ((char)listed.form == '-' || properties->rows.count >= MOST_ROWS)
			continue;
		label.len = value.len = 0;
		text_add(&label, listed.name);
		if (!label.len)
			text_printf(&label, "field %u", field.number);
		if (field.type != WIRE_BYTES && listed.form == FORM_REAL)
			text_printf(&value, "%.6f", wire_double(field.value));
		else if (field.type != WIRE_BYTES)
			text_printf(&value, "%" PRId64, (int64_t)field.value);
		else if (!has_fields)
			escape_for_display(&value, (struct slice){ .at = field.bytes.at,
								   .len = MIN(field.bytes.len, LONGEST_VALUE) });
		property_list_add(properties, depth, text_terminated(&label), "%s", text_terminated(&value));
		if (has_fields && depth < DEEPEST)
			add_fields(properties, depth + 1, fields_of(listed.name), field.bytes);
	}
}

void outline_add(struct property_list *properties, unsigned depth, enum outlined_message which, struct slice message)
{
	add_fields(properties, depth, messages[which].fields, message);
}
