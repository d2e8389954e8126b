#include "export/perfetto/tracks.h"

#include <inttypes.h>

#include "base/text/number.h"
#include "export/notes.h"
#include "export/perfetto/wire_writer.h"
#include "export/writer.h"
#include "model/state/saved_history.h"
#include "model/why/explanation.h"
#include "report/path_words.h"

enum own_track { TRACK_OF_NOTES, TRACK_OF_FILTER, TRACK_OF_PATH, FIRST_TRACK_OF_LOSSES };

/* Recorders choose their ids at random, so a copied track or flow is unlikely to have one of these. */
#define FIRST_OWN_ID UINT64_C(0x74726e6100000000)

/* One of Perfetto's track events. */
struct drawn_event {
	enum track_event_kind kind;
	uint64_t track;
	int64_t time;
	const char *name, *detail; /* either may be NULL */
	uint64_t flows[2];	   /* those that are not 0 tie it to another by an arrow */
};

static void put_track(uint64_t track, const char *name, struct text *out)
{
	size_t packet = viewer_packet_begin(out, 0), descriptor = field_begin(out, PACKET_TRACK_DESCRIPTOR);

	put_number(out, TRACK_UUID, FIRST_OWN_ID + track);
	put_string(out, TRACK_NAME, name);
	field_end(out, descriptor);
	field_end(out, packet);
}

static void put_track_event(struct drawn_event event, struct text *out)
{
	size_t packet = viewer_packet_begin(out, event.time), body = field_begin(out, PACKET_TRACK_EVENT);

	put_number(out, TRACK_EVENT_KIND, event.kind);
	put_number(out, TRACK_EVENT_TRACK, FIRST_OWN_ID + event.track);
	if (event.name)
		put_string(out, TRACK_EVENT_NAME, event.name);
	if (event.detail) {
		size_t argument = field_begin(out, TRACK_EVENT_ARGUMENT);

		put_string(out, ANNOTATION_NAME, "detail");
		put_string(out, ANNOTATION_STRING, event.detail);
		field_end(out, argument);
	}
	for (size_t i = 0; i < COUNT_OF(event.flows); i++)
		if (event.flows[i])
			put_fixed64(out, TRACK_EVENT_FLOW, FIRST_OWN_ID + event.flows[i]);
	field_end(out, body);
	field_end(out, packet);
}

static void put_slice(struct drawn_event begin, int64_t end, struct text *out)
{
	begin.kind = TRACK_BEGIN;
	put_track_event(begin, out);
	put_track_event((struct drawn_event){ .kind = TRACK_END, .track = begin.track, .time = end }, out);
}

void tracks_put_loss(uint32_t lane, uint16_t cpu, bool is_first, int64_t from, int64_t to, int64_t lost,
		     struct text *out)
{
	uint64_t track = FIRST_TRACK_OF_LOSSES + (uint64_t)lane;
	SCOPED(text) name = { 0 };

	if (is_first) {
		text_string(&name, "Lost events");
		if (cpu != CPU_UNKNOWN)
			text_printf(&name, ", CPU %u", cpu);
		put_track(track, text_terminated(&name), out);
		name.len = 0;
	}
	if (lost == COUNT_UNKNOWN)
		text_string(&name, "events lost");
	else
		text_printf(&name, "%s event%s lost", grouped((uint64_t)lost).text, plural((uint64_t)lost));
	put_slice((struct drawn_event){ .track = track, .time = from, .name = text_terminated(&name) }, to, out);
}

static void put_note(const struct export *export, const struct offered_note *note, bool *has_track, struct text *out)
{
	SCOPED(text) name = { 0 };

	if (!export_selects_note(export, note))
		return;
	if (!*has_track)
		put_track(TRACK_OF_NOTES, "Notes", out);
	*has_track = true;
	text_string(&name, note->text ?: "mark");
	if (!note->text && note->letter)
		text_printf(&name, " %c", note->letter);
	put_track_event((struct drawn_event){ .kind = TRACK_INSTANT,
					      .track = TRACK_OF_NOTES,
					      .time = note->position.time,
					      .name = text_terminated(&name) },
			out);
}

void tracks_put_notes(const struct export *export, struct text *out)
{
	bool has_track = false;

	vec_each(note, export->notes)
		put_note(export, note, &has_track, out);
	vec_each(mark, export->bare_marks)
		put_note(export, mark, &has_track, out);
}

/* Perfetto takes what a filter has left out for something that did not happen, so its user must see the filter. */
void tracks_put_filter(const struct cut *cut, struct text *out)
{
	SCOPED(text) name = { 0 };

	if (!cut->filter.len || !cut->has_events)
		return;
	text_printf(&name, "only the events of: %.*s", SLICE_ARGS(text_slice(&cut->filter)));
	put_track(TRACK_OF_FILTER, "Filter", out);
	put_slice((struct drawn_event){ .track = TRACK_OF_FILTER,
					.time = cut->extent.from.time,
					.name = text_terminated(&name) },
		  cut->extent.to.time, out);
}

/* A piece of the path is drawn only once the next is known, as an arrow joins them if their tasks differ. */
struct drawing {
	struct export *export;
	const struct explanation *explanation;
	struct path_piece piece;
	struct text name, detail, out;
	uint64_t flow_in, flows;
	bool has_piece, has_failed;
};

static void drawing_free(struct drawing *drawing)
{
	text_free(&drawing->name);
	text_free(&drawing->detail);
	text_free(&drawing->out);
}

static void draw_piece(struct drawing *drawing, bool leads_on)
{
	uint64_t flow_out = leads_on ? ++drawing->flows : 0;

	put_slice((struct drawn_event){ .track = TRACK_OF_PATH,
					.time = drawing->piece.begin,
					.name = text_terminated(&drawing->name),
					.detail = text_terminated(&drawing->detail),
					.flows = { drawing->flow_in, flow_out } },
		  drawing->piece.end, &drawing->out);
	drawing->flow_in = flow_out;
	if (drawing->out.len >= EXPORT_PENDING_BYTES) {
		drawing->has_failed = drawing->has_failed || !export_write(drawing->export, text_slice(&drawing->out));
		drawing->out.len = 0;
	}
}

static void take_piece(void *context, const struct path *path, const struct path_piece *piece)
{
	struct drawing *drawing = context;
	struct wording name = { .schedule = drawing->explanation->schedule, .path = path, .out = &drawing->name };
	struct wording detail = { .schedule = name.schedule, .path = path, .out = &drawing->detail };
	struct path_share share = {
		.longest = *piece, .time = piece->end - piece->begin, .count = 1, .is_probable = piece->is_probable
	};

	if (drawing->has_piece)
		draw_piece(drawing, piece->task != drawing->piece.task);
	drawing->piece = *piece;
	drawing->has_piece = true;
	drawing->name.len = drawing->detail.len = 0;
	say_task(&name, piece->task, piece->begin);
	text_printf(&drawing->name, ": %s%s", piece->is_probable ? "probably " : "", cause_title(piece->cause));
	say_share(&detail, &share, true);
}

static const struct task_stats *find_life(const struct state_history *history, int32_t task)
{
	vec_each(stats, history->task_stats)
		if (stats->id == task)
			return stats;
	return NULL;
}

static bool draw_path(struct export *export, const struct inquiry *inquiry, const struct source *source, int64_t begin,
		      int64_t end)
{
	int32_t task = export->options.explained_task;
	SCOPED(explanation) explanation = explanation_of_range(inquiry, source, task, begin, end);
	SCOPED(drawing) drawing = { .export = export, .explanation = &explanation };
	struct position last = position_of_absent_event(end);

	text_string(&drawing.name, "Path of ");
	names_label(export->trace->names, source, task, &last, &drawing.name);
	put_track(TRACK_OF_PATH, text_terminated(&drawing.name), &drawing.out);
	explanation_find_path(&explanation, (struct piece_visitor){ .visit = take_piece, .context = &drawing });
	if (drawing.has_piece)
		draw_piece(&drawing, false);
	return !drawing.has_failed && progress_report(&export->stage, 1) &&
	       export_write(export, text_slice(&drawing.out));
}

bool tracks_write_path(struct export *export, int64_t begin, int64_t end)
{
	const struct recording *recording = export->trace->recording;
	struct state_history *history = state_history_get(export->trace, &export->stage);

	if (!history)
		return false;
	const struct task_stats *life = find_life(history, export->options.explained_task);
	struct inquiry inquiry = { .history = history, .progress = &export->stage };
	bool is_drawn =
		life ? draw_path(export, &inquiry, recording->sources.at[life->source], begin, end)
		     : error_set(&export->fault, NO_OFFSET, "--why: %s has no switch or wakeup of task %" PRId32,
				 recording->name, export->options.explained_task);

	state_history_free(history);
	return is_drawn;
}
