#include "loader/text/transcript.h"

#include <inttypes.h>

#include "base/escape.h"
#include "base/number.h"
#include "loader/cut_comments.h"
#include "loader/disorder.h"
#include "loader/text/types.h"

enum { LOOK_FOR_LINE_END = 64 << 10, LONGEST_LIST = 64 << 20 };

struct transcript *transcript_of_file(struct source *source)
{
	struct transcript *transcript = NEW(struct transcript);

	transcript->source = source;
	transcript->size = source->file.size;
	transcript->target = &source->target;
	return transcript;
}

struct transcript *transcript_of_buffer(struct buffer *buffer, struct text text)
{
	struct transcript *transcript = NEW(struct transcript);

	*transcript = (struct transcript){ buffer->source, buffer, text, text.len, .target = &transcript->own_target };
	target_init(transcript->target);
	return transcript;
}

static void free_table(struct type_table *table)
{
	idmap_free(&table->keys);
	vec_free(table->types);
}

void transcript_free(struct transcript *transcript)
{
	pieces_free(transcript);
	text_free(&transcript->memory);
	if (transcript->buffer)
		target_free(transcript->target);
	string_table_free(&transcript->functions);
	free_table(&transcript->by_shape);
	free_table(&transcript->by_event);
	free(transcript);
}

static bool find_line_end(struct transcript *transcript, struct error *err)
{
	SCOPED(text) head = { 0 };

	if (!transcript_read(transcript, 0, LOOK_FOR_LINE_END, &head, err))
		return false;
	transcript->line_end = line_end_of(text_span(&head));
	return true;
}

static bool hand_down_calls(struct transcript *transcript, struct error *err)
{
	SCOPED(call_memory) memory = { &transcript->functions };
	SCOPED(text) bytes = { 0 };
	struct reading reading;

	vec_each(piece, transcript->pieces) {
		if (!piece->has_graph)
			continue;
		if (!source_goes_on(transcript->source, "pairing calls", piece->start, transcript->size, err) ||
		    !piece_read(transcript, piece, &bytes, err))
			return false;
		memory.heir = piece;
		reading_start(&reading, transcript, piece, text_span(&bytes), &memory);
		while (reading_next(&reading))
			continue;
	}
	return true;
}

static struct buffer *buffer_of(struct transcript *transcript, size_t first, const struct share *share)
{
	struct recording *recording = transcript->source->recording;
	SCOPED(text) name = { 0 };

	if (transcript->buffer)
		return transcript->buffer;
	escape_for_display(&name, share->buffer);
	for (size_t i = first; i < recording->buffers.count; i++)
		if (span_is(text_span(&name), recording->buffers.at[i]->name))
			return recording->buffers.at[i];
	struct buffer *buffer = source_add_buffer(transcript->source, share->buffer);

	buffer->kind = "lines of text";
	buffer->clock = "not told";
	return buffer;
}

static bool add_blocks(struct transcript *transcript, uint64_t overwritten, struct error *err)
{
	struct recording *recording = transcript->source->recording;
	size_t first_buffer = recording->buffers.count;
	const struct share *before = NULL;
	SCOPED(lanes) lanes = { 0 };

	vec_each(piece, transcript->pieces) {
		vec_each(share, piece->shares) {
			/* It has only marks. */
			if (share->earliest > share->latest)
				share->earliest = share->latest = before ? before->latest : NO_TIME;
			share->buffer = arena_span(&recording->catalog.arena, share->buffer);
			share->overwritten = before ? 0 : overwritten;
			before = share;
			struct buffer *buffer = buffer_of(transcript, first_buffer, share);
			struct stream *stream = lanes_choose(
				&lanes,
				&(struct stream){ .buffer = buffer, .cpu = CPU_UNKNOWN, .offset = piece->start },
				share->earliest, share->latest, err);

			if (!stream)
				return false;
			buffer->target = transcript->target;
			buffer->has_no_time = transcript->times == TIMES_IGNORED;
			buffer->is_in_ticks |= share->is_in_ticks;
			stream->is_complete = true;
			stream_add_scanned_block(stream, share, piece->start,
						 piece->size / (uint32_t)piece->shares.count, piece->size);
		}
	}
	if (!before)
		buffer_of(transcript, first_buffer, &(struct share){ .buffer = { "" } });
	return true;
}

static void describe_others(struct transcript *transcript, enum other_lines which, const char *label)
{
	struct source *source = transcript->source;
	uint64_t count = 0, lines = 0, first = 0;

	vec_each(piece, transcript->pieces) {
		first = count ? first : lines + piece->first_stray + 1;
		count += piece->others[which];
		lines += piece->lines;
	}
	if (count && !transcript->buffer)
		sheet_link(sheet_add(&source->header, 0, label, "%s", grouped(count).text), LINK_TEXT,
			   source_add_text(source, which));
	if (count && which == OTHER_STRAYS)
		source_add_note(source, "%s line%s of the text %s, from line %s on; `dump --all` shows them",
				grouped(count).text, plural(count), count == 1 ? "is no event" : "are no events",
				grouped(first).text);
}

static void describe(struct transcript *transcript, const struct findings *findings)
{
	struct source *source = transcript->source;

	source->cpu_count = MAX(source->cpu_count, findings->cpu_count);
	source->cpu_count = MAX(source->cpu_count, findings->told_cpu_count);
	source->may_have_more_cpus = !transcript->buffer && !findings->told_cpu_count;
	vec_each(sighting, findings->last_sightings)
		source_add_saved_name(source, sighting->task, sighting->name);
	describe_others(transcript, OTHER_COMMENTS, "Comment lines");
	describe_others(transcript, OTHER_STRAYS, "Other lines");
	if (findings->has_ownerless_calls)
		source_add_note(source,
				"the graph tells neither CPU nor task, so the calls of several may be mixed up");
	if (findings->is_cut)
		source_add_note(source, "the last line has no end, so it may have been cut short");
}

static bool read_cut_comments(struct transcript *transcript, struct error *err)
{
	SCOPED(text) bytes = { 0 };
	SCOPED(text) comments = { 0 };

	vec_each(piece, transcript->pieces) {
		if (!piece->has_cut_comments || transcript->buffer)
			continue;
		if (!piece_read(transcript, piece, &bytes, err))
			return false;
		for (struct span rest = text_span(&bytes); rest.len;) {
			struct span line = line_trimmed(span_cut(&rest, transcript->line_end));

			if (line.len && line.at[0] == '#')
				text_printf(&comments, "%.*s\n", SPAN_ARGS(line));
		}
	}
	source_read_cut_comments(transcript->source, text_span(&comments), "# ");
	return true;
}

bool transcript_open(struct transcript *transcript, struct error *err)
{
	SCOPED(findings) findings = { 0 };

	if (!find_line_end(transcript, err) || !survey_run(transcript, &findings, err) ||
	    !text_types_add(transcript, &findings, err) || !hand_down_calls(transcript, err) ||
	    !read_cut_comments(transcript, err) ||
	    !add_blocks(transcript, findings.has_losses ? 0 : findings.overwritten, err))
		return false;
	transcript->has_overwritten = findings.overwritten;
	describe(transcript, &findings);
	return true;
}

bool transcript_list(const struct transcript *transcript, enum other_lines which, struct text *out, struct error *err)
{
	SCOPED(call_memory) memory = { 0 };
	SCOPED(text) bytes = { 0 };
	struct reading reading;
	uint64_t lines = 0, left_out = 0;

	for (const struct piece *piece = transcript->pieces.at;
	     piece < transcript->pieces.at + transcript->pieces.count; lines += piece++->lines) {
		if (!piece->others[which] || out->len > LONGEST_LIST) {
			left_out += piece->others[which];
			continue;
		}
		if (!piece_read(transcript, piece, &bytes, err))
			return false;
		for (reading_start(&reading, transcript, piece, text_span(&bytes), &memory); reading_next(&reading);) {
			enum line_kind kind = reading.line.kind;

			if (which == OTHER_STRAYS ? kind != LINE_STRAY
						  : kind != LINE_COMMENT && kind != LINE_TASK_CHANGE)
				continue;
			text_printf(out, "%6" PRIu64 "  ", lines + reading.lines);
			text_add(out, reading.text);
			text_char(out, '\n');
		}
	}
	if (left_out)
		text_printf(out, "and %s more\n", grouped(left_out).text);
	return true;
}
