/* A trace.dat whose pages are made anew from the selected rows. */
#include "base/threads/ordered_queue.h"
#include "export/cut.h"
#include "export/dat/dat.h"
#include "export/dat/ring.h"
#include "export/dat/usage.h"
#include "export/encoded_events.h"
#include "export/profile_parts.h"

enum { LARGEST_CHUNK = 160 << 10, SMALLEST_PAYLOAD = 8 };

struct extent {
	uint64_t offset;
	size_t size;
};

struct lane {
	struct ring ring;
	uint32_t buffer, cpu;
	VEC(struct extent) chunks; /* in the scratch file */
};

/*
 * The file has each CPU's pages together, after the formats that they need, but the rows come in time order. So chunks
 * of pages are compressed on the pool and wait in @scratch until all the rows have been seen.
 */
struct rebuild {
	struct export *export;
	struct dat_output output;
	struct dat_plan plan;
	struct usage usage;
	bool is_of_dat;
	uint64_t time_offset;
	size_t chunk_size;
	VEC(struct lane *) lanes;
	struct ordered_queue packing;
	struct file scratch;
	uint64_t scratch_copied;
};

static void rebuild_free(struct rebuild *rebuild)
{
	ordered_queue_free(&rebuild->packing);
	vec_each(lane, rebuild->lanes) {
		text_free(&(*lane)->ring.pages);
		vec_free((*lane)->chunks);
		free(*lane);
	}
	vec_free(rebuild->lanes);
	file_close(&rebuild->scratch);
	usage_free(&rebuild->usage);
	dat_plan_free(&rebuild->plan);
}

static bool can_hold_gap_row(const struct row *row, struct omissions *omissions)
{
	if (row->event->cpu == CPU_UNKNOWN)
		return omit(omissions, OMITTED_LOSS);
	if (row->gap_row->damage)
		omit(omissions, OMITTED_DAMAGE);
	return true;
}

static bool can_hold_event(const struct rebuild *rebuild, const struct row *row, struct omissions *omissions)
{
	if (row->type->is_side_band)
		return omit(omissions, OMITTED_SIDE_BAND);
	if (!rebuild->is_of_dat && (!row->type->common_count || row->payload.len < SMALLEST_PAYLOAD))
		return omit(omissions, OMITTED_NOT_TRACEPOINT);
	if (row->event->cpu == CPU_UNKNOWN)
		return omit(omissions, OMITTED_NO_CPU);
	if (row->event->time == NO_TIME)
		return omit(omissions, OMITTED_NO_TIME);
	if (!ring_can_hold(rebuild->plan.source->page_layout,
			   rebuild->plan.buffers.at[row->stream->buffer->number].page_size, row->payload.len))
		return omit(omissions, OMITTED_OVERSIZED);
	if (row_has_chain(row))
		omit(omissions, OMITTED_CHAIN);
	return true;
}

/* An encoded event is its task's name and then its payload. */
static bool encode(const void *context, struct formatter *formatter, const struct row *row,
		   struct encoded_event *encoded_event, struct text *out)
{
	const struct rebuild *rebuild = context;

	/* A whole export copies a latency tracer's text as it is, so its lines are omissions only in a cut. */
	if (UNLIKELY(row->stream->buffer->is_text))
		return !row->gap_row && !export_is_whole(rebuild->export) &&
		       omit(&rebuild->export->omissions, OMITTED_LATENCY_LINE);
	if (row->gap_row) {
		encoded_event->time =
			row->position.time == NO_TIME ? (int64_t)rebuild->time_offset : row->position.time;
		return can_hold_gap_row(row, &rebuild->export->omissions);
	}
	note_lost_profile_parts(&rebuild->export->omissions, row, KEEPS_NO_FRAMES);
	if (!can_hold_event(rebuild, row, &rebuild->export->omissions))
		return false;
	const struct name_answer *answer = &formatter_row_label(formatter, row)->answer;
	struct task_name name = answer->is_known ? answer->name : (struct task_name){ 0 };

	text_add(out, (struct slice){ name.text, sizeof(name) });
	text_add(out, row->payload);
	return true;
}

static void pack_chunk(void *context, struct ordered_queue_item *item)
{
	dat_output_pack(&((const struct rebuild *)context)->output, &item->input, &item->output);
}

static bool store_chunk(void *context, struct ordered_queue_item *item)
{
	struct rebuild *rebuild = context;
	struct lane *lane = item->subject;

	vec_push(lane->chunks, (struct extent){ .offset = rebuild->scratch.size, .size = item->output.len });
	rebuild->scratch.size += item->output.len;
	return file_write(rebuild->scratch.fd, text_slice(&item->output)) ||
	       staged_file_fail(&rebuild->export->output, &rebuild->export->fault);
}

/* Closes the lane's page, and sends its pages off to be compressed once they make up @least_to_send bytes. */
static bool end_page(struct rebuild *rebuild, struct lane *lane, size_t least_to_send)
{
	ring_close_page(&lane->ring);
	return lane->ring.pages.len < least_to_send || ordered_queue_put(&rebuild->packing, lane, &lane->ring.pages);
}

static struct lane *lane_of(struct rebuild *rebuild, uint32_t number, const struct encoded_event *encoded_event)
{
	if (UNLIKELY(number == rebuild->lanes.count)) {
		struct lane lane = { .ring = { .layout = rebuild->plan.source->page_layout,
					       .page_size = rebuild->plan.buffers.at[encoded_event->buffer].page_size,
					       .swap = rebuild->output.swap },
				     .buffer = encoded_event->buffer,
				     .cpu = encoded_event->cpu };

		vec_push(rebuild->lanes, memory_copy(&lane, 1, sizeof(lane)));
	}
	return rebuild->lanes.at[number];
}

static bool take_event(void *context, uint32_t number, const struct encoded_event *encoded_event, struct slice bytes)
{
	struct rebuild *rebuild = context;
	struct lane *lane = lane_of(rebuild, number, encoded_event);
	struct slice payload = slice_from(bytes, sizeof(struct task_name));
	uint64_t time = (uint64_t)encoded_event->time - rebuild->time_offset;
	struct task_name name;

	memcpy(&name, bytes.at, sizeof(name));
	usage_add_task(&rebuild->usage, encoded_event->task, &name);
	usage_add_event(&rebuild->usage, rebuild->plan.buffers.at[encoded_event->buffer].buffer, encoded_event->type,
			payload);
	if (!ring_has_room(&lane->ring, time, payload.len) && !end_page(rebuild, lane, rebuild->chunk_size))
		return false;
	ring_add_event(&lane->ring, time, payload);
	rebuild->export->events++;
	return true;
}

static bool take_loss(void *context, uint32_t number, const struct encoded_event *encoded_event, int64_t lost)
{
	struct rebuild *rebuild = context;
	struct lane *lane = lane_of(rebuild, number, encoded_event);

	if (!end_page(rebuild, lane, rebuild->chunk_size))
		return false;
	if (!ring_add_loss(&lane->ring, (uint64_t)encoded_event->time - rebuild->time_offset, lost))
		omit(&rebuild->export->omissions, OMITTED_LOSS_COUNT);
	return true;
}

static int compare_lanes(const void *left, const void *right)
{
	return (int)(*(struct lane *const *)left)->cpu - (int)(*(struct lane *const *)right)->cpu;
}

static bool make_pages(struct rebuild *rebuild)
{
	export_begin_stage(rebuild->export, 0.7);
	if (!encoding_pass_run(&(struct encoding_pass){ .export = rebuild->export,
							.context = rebuild,
							.style = PRINT_ONE_LINE,
							.encode = encode,
							.take_event = take_event,
							.take_loss = take_loss }))
		return false;
	vec_sort(rebuild->lanes, compare_lanes);
	vec_each(entry, rebuild->lanes) {
		struct lane *lane = *entry;

		if (!end_page(rebuild, lane, 1))
			return false;
		vec_push(rebuild->plan.buffers.at[lane->buffer].cpus,
			 (struct cpu_plan){ .id = lane->cpu, .pages = lane });
		rebuild->plan.cpu_count = MAX(rebuild->plan.cpu_count, lane->cpu + 1);
	}
	return ordered_queue_drain(&rebuild->packing);
}

static bool copy_chunks(void *context, const struct cpu_plan *cpu, uint32_t *chunks)
{
	struct rebuild *rebuild = context;
	struct export *export = rebuild->export;
	const struct lane *lane = cpu->pages;
	SCOPED(text) bytes = { 0 };

	*chunks = (uint32_t)lane->chunks.count;
	vec_each(chunk, lane->chunks) {
		bytes.len = 0;
		rebuild->scratch_copied += chunk->size;
		if (!file_append(&rebuild->scratch, chunk->offset, chunk->size, &bytes, &export->fault) ||
		    !dat_output_write(&rebuild->output, text_slice(&bytes)) ||
		    !progress_report(&export->stage, (double)rebuild->scratch_copied / (double)rebuild->scratch.size))
			return false;
	}
	return true;
}

/* If the events that name tasks may be missing, a reader has only the saved names, so a rename is an omission. */
static void save_names(struct rebuild *rebuild, bool may_lack_namings)
{
	usage_save_names(&rebuild->usage, &rebuild->plan);
	vec_each(task, rebuild->usage.tasks)
		if (task->is_renamed && may_lack_namings)
			omit(&rebuild->export->omissions, OMITTED_RENAME);
}

/* A latency tracer's text cannot be cut, so a cut has an empty buffer in its place. */
static void drop_text_buffers(struct rebuild *rebuild)
{
	vec_each(buffer, rebuild->plan.buffers) {
		struct buffer *emptied = arena_copy(&rebuild->plan.arena, buffer->buffer, sizeof(*emptied));

		emptied->is_text = false;
		buffer->buffer = emptied;
	}
}

static bool add_cut_option(struct rebuild *rebuild, struct cut *cut)
{
	SCOPED(text) payload = { 0 };

	if (!cut_make(rebuild->export, (struct time_map){ 0 }, 0.6, cut))
		return false;
	text_string(&payload, DAT_CUT_SIGNATURE);
	text_binary(&payload, DAT_CUT_VERSION, 4, DAT_CUT_SWAP);
	text_binary(&payload, rebuild->plan.input.time_offset, 8, DAT_CUT_SWAP);
	text_add(&payload, text_slice(&cut->filter));
	text_char(&payload, '\0');
	text_add(&payload, text_slice(&cut->record));
	plan_add_option(&rebuild->plan, DAT_TRNAV_CUT, text_slice(&payload));
	vec_each(task, cut->tasks)
		usage_add_task(&rebuild->usage, task->id, &task->name);
	return true;
}

bool dat_rebuild(struct export *export)
{
	struct source *source = export->trace->recording->sources.at[0];
	bool is_cut = !export_is_whole(export);
	SCOPED(text) all_symbols = { 0 };
	SCOPED(cut) cut = { 0 };
	SCOPED(rebuild) rebuild = {
		.export = export,
		.output = dat_output_for(export, is_cut ? EFFORT_HIGH : EFFORT_USUAL),
		.plan = dat_plan_for(export, is_cut),
		.usage = usage_for(source),
		.is_of_dat = source->reader->dat != NULL,
		.chunk_size = encoding_lane_budget(export, LARGEST_CHUNK),
		.packing = { .pool = export->trace->pool,
			     .context = &rebuild,
			     .work = pack_chunk,
			     .finish = store_chunk },
		.scratch.fd = -1,
	};

	rebuild.time_offset = plan_take_corrected_times(&rebuild.plan);
	if (!staged_file_open_scratch(&export->output, &rebuild.scratch, &export->fault) || !make_pages(&rebuild))
		return false;
	if (is_cut)
		drop_text_buffers(&rebuild);
	/* A whole copy of a trace.dat keeps the cut option that the input has, and needs no new one. */
	if ((is_cut || (!rebuild.is_of_dat && cut_is_needed(export))) && !add_cut_option(&rebuild, &cut))
		return false;
	if (is_cut || !rebuild.is_of_dat) {
		usage_narrow_plan(&rebuild.usage, &rebuild.plan);
		save_names(&rebuild, cut.filter.len || !rebuild.is_of_dat);
	} else {
		plan_add_all_symbols(&rebuild.plan, export, &all_symbols);
	}
	if (is_cut && !usage_save_btf(&rebuild.usage, &rebuild.plan))
		omit(&export->omissions, OMITTED_DAMAGED_TEXT);
	rebuild.plan.write_pages = copy_chunks;
	rebuild.plan.context = &rebuild;
	export_begin_stage(export, 1);
	return dat_output_write_file(&rebuild.output, &rebuild.plan);
}
