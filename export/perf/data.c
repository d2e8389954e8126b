#include "export/perf/data.h"

#include "model/notes/bookmark.h"

/* A round is the records between two FINISHED_ROUND marks. perf holds two rounds in memory to sort them. */
enum { ROUND_SIZE = 256 << 10 };

/* The pool writes this before the record of each selected row. */
struct copied_row {
	struct position position;
	uint64_t period;
	uint32_t size;
	uint32_t record_at; /* in its block */
	uint16_t type;
	bool has_time;
};

struct awaited_chain {
	uint64_t cookie;
	bool is_awaited;
};

struct copy {
	struct export *export;
	struct perf *perf;
	struct perf_facts facts;
	const struct needs *needs;
	struct written_data *data;

	struct text round; /* the records that are not written yet */
	bool marks_rounds;
	int64_t moment; /* of the latest record, as the output's reader will count it */

	struct type_selection side_band_rows;
	struct merge side_band;
	struct row next_side_band;
	bool has_side_band;

	struct rowless_reader rowless;
	struct idmap chain_owners;
	VEC(struct awaited_chain) chains;
	size_t awaited_chains;

	struct counter_totals totals;
	struct copied_row latest_sample; /* its size is 0 if another record has come since */
};

static void copy_free(struct copy *copy)
{
	text_free(&copy->round);
	merge_free(&copy->side_band);
	type_selection_free(&copy->side_band_rows);
	rowless_reader_free(&copy->rowless);
	idmap_free(&copy->chain_owners);
	vec_free(copy->chains);
	counter_totals_free(&copy->totals);
}

void written_data_free(struct written_data *data)
{
	string_table_free(&data->paths);
	moments_free(&data->moments);
}

static bool end_round(struct copy *copy)
{
	if (copy->marks_rounds)
		perf_write_round(copy->perf, &copy->round);
	copy->data->size += copy->round.len;
	return export_flush(copy->export, &copy->round);
}

/* The record stays in memory until the next one is added, so a group read can still be changed. */
static bool add_record(struct copy *copy, struct slice record)
{
	if (copy->round.len >= ROUND_SIZE && !end_round(copy))
		return false;
	text_add(&copy->round, record);
	copy->latest_sample.size = 0;
	return true;
}

static void count_moment(struct copy *copy, int64_t original, bool has_time)
{
	moments_pass(&copy->data->moments, original, copy->moment);
	if (has_time)
		copy->moment = original;
	else
		copy->moment += !copy->facts.has_time;
}

static void await_chain(struct copy *copy, struct slice sample)
{
	struct chain_link link;

	if (!perf_chain_link(copy->perf, sample, &link))
		return;
	uint32_t number = idmap_add(&copy->chain_owners, link.owner);

	if (number == copy->chains.count)
		vec_push(copy->chains, (struct awaited_chain){ 0 });
	copy->awaited_chains += !copy->chains.at[number].is_awaited;
	copy->chains.at[number] = (struct awaited_chain){ .cookie = link.cookie, .is_awaited = true };
}

/*
 * Says whether a written sample refers to this deferred chain. Each perf event records its own copy of the chain, so
 * the cookie is kept after the first.
 */
static bool take_chain(struct copy *copy, const struct chain_link *link)
{
	uint32_t number = idmap_find(&copy->chain_owners, link->owner);

	if (number == IDMAP_ABSENT || copy->chains.at[number].cookie != link->cookie)
		return false;
	copy->awaited_chains -= copy->chains.at[number].is_awaited;
	copy->chains.at[number].is_awaited = false;
	return true;
}

/*
 * Adds the records that are not shown as rows, up to the moment @until. After the last row, only deferred chains are
 * still wanted.
 */
static bool add_rowless(struct copy *copy, int64_t until, bool wants_only_chains)
{
	struct slice record;
	struct chain_link link;

	while ((!wants_only_chains || copy->awaited_chains) && rowless_next(&copy->rowless, until, &record)) {
		bool is_chain = perf_chain_link(copy->perf, record, &link);
		bool is_wanted = is_chain ? copy->needs->is_all || take_chain(copy, &link) : !wants_only_chains;

		if (is_wanted && !add_record(copy, record))
			return false;
	}
	return !copy->rowless.fault.is_set ||
	       error_set(&copy->export->fault, NO_OFFSET, "%s", copy->rowless.fault.text);
}

static void find_next_side_band(struct copy *copy)
{
	do
		copy->has_side_band = merge_next(&copy->side_band, &copy->next_side_band) == MERGE_ROW &&
				      position_before(&copy->next_side_band.position, &copy->needs->end);
	while (copy->has_side_band && copy->next_side_band.gap_row);
}

static void start_side_band(struct copy *copy)
{
	struct trace *trace = copy->export->trace;
	bool *members = NEW_ARRAY(bool, trace->recording->catalog.types.count);

	vec_each(type, trace->recording->catalog.types)
		members[(*type)->number] = (*type)->is_side_band;
	copy->side_band_rows = type_selection_new(trace, members);
	free(members);
	copy->side_band = merge_start(trace, copy->side_band_rows.selection, POSITION_START, FORWARD, NO_DEADLINE);
	find_next_side_band(copy);
}

static bool add_side_band_row(struct copy *copy, const struct row *row)
{
	struct event_range range = export_range(copy->export);
	struct slice record = perf_record_of_row(copy->perf, row->events, row->position.row);
	struct side_band side_band = perf_side_band(copy->perf, record);
	bool is_selected = !selection_hides(range.selection, row->stream) && event_range_has(&range, &row->position);
	int64_t moment = moment_of(copy->export, &row->position);

	if (!is_selected && !needs_include(copy->needs, &side_band, &row->position))
		return true;
	copy->export->events += is_selected;
	vec_each(note, copy->export->notes)
		note->added_twins += !is_selected && bookmark_is_twin(range.trace, &note->position, row);
	if (side_band.path.len)
		string_table_add(&copy->data->paths, side_band.path);
	count_moment(copy, moment, row->event->time != NO_TIME);
	return add_rowless(copy, moment, false) && add_record(copy, record);
}

static bool add_side_band(struct copy *copy, const struct position *until)
{
	for (; copy->has_side_band && position_before(&copy->next_side_band.position, until); find_next_side_band(copy))
		if (!add_side_band_row(copy, &copy->next_side_band))
			return false;
	return true;
}

/* The side band is left to add_side_band(), which also has the rows that are not selected. */
static void format(const void *context, struct formatter *formatter, const struct row *row, int64_t previous_time,
		   struct text *out)
{
	const struct copy *copy = context;
	const struct sample *sample = &row->events->samples.at[row->position.row];
	struct copied_row copied = { .position = row->position,
				     .period = sample->period,
				     .type = row->event->type,
				     .has_time = row->event->time != NO_TIME };
	size_t start = out->len;

	(void)formatter;
	(void)previous_time;
	if (UNLIKELY(row->type->is_side_band))
		return;
	text_room(out, sizeof(copied));
	out->len += sizeof(copied);
	if (UNLIKELY(row->gap_row)) {
		if (row->gap_row->damage)
			omit(&copy->export->omissions, OMITTED_DAMAGE);
		perf_write_gap_row(copy->perf, row->gap_row, moment_of(copy->export, &row->position), out);
	} else {
		struct slice record = perf_record_of_row(copy->perf, row->events, row->position.row);

		copied.record_at = (uint32_t)(record.at - row->events->data.at);
		text_add(out, record);
	}
	copied.size = (uint32_t)(out->len - start - sizeof(copied));
	memcpy(out->at + start, &copied, sizeof(copied));
}

/* A group read gives a row for each counter, and those follow each other. */
static bool shares_latest_record(const struct copy *copy, const struct copied_row *row)
{
	const struct copied_row *latest = &copy->latest_sample;

	return latest->size == row->size && latest->record_at == row->record_at &&
	       latest->position.block == row->position.block && latest->position.stream == row->position.stream;
}

static bool add_new_sample(struct copy *copy, const struct copied_row *row, struct slice record)
{
	int64_t moment = moment_of(copy->export, &row->position);

	if (!add_rowless(copy, moment, false) || !add_record(copy, record))
		return false;
	count_moment(copy, moment, row->has_time);
	if (UNLIKELY(copy->facts.has_deferred_chains))
		await_chain(copy, record);
	if (row->has_time) {
		copy->data->first_sample = copy->data->last_sample ? copy->data->first_sample : moment;
		copy->data->last_sample = moment;
	}
	/*
	 * perf gives off-CPU totals the latest possible time. If a round ended after one, perf would warn that all
	 * later samples are out of order.
	 */
	copy->marks_rounds &= row->has_time;
	return true;
}

static bool add_row(struct copy *copy, const struct copied_row *row, struct slice record)
{
	if (!add_side_band(copy, &row->position))
		return false;
	if (UNLIKELY(type_number_is_gap_row(row->type)))
		return add_record(copy, record);
	if (!shares_latest_record(copy, row) && !add_new_sample(copy, row, record))
		return false;
	copy->latest_sample = *row;
	copy->export->events++;
	if (UNLIKELY(copy->facts.reads_counters))
		perf_recount(copy->perf, &copy->totals, copy->round.at + copy->round.len - record.len, row->type,
			     row->period);
	return true;
}

static bool consume(void *copy, struct slice rows)
{
	struct copied_row row;

	for (const char *at = rows.at; at < rows.at + rows.len; at += sizeof(row) + row.size) {
		memcpy(&row, at, sizeof(row));
		if (!add_row(copy, &row, (struct slice){ at + sizeof(row), row.size }))
			return false;
	}
	return true;
}

bool data_write(struct export *export, struct perf *perf, const struct needs *needs, struct written_data *data)
{
	SCOPED(copy) copy = { .export = export,
			      .perf = perf,
			      .facts = perf_facts(perf),
			      .needs = needs,
			      .data = data,
			      .marks_rounds = true,
			      .rowless = rowless_reader_start(perf) };
	struct ordered_pass pass = export_ordered_pass(export);

	if (needs->grows)
		pass.range.to = position_min(pass.range.to, needs->end);
	pass.format = format;
	pass.format_context = &copy;
	pass.consume = consume;
	pass.consume_context = &copy;
	moments_start(&data->moments);
	start_side_band(&copy);
	export_begin_stage(export, 1);
	if (!add_rowless(&copy, INT64_MIN + 1, false) || !ordered_pass_run(&pass, &export->stage) ||
	    !add_side_band(&copy, &POSITION_END) || !add_rowless(&copy, INT64_MAX, !needs->is_all))
		return false;
	moments_pass(&data->moments, INT64_MAX, copy.moment);
	/* The last mark is always written, as a size of 0 would mean that the recorder was killed. */
	copy.marks_rounds = true;
	return end_round(&copy);
}
