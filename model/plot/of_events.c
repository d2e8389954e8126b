/* A plot of an expression or of a rate. It is a block pass, which may begin while the blocks are being indexed. */
#include <math.h>

#include "loader/message/message.h"
#include "model/coverage/cut_record.h"
#include "model/messages.h"
#include "model/pass/block_pass.h"
#include "model/plot/gather.h"
#include "model/stats/key_values.h"

enum { SLICES_TO_FILL_IN = 16, MOST_DIGESTS = 1 << 16 };

struct point {
	struct position position;
	int64_t value;
	uint32_t series;
	uint16_t type;
	bool is_real;	 /* @value is in billionths */
	uint8_t why_not; /* UNPLOTTED_COUNT if it has a value */
};

/* What one thread needs for one block. The points go to the plot together, so that its lock is seldom taken. */
struct workspace {
	struct workspace *next;
	VEC(struct point) points;
	struct idmap digests; /* of the keys' values; it indexes @series */
	VEC(uint32_t) series;
	struct text text;
};

/* The plot's lock guards the members from @idle on. */
struct event_pass {
	struct plot *plot;
	struct selection *selection;
	struct stats_query query;
	bool *may_apply; /* by type */

	struct workspace *idle;
	bool *counted_types, *counted_sources;
	struct idmap early_blocks; /* those that were taken along with the index */
	bool must_repeat;	   /* a series has turned out to be real after it had taken integers */
};

static bool event_pass_start(struct event_pass *pass, struct error *err)
{
	const struct recording *recording = pass->plot->trace->recording;
	size_t type_count = recording->catalog.types.count;
	const char *faulty;

	if (!plot_spec_make_query(pass->plot->spec, pass->plot->trace, &pass->query, &faulty, err))
		return false;
	plot_name_keys(pass->plot, &pass->query);
	pass->may_apply = NEW_ARRAY(bool, type_count);
	pass->counted_types = NEW_ARRAY(bool, type_count);
	pass->counted_sources = NEW_ARRAY(bool, recording->sources.count);
	for (size_t i = TYPE_FIRST_EVENT; i < type_count; i++)
		pass->may_apply[i] = stats_query_may_apply(&pass->query, recording->catalog.types.at[i]);
	return true;
}

static void event_pass_free(struct event_pass *pass)
{
	for (struct workspace *work = pass->idle, *next; work; work = next) {
		next = work->next;
		vec_free(work->points);
		idmap_free(&work->digests);
		vec_free(work->series);
		text_free(&work->text);
		free(work);
	}
	stats_query_free(&pass->query);
	free(pass->may_apply);
	free(pass->counted_types);
	free(pass->counted_sources);
	idmap_free(&pass->early_blocks);
}

static struct label label_of_row(const struct group_key *key, struct formatter *formatter, const struct row *row,
				 struct text *scratch)
{
	if (key->kind == BY_COMM)
		return label_of_task(formatter_row_label(formatter, row));
	if (key->kind == BY_CPU || key->kind == BY_PID)
		return key_label_indexed(key->kind, row->stream, key->kind == BY_CPU ? row->event->cpu : row->task,
					 scratch);
	return key_label_row(key, formatter, row, scratch);
}

static uint32_t find_series(struct event_pass *pass, struct workspace *work, struct formatter *formatter,
			    const struct row *row)
{
	struct plot *plot = pass->plot;
	uint32_t labels[MOST_GROUP_KEYS] = { 0 };
	uint16_t cpu = CPU_UNKNOWN;

	for (size_t i = 0; i < pass->query.keys.count; i++) {
		struct label label = label_of_row(&pass->query.keys.at[i], formatter, row, &work->text);

		if (pass->query.keys.at[i].kind == BY_CPU)
			cpu = row->event->cpu;
		pthread_mutex_lock(&plot->lock);
		labels[i] = combinations_add_label(&plot->combinations, label);
		pthread_mutex_unlock(&plot->lock);
	}
	pthread_mutex_lock(&plot->lock);
	uint32_t series = plot_find_series(plot, labels);

	if (series != NO_SERIES)
		plot->series.at[series].cpu = cpu;
	pthread_mutex_unlock(&plot->lock);
	return series;
}

/* Returns NO_SERIES if the row has no value for a key. Its labels are printed only if their digest is new. */
static uint32_t series_of_row(struct event_pass *pass, struct workspace *work, struct formatter *formatter,
			      const struct row *row)
{
	if (!pass->query.keys.count && work->series.count)
		return work->series.at[0];
	uint64_t digest = hash_mixed(row->type->number, (uint64_t)row->stream->buffer->number << 16);

	vec_each(key, pass->query.keys) {
		uint64_t part;

		if (key->kind == BY_COMM) {
			struct label name = label_of_task(formatter_row_label(formatter, row));

			part = slice_hash(name.text) + name.kind;
		} else if (key->kind == BY_CPU || key->kind == BY_PID) {
			part = key->kind == BY_CPU ? row->event->cpu : (uint32_t)row->task;
		} else if (!key_hash_row(key, formatter, row, &part)) {
			return NO_SERIES;
		}
		digest = hash_mixed(digest, part);
	}
	uint32_t number = idmap_add(&work->digests, digest);

	if (UNLIKELY(number == work->series.count)) {
		uint32_t series = find_series(pass, work, formatter, row);

		vec_push(work->series, series);
	}
	return work->series.at[number];
}

/* Reads a real number, or an integer that is written among real numbers. */
static void read_digits(struct slice digits, struct text *scratch, struct point *point)
{
	char *end;

	scratch->len = 0;
	text_add(scratch, digits);
	long double number = strtold(text_terminated(scratch), &end);

	point->is_real = number != floorl(number);
	number *= point->is_real ? BILLION : 1;
	if (!digits.len || *end || isnan(number))
		point->why_not = UNPLOTTED_TEXT;
	else if (fabsl(number) >= 0x1p63L - 1)
		point->why_not = point->is_real ? UNPLOTTED_HUGE_REAL : UNPLOTTED_HUGE_INTEGER;
	else
		point->value = llroundl(number);
}

static void read_row(struct event_pass *pass, struct workspace *work, struct formatter *formatter,
		     const struct row *row)
{
	struct value value = { .kind = VALUE_NUMBER };

	if (pass->query.measure)
		value = expression_value(pass->query.measure, formatter, row);
	struct point point = { .position = row->position,
			       .value = (int64_t)value.number.bits,
			       .type = row->type->number,
			       .why_not = UNPLOTTED_COUNT };

	if (LIKELY(value.kind == VALUE_NUMBER)) {
		if (UNLIKELY(!value.number.is_negative && value.number.bits > INT64_MAX))
			point.why_not = UNPLOTTED_HUGE_INTEGER;
	} else if (value.kind != VALUE_TEXT) {
		return;
	} else if (pass->plot->spec->is_counter || expression_is_real(pass->query.measure, row->type)) {
		read_digits(value.text, &work->text, &point);
	} else {
		point.why_not = UNPLOTTED_TEXT;
	}
	point.series = series_of_row(pass, work, formatter, row);
	if (point.series != NO_SERIES)
		vec_push(work->points, point);
}

/* The plot's lock must be held. */
static inline void add_point(struct event_pass *pass, struct point *point)
{
	struct plot *plot = pass->plot;
	struct plot_series *series = &plot->series.at[point->series];

	if (UNLIKELY(point->is_real && !series->is_real) && point->why_not == UNPLOTTED_COUNT) {
		series->is_real = true;
		pass->must_repeat |= series->count > 0;
	}
	if (UNLIKELY(series->is_real && !point->is_real) && point->why_not == UNPLOTTED_COUNT &&
	    __builtin_mul_overflow(point->value, BILLION, &point->value))
		point->why_not = UNPLOTTED_HUGE_REAL;
	if (LIKELY(point->why_not == UNPLOTTED_COUNT)) {
		plot_add(plot, point->series, point->value, &point->position);
		return;
	}
	plot->unplotted[point->why_not]++;
	/* The level has changed, though not to anything that can be drawn. */
	if (plot->spec->is_level)
		plot_interrupt(plot, point->series, &point->position);
}

static struct workspace *borrow_workspace(struct event_pass *pass)
{
	pthread_mutex_lock(&pass->plot->lock);
	struct workspace *work = pass->idle ?: NEW(struct workspace);

	pass->idle = work->next;
	pthread_mutex_unlock(&pass->plot->lock);
	if (work->series.count > MOST_DIGESTS) {
		idmap_clear(&work->digests);
		work->series.count = 0;
	}
	return work;
}

/* Returns false if the pass is to end. */
static bool take_rows(struct event_pass *pass, struct formatter *formatter, struct block *block,
		      const struct events *events, const struct row_bitmap *selected)
{
	struct plot *plot = pass->plot;
	struct workspace *work = borrow_workspace(pass);
	const struct summary *summary = block_summary(block);
	int64_t floor = block_is_stitched(block) ? block_floor(block) : NO_TIME;

	each_selected_row(index, selected, summary) {
		if (!pass->may_apply[events->rows.at[index].type])
			continue;
		struct row row = row_in_block(block, floor, events, (uint32_t)index);

		read_row(pass, work, formatter, &row);
	}
	pthread_mutex_lock(&plot->lock);
	vec_each(point, work->points) {
		add_point(pass, point);
		pass->counted_types[point->type] = true;
	}
	pass->counted_sources[block->stream->source->number] |= work->points.count > 0;
	work->points.count = 0;
	work->next = pass->idle;
	pass->idle = work;
	bool goes_on = !plot->has_too_many_series;

	pthread_mutex_unlock(&plot->lock);
	return goes_on;
}

static uint64_t key_of_block(const struct block *block)
{
	return (uint64_t)block->stream->number << 32 | block->number;
}

static bool may_have_values(const struct event_pass *pass, const struct summary *summary)
{
	for (uint32_t i = 0; i < summary->key_count; i++)
		if (pass->may_apply[summary->dictionary[i].type])
			return true;
	return false;
}

static bool take_block(void *context, unsigned worker, struct formatter *formatter, struct block *block,
		       const struct row_bitmap *selected)
{
	struct event_pass *pass = context;
	struct cache *cache = &pass->plot->trace->cache;

	(void)worker;
	if (idmap_find(&pass->early_blocks, key_of_block(block)) != IDMAP_ABSENT ||
	    !may_have_values(pass, block_summary(block)))
		return true;
	struct cached_block *cached = cache_get(cache, block);
	bool goes_on = take_rows(pass, formatter, block, &cached->events, selected);

	cache_drop(cache, cached);
	return goes_on;
}

static bool take_slices(struct event_pass *pass, const struct progress *progress)
{
	struct plot *plot = pass->plot;
	struct event_range range = event_range_whole(plot->trace, pass->selection);
	size_t slices = plot->fills_in ? SLICES_TO_FILL_IN : 1;

	range.to = position_at_time(plot->reach);
	for (size_t i = 0; i < slices; i++) {
		size_t end = plot->scale.count * (i + 1) / slices;
		struct progress part =
			progress_part(progress, (double)i / (double)slices, (double)(i + 1) / (double)slices);

		range.from = range.to;
		range.to = position_at_time(scale_time(&plot->scale, end));
		if (!block_pass_run(&range, take_block, pass, &part))
			return false;
		pthread_mutex_lock(&plot->lock);
		plot->ready_bins = pass->must_repeat ? 0 : end;
		pthread_mutex_unlock(&plot->lock);
	}
	return true;
}

/* A second pass knows which series are real from its start, so there is never a third. */
static bool take_all(struct event_pass *pass, const struct progress *progress)
{
	struct plot *plot = pass->plot;

	if (!take_slices(pass, progress))
		return false;
	if (!pass->must_repeat)
		return true;
	pthread_mutex_lock(&plot->lock);
	plot_clear(plot);
	memset(plot->unplotted, 0, sizeof(plot->unplotted));
	idmap_clear(&pass->early_blocks);
	pass->must_repeat = false;
	pthread_mutex_unlock(&plot->lock);
	return take_slices(pass, progress);
}

/* Has the source's filter left out some events of the types that were counted? */
static bool is_thinned(const struct event_pass *pass, const struct source *source)
{
	SCOPED(coverage) coverage = { 0 };
	struct cut_record record = { 0 };

	if (!source->cut_filter || !pass->counted_sources[source->number])
		return false;
	if (!source->cut_record.len || !cut_record_read(source, &record, &coverage))
		return true;
	vec_each(type, pass->plot->trace->recording->catalog.types) {
		const struct cut_type *kept =
			pass->counted_types[(*type)->number] ? coverage_find_type(&coverage, *type) : NULL;

		if (kept && !kept->is_complete)
			return true;
	}
	return false;
}

static void conclude(const struct event_pass *pass)
{
	struct plot *plot = pass->plot;
	bool has_thinned_source = false;

	vec_each(source, plot->trace->recording->sources)
		has_thinned_source |= is_thinned(pass, *source);
	plot_add_time_between_sources(plot, pass->counted_sources);
	pthread_mutex_lock(&plot->lock);
	plot->is_thinned |= has_thinned_source;
	pthread_mutex_unlock(&plot->lock);
}

bool plot_gather_events(struct plot *plot, const struct plot_input *input, struct error *err)
{
	SCOPED(event_pass) pass = { .plot = plot, .selection = input->selection };

	if (!event_pass_start(&pass, err))
		return false;
	plot_add_losses(plot, input->selection);
	if (!take_all(&pass, input->progress))
		return false;
	conclude(&pass);
	return true;
}

bool plot_guess_times(const struct plot_spec *spec, struct trace *trace, int64_t *first, int64_t *last)
{
	struct recording *recording = trace->recording;

	if (spec->subject > PLOT_VALUE || trace_is_indexed(trace) || !recording_is_scanned(recording) ||
	    recording->saved_index)
		return false;
	*first = trace_first_time(trace);
	*last = NO_TIME;
	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);

		while (!stream_is_listed(stream))
			stream_extend(stream);
		if (stream->block_count && !stream->is_side_band)
			*last = MAX(*last,
				    block_summary(stream_block(stream, stream->block_count - 1))->last_event_order);
	}
	return *last >= *first;
}

/* Takes a block as it is indexed. One that depends on earlier blocks is left for the pass that follows. */
static void take_block_early(void *context, struct block *block)
{
	struct event_pass *pass = context;
	struct trace *trace = pass->plot->trace;
	struct cached_block *cached = cache_get(&trace->cache, block);
	const struct row_bitmap *selected =
		summary_has_carried_task(block_summary(block)) ? NULL : selection_bitmap(pass->selection, block);

	if (selected && selected != &row_bitmap_none) {
		struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);

		take_rows(pass, formatter, block, &cached->events, selected);
		formatter_return(formatter);
		pthread_mutex_lock(&pass->plot->lock);
		idmap_add(&pass->early_blocks, key_of_block(block));
		pthread_mutex_unlock(&pass->plot->lock);
	}
	cache_drop(&trace->cache, cached);
}

/* Tasks' names are known only from the index, and an expression may ask for them, or for a text that has them. */
static bool needs_names(const struct plot_spec *spec, const struct stats_query *query)
{
	static const char *const words[] = { "comm", "task", "text", "brief" };

	vec_each(key, query->keys)
		for (size_t i = 0; i < COUNT_OF(words); i++)
			if (strcasestr(key->name, words[i]))
				return true;
	for (size_t i = 0; spec->of && i < COUNT_OF(words); i++)
		if (strcasestr(spec->of, words[i]))
			return true;
	return false;
}

static bool may_read_message(const struct filter *expression, const struct event_type *type)
{
	const struct field *field = expression ? expression_field(expression, type) : NULL;

	return expression && type_is_message(type) && (!field || field->place == PLACE_MESSAGE);
}

/*
 * Checks what the pass assumed while it ran along with the index: that it would read no message's field, which is
 * learnt only afterwards, and that time never steps back.
 */
static bool was_guess_right(const struct event_pass *pass)
{
	struct trace *trace = pass->plot->trace;
	bool has_read_messages = false;

	vec_each(type, trace->recording->catalog.types) {
		if (!pass->counted_types[(*type)->number])
			continue;
		has_read_messages |= may_read_message(pass->query.measure, *type);
		vec_each(key, pass->query.keys)
			has_read_messages |= may_read_message(key->expression, *type);
	}
	return !has_read_messages && !trace_totals(trace).steps_back && !pass->plot->has_too_many_series;
}

bool plot_gather_with_index(struct plot *plot, const struct plot_input *input)
{
	SCOPED(event_pass) pass = { .plot = plot, .selection = input->selection };
	struct trace *trace = plot->trace;

	messages_put_off(trace, true);
	bool is_parsed = event_pass_start(&pass, &(struct error){ 0 });

	messages_put_off(trace, false);
	if (!is_parsed || needs_names(plot->spec, &pass.query))
		return false;
	indexer_set_handler(&trace->indexer, take_block_early, &pass);
	bool is_indexed = indexer_wait_done(&trace->indexer, input->progress);

	indexer_set_handler(&trace->indexer, NULL, NULL);
	if (!is_indexed || !take_all(&pass, NULL) || !was_guess_right(&pass))
		return false;
	plot_add_losses(plot, input->selection);
	conclude(&pass);
	return true;
}
