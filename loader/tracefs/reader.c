#include "loader/tracefs/reader.h"

#include "loader/tracecmd/reader.h"
#include "loader/tracefs/blocks.h"
#include "loader/tracefs/drain.h"
#include "loader/tracefs/facts.h"
#include "loader/tracefs/formats.h"

enum { ROUND_SIZE = 16 << 20 };

static void add_cpu(struct tracefs *tracefs, uint16_t cpu)
{
	tracefs->streams[cpu] =
		source_add_stream(tracefs->dat.source, &(struct stream){ .buffer = tracefs->buffer, .cpu = cpu });
	tracefs->cpu_count = MAX(tracefs->cpu_count, cpu + 1U);
}

static void declare_news(struct intake *intake)
{
	struct tracefs *tracefs = tracefs_of(intake->source);

	intake->changes_blocks = formats_declare(tracefs, tracefs->taken);
	facts_declare(tracefs);
	intake->source->cpu_count = tracefs->cpu_count;
}

/* Returns false if the program is ending. */
static bool keep_up_with_kernel(struct intake *intake, bool is_last)
{
	struct tracefs *tracefs = tracefs_of(intake->source);
	bool has_news = tracefs->cpu_count != intake->source->cpu_count;

	has_news |= formats_look(tracefs);
	has_news |= facts_look(tracefs, is_last);
	return !has_news || intake->declare(intake, declare_news);
}

static void take(struct intake *intake)
{
	struct tracefs *tracefs = tracefs_of(intake->source);
	SCOPED(page_runs) runs = { 0 };

	intake->has_more = drain_collect(tracefs->drain, ROUND_SIZE, &runs);
	bool is_over = intake->reception != RECEPTION_GOES_ON;

	vec_each(run, runs.all)
		if (!tracefs->streams[run->cpu])
			add_cpu(tracefs, run->cpu);
	if (!keep_up_with_kernel(intake, is_over))
		return;
	vec_each(run, runs.all) {
		stream_add_scanned_block(tracefs->streams[run->cpu], NULL, run->offset, run->size,
					 run->page_count * tracefs->dat.page_size);
		tracefs->taken = run->offset + run->size;
	}
	/* The last round stages nothing, so that a format which the final blocks turn out to lack is looked for. */
	intake->has_more |= is_over && runs.all.count;
	if (is_over && !intake->has_more)
		facts_conclude(tracefs);
}

static bool open_tracefs(struct source *source, struct error *err)
{
	static const struct growth_ops ops = { .receive = drain_receive, .take = take };
	struct tracefs *tracefs = NEW(struct tracefs);

	source->reader_state = tracefs;
	source->description = "tracefs";
	tracefs->dat.source = source;
	tracefs->folder = (struct tracefs_folder){ .own = -1, .top = -1 };
	property_list_add(&source->header, 0, "Format", "the ring buffer of tracefs");
	if (!folder_open(&tracefs->folder, source->folder, err) || !facts_open(tracefs, err) ||
	    !drain_open(tracefs, add_cpu, err) || !formats_open(tracefs, err))
		return false;
	source->cpu_count = tracefs->cpu_count;
	source->growth = (struct growth){ .ops = &ops, .kind = GROWS_FROM_KERNEL };
	return true;
}

static void close_tracefs(struct source *source)
{
	struct tracefs *tracefs = tracefs_of(source);

	drain_free(tracefs->drain);
	formats_free(tracefs->formats);
	folder_close(&tracefs->folder);
	text_free(&tracefs->saved_names.text);
	text_free(&tracefs->printk_formats.text);
	dat_close(source);
}

static bool can_grow(const struct source *source)
{
	(void)source;
	return true;
}

/* It has no sections, so none is ever loaded. */
static const struct dat_ops dat_ops = {
	.headers = dat_get_headers,
	.clock_name = dat_clock_name,
	.has_section = dat_has_section,
	.read_pages = tracefs_read_pages,
};

const struct reader_ops tracefs_reader = {
	.name = "tracefs",
	.recognise_folder = folder_is_tracefs,
	.can_grow = can_grow,
	.open = open_tracefs,
	.decode = tracefs_decode,
	.load_text = facts_load_text,
	.close = close_tracefs,
	.get_format = dat_get_format,
	.dat = &dat_ops,
};
