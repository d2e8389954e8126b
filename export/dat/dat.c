/* The trace.dat writer. A whole and sound trace.dat is copied page by page; anything else is built from its rows. */
#include "export/dat/dat.h"
#include "base/threads/ordered_queue.h"

struct copy {
	struct dat_output output;
	struct ordered_queue ordered_queue;
	uint32_t blocks_done;
};

static void repack_block(void *context, struct ordered_queue_item *item)
{
	const struct copy *copy = context;
	const struct block *block = item->subject;

	if (block->stream->source->reader->dat->read_pages(block, &item->input, &item->fault))
		dat_output_pack(&copy->output, &item->input, &item->output);
}

static bool write_block(void *context, struct ordered_queue_item *item)
{
	struct copy *copy = context;
	struct export *export = copy->output.export;
	const struct recording *recording = export->trace->recording;

	if (item->fault.is_set)
		return error_set(&export->fault, item->fault.offset, "%s: %s", recording->name, item->fault.text);
	return dat_output_write(&copy->output, text_slice(&item->output)) &&
	       progress_report(&export->stage, (double)++copy->blocks_done / recording->block_count);
}

static bool copy_pages(void *context, const struct cpu_plan *cpu, uint32_t *chunks)
{
	struct copy *copy = context;
	struct stream *stream = cpu->pages;

	for (*chunks = 0; *chunks < stream->block_count; ++*chunks)
		if (!ordered_queue_put(&copy->ordered_queue, stream_block(stream, *chunks), NULL))
			return false;
	return ordered_queue_drain(&copy->ordered_queue);
}

static bool copy_whole(struct export *export)
{
	struct recording *recording = export->trace->recording;
	struct copy copy = { .output = dat_output_for(export, EFFORT_USUAL),
			     .ordered_queue = { .pool = export->trace->pool,
						.context = &copy,
						.work = repack_block,
						.finish = write_block } };
	SCOPED(dat_plan) plan = dat_plan_for(export, false);
	SCOPED(text) kallsyms = { 0 };

	plan_add_all_symbols(&plan, export, &kallsyms);
	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);

		if (stream->block_count && !stream->buffer->is_text)
			vec_push(plan.buffers.at[stream->buffer->number].cpus,
				 (struct cpu_plan){ .id = stream->cpu, .pages = stream });
	}
	plan.write_pages = copy_pages;
	plan.context = &copy;
	export->events = trace_totals(export->trace).events;
	export_begin_stage(export, 1);
	bool is_written = dat_output_write_file(&copy.output, &plan);

	ordered_queue_free(&copy.ordered_queue);
	return is_written;
}

static bool check_version_6(struct export *export, uint32_t page_size)
{
	const struct recording *recording = export->trace->recording;

	vec_each(entry, recording->buffers) {
		const struct buffer *buffer = *entry;

		if (buffer->is_text && (buffer->name[0] || recording->buffers.count > 1))
			return error_set(&export->fault, NO_OFFSET,
					 "%s: version 6 cannot hold a latency tracer's text beside instances; use 7",
					 recording->name);
		if (!buffer->is_text && buffer->page_size != page_size)
			return error_set(&export->fault, NO_OFFSET,
					 "%s: version 6 has one page size for all buffers, and %s has its own; use 7",
					 recording->name, buffer->name);
	}
	return true;
}

static bool can_hold(const struct source *source)
{
	return source->reader->dat || (source->reader->get_format && source->page_layout);
}

static bool check_dat(struct export *export)
{
	const struct recording *recording = export->trace->recording;
	const struct source *source = recording->sources.at[0];
	const struct dat_ops *dat = source->reader->dat;

	if (recording_has_several(recording))
		return error_set(
			&export->fault, NO_OFFSET,
			"a trace.dat has one kernel's formats and symbols; export each file by itself, or use ctf");
	if (!can_hold(source))
		return error_set(&export->fault, NO_OFFSET,
				 "%s has no formats of tracepoints, which a trace.dat needs; use ctf", recording->name);
	return !dat || export->options.file_version != 6 || check_version_6(export, dat->headers(source).page_size);
}

static bool write_dat(struct export *export)
{
	bool is_copy = export_is_whole(export) && export->trace->recording->sources.at[0]->reader->dat &&
		       !trace_totals(export->trace).damages;

	return is_copy ? copy_whole(export) : dat_rebuild(export);
}

static enum writer_fit fit_for_cut(const struct recording *recording, const char *path)
{
	(void)path;
	return !recording_has_several(recording) && can_hold(recording->sources.at[0]) ? FIT_GOOD : FIT_NONE;
}

const struct writer dat_writer = {
	.name = "dat",
	.traits = WRITER_TAKES_COMPRESSION | WRITER_KEEPS_CLOCKS,
	.fit_for_cut = fit_for_cut,
	.check = check_dat,
	.write = write_dat,
};
