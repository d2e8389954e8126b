/* trnav check: says of each file whether it is whole, and lists its losses and damage. */
#include <inttypes.h>

#include "base/text/escape.h"
#include "cli/commands/commands.h"
#include "model/times.h"
#include "report/overview.h"

static void add_trouble(void *context, bool is_damage, const char *description)
{
	text_printf(context, "  %s: %s\n", is_damage ? "damage" : "loss", description);
}

static void add_note(void *context, bool is_damage, const char *description)
{
	(void)is_damage;
	text_printf(context, "  note: %s\n", description);
}

/* An export of a damaged recording is sound in itself, but the faults that it lists count as damage too. */
static uint64_t count_damage(struct trace *trace)
{
	uint64_t count = overview_damage_count(trace);

	for (struct slice rest = trace->recording->sources.at[0]->earlier_damage; rest.len; count++)
		slice_cut(&rest, '\n');
	return count;
}

static void describe_in_words(struct trace *trace, const struct stream_totals *totals, uint64_t damage,
			      struct text *out)
{
	struct recording *recording = trace->recording;
	SCOPED(text) remark = { 0 };

	escape_for_display(out, slice_of(recording->name));
	text_printf(out, ": %s event%s", grouped(totals->events).text, plural(totals->events));
	if (recording->cpu_count)
		text_printf(out, ", %u CPU%s", recording->cpu_count, plural(recording->cpu_count));
	if (totals->events && trace_has_time(trace))
		text_printf(
			out, ", %s",
			duration_text(time_difference(totals->last_time, totals->first_time), trace_is_in_ticks(trace))
				.text);
	if (overview_losses(totals, &remark))
		text_printf(out, "; %s", text_terminated(&remark));
	if (damage)
		text_printf(out, "; damaged in %s place%s", grouped(damage).text, plural(damage));
	text_string(out, damage || totals->losses ? "\n" : "; whole\n");
	overview_visit_trouble(trace, add_trouble, out);
	for (struct slice rest = recording->sources.at[0]->earlier_damage; rest.len; text_char(out, '\n')) {
		text_string(out, "  damage: " EARLIER_DAMAGE_LABEL);
		escape_for_display(out, slice_cut(&rest, '\n'));
	}
	for (uint32_t i = 0; i < recording->stream_count; i++) {
		const struct stream *stream = recording_stream(recording, i);

		if (stream->totals.steps_back)
			text_printf(out, "  note: time steps back %s time%s on CPU %u%s%s\n",
				    grouped(stream->totals.steps_back).text, plural(stream->totals.steps_back),
				    stream->cpu, stream->buffer->name[0] ? " of buffer " : "", stream->buffer->name);
	}
	overview_visit_notes(trace, add_note, out);
	remark.len = 0;
	if (overview_clock_warning(trace, &remark))
		text_printf(out, "  note: %s\n", text_terminated(&remark));
}

static void describe_as_record(struct trace *trace, enum row_format format, const struct stream_totals *totals,
			       uint64_t damage, struct text *out)
{
	if (format == FORMAT_JSONL) {
		text_string(out, "{\"file\":");
		escape_as_json(out, slice_of(trace->recording->name));
	} else {
		escape_for_display(out, slice_of(trace->recording->name));
		escape_csv_cell(out, 0);
	}
	text_printf(out,
		    format == FORMAT_JSONL ? ",\"events\":%" PRIu64 ",\"lost\":%" PRIu64 ",\"losses\":%" PRIu64
					     ",\"damage\":%" PRIu64 ",\"steps_back\":%" PRIu64 "}\n"
					   : ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n",
		    totals->events, totals->lost, totals->losses, damage, totals->steps_back);
}

static enum exit_status check_one(const struct arguments *arguments, struct source_request *file, struct text *out)
{
	struct trace *trace = open_or_complain(file, 1, &arguments->trace);

	if (!trace)
		return EXIT_CANNOT;
	overview_verify_texts(trace);
	wait_counted(trace, NULL);
	struct stream_totals totals = trace_totals(trace);
	uint64_t damage = count_damage(trace);

	if (arguments->format == FORMAT_TEXT)
		describe_in_words(trace, &totals, damage, out);
	else
		describe_as_record(trace, arguments->format, &totals, damage, out);
	trace_close(trace);
	return damage || totals.losses ? EXIT_DAMAGED : EXIT_DONE;
}

enum exit_status command_check(const struct arguments *arguments)
{
	enum exit_status worst = EXIT_DONE;

	if (arguments->format == FORMAT_CSV && !output(slice_of("file,events,lost,losses,damage,steps_back\n")))
		return output_failure();
	vec_each(file, arguments->files) {
		SCOPED(text) text = { 0 };
		enum exit_status status = check_one(arguments, file, &text);

		if (status != EXIT_DONE && worst != EXIT_CANNOT)
			worst = status;
		if (!output(text_slice(&text)))
			return worst == EXIT_DONE ? output_failure() : worst;
	}
	return worst;
}
