#include "loader/perf/scan.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text/number.h"
#include "loader/kernel/tracing_data.h"
#include "loader/perf/addresses.h"
#include "loader/perf/chains.h"
#include "loader/perf/prelude.h"
#include "loader/perf/resume.h"

enum {
	READ_SIZE = 256 << 10,
	READS_PER_STEP = 4,
	READS_PER_ROUND = 16,
	PIPE_TIMEOUT_MS = 100,
	MOST_GAPS = 1000,
	LONGEST_UNCHECKED = 512,
	LARGEST_RECORD = 256 << 20, /* only simpleperf's own can pass 64 KiB */
};

/* The rest of a round is waited for until the pipe has been silent for this long. */
#define LONGEST_PAUSE_IN_ROUND (SECOND / 2)
#define PAUSE_STEP (5 * MILLISECOND)

struct perf_input *input_add(struct perf *perf, const char *name, struct file file, uint64_t offset, uint64_t end)
{
	struct perf_input *input = NEW(struct perf_input);

	*input = (struct perf_input){
		.perf = perf,
		.file = file,
		.end = end,
		.splitter = { .perf = perf,
			      .file = &input->file,
			      .name = name,
			      .first_sample = INT64_MAX,
			      .passed = NO_TIME },
		.losses = { .splitter = &input->splitter },
		.passed = NO_TIME,
		.offset = offset,
	};
	vec_push(perf->inputs, input);
	perf->inputs_left++;
	perf->source->expected_size += file.is_pipe ? 0 : end - MIN(offset, end);
	return input;
}

static void release_buffers(struct perf_input *input)
{
	text_free(&input->bytes);
	text_free(&input->unpacked);
	ZSTD_freeDStream(input->unpacker);
	input->unpacker = NULL;
}

void input_free(struct perf_input *input)
{
	if (input->file.fd != input->perf->source->file.fd)
		file_close(&input->file);
	release_buffers(input);
	block_splitter_free(&input->splitter);
	losses_free(&input->losses);
	free(input);
}

static void drop_front(struct text *text, size_t size)
{
	if (size)
		memmove(text->at, text->at + size, text->len - size);
	text->len -= size;
}

static void guess_name(struct perf *perf, const struct perf_record *record, int64_t moment)
{
	struct guessed_names *guesses = &perf->source->guessed_names;
	int64_t time = perf_shown_time(perf, moment);
	struct task_name name;

	if (record->type == RECORD_COMM)
		guessed_names_add(guesses, (int32_t)record_u32(perf, record, 12), time,
				  task_name_from(slice_until_nul(slice_from(record->bytes, 16))));
	else if (record->type == RECORD_FORK &&
		 guessed_names_find(guesses, (int32_t)record_u32(perf, record, 20), time, &name))
		guessed_names_add(guesses, (int32_t)record_u32(perf, record, 16), time, name);
}

/* Counts a record, and hands it to the splitter, the losses, the mappings and the prelude. */
static inline bool take_record(struct perf_input *input, const struct perf_record *record, uint64_t offset,
			       struct error *err)
{
	struct perf *perf = input->perf;
	enum record_use use = record_use(perf, record);
	struct record_place place = use ? record_place(perf, record) : (struct record_place){ 0 };

	if (LIKELY(record->type < RECORD_TYPE_COUNT))
		input->record_counts[record->type]++;
	else
		input->unknown_records++;
	if (use && !block_splitter_take(&input->splitter, record, use, place.time, offset, err))
		return false;
	losses_take(&input->losses, record, place, offset);
	if (LIKELY(record->type == RECORD_SAMPLE))
		return true;
	if (record->type == RECORD_CALLCHAIN_DEFERRED) {
		pthread_mutex_lock(&perf->lock);
		chains_take_deferred(perf, record);
		pthread_mutex_unlock(&perf->lock);
	}
	if (!use)
		rowless_take(perf, record, input->splitter.moment);
	if (use == USE_SIDE_BAND) {
		pthread_mutex_lock(&perf->lock);
		addresses_take(perf, record, input->splitter.moment);
		pthread_mutex_unlock(&perf->lock);
		if (perf->source->options.wants_guesses && !perf->source->growth.ops)
			guess_name(perf, record, input->splitter.moment);
	}
	return perf->is_open || prelude_take(perf, record, offset, err);
}

/* Gives the record at the front of @rest. Returns false if it is not all there yet, or on an error. */
static inline bool peek_record(const struct perf *perf, struct slice rest, uint64_t offset, struct perf_record *record,
			       struct error *err)
{
	if (UNLIKELY(rest.len < PERF_RECORD_HEADER_SIZE))
		return false;
	*record = record_at(perf, rest.at);
	if (UNLIKELY(!record_type_is_credible(record->type)))
		return error_set(err, offset, "a record claims to be of type %" PRIu32, record->type);
	if (UNLIKELY(record->bytes.len < PERF_RECORD_HEADER_SIZE || record->bytes.len > LARGEST_RECORD))
		return error_set(err, offset, "a record claims to be %zu bytes long", record->bytes.len);
	if (record->bytes.len > rest.len || UNLIKELY(record->type >= RECORD_FIRST_OF_TOOL))
		return record->bytes.len <= rest.len;
	/* If no credible header follows, either this length is wrong or the damage may have begun in this record. */
	if (LIKELY(record->bytes.len + PERF_RECORD_HEADER_SIZE <= rest.len) &&
	    UNLIKELY(!record_type_is_credible(load_u32(rest.at + record->bytes.len, perf->swap))))
		return error_set(err, offset, "a record does not end where another begins");
	return LIKELY(record->bytes.len <= LONGEST_UNCHECKED) || !record_hides_records(perf, record) ||
	       error_set(err, offset, "a record of %zu bytes would take in others", record->bytes.len);
}

/* All of a file's compressed records form one zstd stream, and a record inside may straddle two of them. */
static bool take_compressed(struct perf_input *input, const struct perf_record *outer, uint64_t offset,
			    struct error *err)
{
	struct slice packed = slice_from(outer->bytes, outer->type == RECORD_COMPRESSED ? 8 : 16);
	ZSTD_inBuffer in = { .src = packed.at,
			     .size = outer->type == RECORD_COMPRESSED
					     ? packed.len
					     : (size_t)MIN(packed.len, record_u64(input->perf, outer, 8)) };
	ZSTD_outBuffer out = { 0 };
	struct perf_record record;

	if (!input->unpacker && !(input->unpacker = ZSTD_createDStream()))
		memory_exhausted();
	if (!block_splitter_stage(&input->splitter, err))
		return false;
	while (in.pos < in.size || (out.dst && out.pos == out.size)) {
		out = (ZSTD_outBuffer){ .dst = text_room(&input->unpacked, READ_SIZE), .size = READ_SIZE };
		size_t status = ZSTD_decompressStream(input->unpacker, &out, &in);

		if (ZSTD_isError(status))
			return error_set(err, offset, "cannot decompress zstd data: %s", ZSTD_getErrorName(status));
		input->unpacked.len += out.pos;
		input->unpacked_bytes += out.pos;
		struct slice rest = text_slice(&input->unpacked);

		while (peek_record(input->perf, rest, offset, &record, err) && take_record(input, &record, offset, err))
			rest = slice_from(rest, record.bytes.len);
		drop_front(&input->unpacked, input->unpacked.len - rest.len);
		if (err->is_set)
			return false;
	}
	return true;
}

/*
 * The formats follow their record, except that simpleperf has them inside it. Returns the bytes used, or 0 until they
 * are all there.
 */
static size_t take_tracing_data(struct perf_input *input, const struct perf_record *record, struct slice rest,
				uint64_t offset, struct error *err)
{
	struct slice inside = slice_from(record->bytes, 12), probe = inside;
	bool is_inside = slice_eat(&probe, TRACING_MAGIC);
	size_t size = is_inside ? 0 : record_u32(input->perf, record, 8);

	if (size > PERF_LARGEST_SECTION)
		return error_set(err, offset, "the tracing data is over the limit of %d MiB",
				 PERF_LARGEST_SECTION >> 20);
	if (record->bytes.len + size > rest.len || !block_splitter_cut(&input->splitter, err))
		return 0;
	if (!input->perf->is_open)
		prelude_take_tracing_data(input->perf,
					  is_inside ? inside : (struct slice){ rest.at + record->bytes.len, size },
					  offset + (is_inside ? 12 : record->bytes.len));
	return record->bytes.len + size;
}

static bool publish_all(struct perf_input *input, struct error *err)
{
	return block_splitter_cut(&input->splitter, err) && block_splitter_publish(&input->splitter, err);
}

/*
 * perf copies its buffers in rounds, so a sample may come before the records of another CPU that name its task and its
 * code. The browser draws such a row again, but one that is printed must wait for the end of its round. A recorder that
 * marks the end of its first records marks its rounds too.
 */
static bool goes_by_rounds(const struct perf_input *input)
{
	const struct source *source = input->perf->source;

	return source->growth.ops && !source->options.wants_guesses &&
	       (input->record_counts[RECORD_FINISHED_ROUND] || input->record_counts[RECORD_FINISHED_INIT]);
}

/* Takes one of the records that perf itself writes. Returns the bytes used, or 0 to stop. */
static size_t take_tool_record(struct perf_input *input, const struct perf_record *record, struct slice rest,
			       uint64_t offset, struct error *err)
{
	size_t used = record->bytes.len;

	/* Some pipes from 2012 begin with header records whose numbers have since been given other meanings. */
	input->has_old_numbers |= record->type == RECORD_ID_INDEX && !input->perf->attrs.count;
	if (input->has_old_numbers && record->type >= RECORD_ID_INDEX) {
		input->unknown_records++;
		return used;
	}

	if (record->type == RECORD_TRACING_DATA && !(used = take_tracing_data(input, record, rest, offset, err)))
		return 0;
	if ((record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2) &&
	    !take_compressed(input, record, offset, err))
		return 0;
	if (record->type == RECORD_FINISHED_ROUND && goes_by_rounds(input) && !publish_all(input, err))
		return 0;
	if (record->type == RECORD_AUXTRACE) {
		input->left_to_skip = record_u64(input->perf, record, 8);
		input->aux_bytes += input->left_to_skip;
		if (!input->splitter.is_staging && !block_splitter_cut(&input->splitter, err))
			return 0;
	}
	return take_record(input, record, offset, err) ? used : 0;
}

static bool ends_prelude(const struct perf *perf, uint32_t type)
{
	/* A backward file has its synthesised records at the end, so all of it is read as the prelude. */
	return !perf->is_backward && (type == RECORD_SAMPLE || type == RECORD_FINISHED_INIT ||
				      type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2);
}

/* Skips damaged bytes, up to the next record if that is in @rest. Returns the bytes used. */
static size_t cross_gap(struct perf_input *input, struct slice rest, struct error *err)
{
	struct error *gap = &input->gap, cause = { 0 };
	size_t first = input->offset == gap->offset, skipped;

	/* A compressed stream refers back to what has been lost. */
	if (input->unpacker || input->perf->is_compressed || input->losses.gap_count == MOST_GAPS)
		return error_set(err, gap->offset, "%s, and nothing after it can be read", gap->text);
	if (!resume_find(input->perf, slice_from(rest, first), input->has_all_bytes, &skipped))
		return first + skipped;
	error_set(&cause, gap->offset, "%s; %s bytes are skipped", gap->text,
		  grouped(input->offset + first + skipped - gap->offset).text);
	*gap = (struct error){ 0 };
	if (!block_splitter_cut(&input->splitter, err))
		return 0;
	losses_add_gap(&input->losses, &cause);
	return first + skipped;
}

/* A record is checked against the next one's header, wherever a read ends. But a pipe may fall silent. */
static inline bool awaits_next_header(const struct perf_input *input, const struct perf_record *record,
				      struct slice rest)
{
	return record->bytes.len + PERF_RECORD_HEADER_SIZE > rest.len && !input->file.is_pipe &&
	       input->offset + rest.len < input->end;
}

static void take_bytes(struct perf_input *input, struct error *err)
{
	struct perf *perf = input->perf;
	struct slice rest = text_slice(&input->bytes);
	struct perf_record record;
	size_t used = 0;

	for (bool goes_on = true; goes_on; rest = slice_from(rest, used), input->offset += used) {
		bool was_in_gap = input->gap.is_set;

		if (UNLIKELY(input->left_to_skip)) {
			used = (size_t)MIN(input->left_to_skip, rest.len);
			input->left_to_skip -= used;
		} else if (UNLIKELY(was_in_gap)) {
			used = cross_gap(input, rest, err);
		} else if (UNLIKELY(!peek_record(perf, rest, input->offset, &record, &input->gap))) {
			if (input->has_all_bytes && rest.len)
				error_set(&input->gap, input->offset, "the data ends in the middle of a record");
			used = 0;
		} else if ((UNLIKELY(!perf->is_open) && (input->has_met_samples = ends_prelude(perf, record.type))) ||
			   UNLIKELY(awaits_next_header(input, &record, rest))) {
			used = 0;
		} else if (LIKELY(record.type < RECORD_FIRST_OF_TOOL)) {
			used = take_record(input, &record, input->offset, err) ? record.bytes.len : 0;
		} else {
			used = take_tool_record(input, &record, rest, input->offset, err);
		}
		goes_on = used || (was_in_gap != input->gap.is_set && !err->is_set);
	}
	drop_front(&input->bytes, input->bytes.len - rest.len);
}

/* A pipe's first bytes are in the source's head. If it is to be followed, the head keeps all until there is a copy. */
static enum pipe_status read_pipe(struct perf_input *input, struct error *err)
{
	struct source *source = input->perf->source;
	uint64_t at = input->offset + input->bytes.len;

	if (at >= source->head.len) {
		struct text *into = perf_will_grow(input->perf) ? &source->head : &input->bytes;
		enum pipe_status status = pipe_read(&input->file, READ_SIZE, PIPE_TIMEOUT_MS, into, err);

		if (status != PIPE_GAVE || into == &input->bytes)
			return status;
	}
	text_add(&input->bytes, (struct slice){ source->head.at + at, (size_t)MIN(source->head.len - at, READ_SIZE) });
	return PIPE_GAVE;
}

static enum pipe_status read_more(struct perf_input *input, struct error *err)
{
	if (input->file.is_pipe)
		return read_pipe(input, err);
	uint64_t skipped = MIN(input->left_to_skip, input->end - MIN(input->offset, input->end));

	input->offset += skipped;
	input->left_to_skip -= skipped;
	uint64_t at = input->offset + input->bytes.len;

	return at < input->end && file_append(&input->file, at, (size_t)MIN(input->end - at, READ_SIZE), &input->bytes,
					      err)
		       ? PIPE_GAVE
		       : PIPE_ENDED;
}

bool scan_prelude(struct perf_input *input, struct error *err)
{
	if (input->file.is_pipe && !block_splitter_stage(&input->splitter, err))
		return false;
	while (!input->has_met_samples && !input->fault.is_set) {
		enum pipe_status status = read_more(input, &input->fault);

		if (status == PIPE_ENDED)
			break;
		if (status == PIPE_GAVE)
			take_bytes(input, &input->fault);
		else if (!source_goes_on(input->perf->source, "waiting for events", input->offset, 0, err))
			return false;
	}
	prelude_end(input->perf);
	/* With no attr there is nothing to show, so that is an error and not damage. */
	if (input->perf->attrs.count)
		return true;
	const struct error *cause = input->fault.is_set ? &input->fault : &input->gap;

	/* `perf sched stats record` opens no event, so its files are whole without one. */
	if (input->record_counts[RECORD_SCHEDSTAT_CPU] && !input->fault.is_set) {
		source_add_note(input->perf->source,
				"this has only the scheduler's counters; `perf sched stats report` shows them");
		return true;
	}
	return cause->is_set ? error_set(err, cause->offset, "%s", cause->text)
			     : error_set(err, input->offset, "the recording ends before it describes any event");
}

/*
 * Is there an earlier source in the recording that needs a scan? With @is_unfinished, one that is done does not count.
 */
static bool follows_a_scan(const struct source *source, bool is_unfinished)
{
	for (uint32_t i = 0; i < source->number; i++) {
		const struct source *earlier = source->recording->sources.at[i];

		if (earlier->reader->scan && !(is_unfinished && earlier->is_scanned))
			return true;
	}
	return false;
}

/*
 * Must the blocks wait until every file is scanned? Streams break ties in time by their numbers, and a saved index
 * refers to them by those, so parallel scans must not race to add streams.
 */
static bool holds_blocks_back(const struct perf *perf)
{
	const struct source *source = perf->source;
	bool may_race = source->options.wants_guesses && !source->recording->saved_index;

	return perf->is_backward || (!may_race && (perf->inputs.count > 1 || follows_a_scan(source, false)));
}

/* Ends the whole scan once every file is done. Only one thread gets to do that. */
static bool conclude(struct perf *perf)
{
	if (perf->inputs_left || (holds_blocks_back(perf) && follows_a_scan(perf->source, true)) ||
	    atomic_exchange(&perf->is_concluding, true))
		return false;
	vec_each(input, perf->inputs)
		block_splitter_publish(&(*input)->splitter, &(*input)->fault);
	losses_conclude(perf);
	addresses_finish(perf);
	source_end_scan(perf->source);
	return true;
}

static void finish(struct perf_input *input)
{
	struct error *fault = &input->fault;

	input->has_all_bytes = true;
	if (!fault->is_set)
		take_bytes(input, fault);
	if (input->gap.is_set)
		error_set(fault, input->gap.offset, "%s", input->gap.text);
	else if (input->bytes.len || input->left_to_skip || input->unpacked.len)
		error_set(fault, input->offset, "the data ends in the middle of a record");
	else if (!input->file.is_pipe && input->end < input->claimed_end)
		error_set(fault, input->end, "the file ends before its data does");
	losses_end_file(&input->losses, fault->is_set);
	block_splitter_cut(&input->splitter, fault);
	release_buffers(input);
	if (!holds_blocks_back(input->perf)) {
		block_splitter_publish(&input->splitter, fault);
		input->passed = INT64_MAX;
	}
	input->is_done = true;
	input->perf->inputs_left--;
}

static void step(struct perf_input *input)
{
	struct error *fault = &input->fault;
	enum pipe_status status = PIPE_GAVE;

	for (int reads = 0; reads < READS_PER_STEP && status == PIPE_GAVE && !fault->is_set; reads++) {
		take_bytes(input, fault);
		status = fault->is_set ? PIPE_ENDED : read_more(input, fault);
	}
	bool publishes = !holds_blocks_back(input->perf);

	if (status == PIPE_ENDED || fault->is_set || (publishes && !block_splitter_publish(&input->splitter, fault)))
		finish(input);
	else if (publishes)
		input->passed = input->splitter.passed;
}

/* Each call advances the file that is furthest behind in time, among those that no other thread is working on. */
bool perf_scan(struct source *source)
{
	struct perf *perf = source->reader_state;
	struct perf_input *behind = NULL;
	int64_t passed = INT64_MAX;

	vec_each(input, perf->inputs)
		if (!(*input)->is_done && !(*input)->is_busy && (!behind || (*input)->passed < behind->passed))
			behind = *input;
	if (!behind)
		return conclude(perf);
	if (atomic_exchange(&behind->is_busy, true))
		return true;
	if (!behind->is_done)
		step(behind);
	behind->is_busy = false;
	vec_each(input, perf->inputs)
		passed = MIN(passed, (*input)->passed);
	source->scanned_until = passed == INT64_MAX ? passed : perf_shown_time(perf, passed);
	return true;
}

/* Takes some of the bytes that have been received. Returns true if more are left. */
static bool take_received(struct perf_input *input)
{
	uint64_t received = input->perf->source->file.size;

	if (received > input->end)
		input->last_arrival = clock_now();
	input->end = received;
	input->file.size = received;
	for (int reads = 0; !input->fault.is_set; reads++) {
		take_bytes(input, &input->fault);
		if (reads == READS_PER_ROUND)
			return true;
		if (read_more(input, &input->fault) != PIPE_GAVE)
			break;
	}
	return false;
}

/* The rest of it was on its way when the reception was stopped, so the recording is not at fault. */
static void drop_unfinished_record(struct perf_input *input)
{
	if (!input->gap.is_set)
		input->bytes.len = 0;
	input->unpacked.len = 0;
	input->left_to_skip = 0;
}

static bool awaits_end_of_round(const struct perf_input *input)
{
	return goes_by_rounds(input) && block_splitter_holds_rows(&input->splitter) &&
	       clock_now() - input->last_arrival < LONGEST_PAUSE_IN_ROUND;
}

/* Ends a round of taking that is not the last. Returns false on a fault. */
static bool pass_on_rows(struct perf_input *input, struct intake *intake)
{
	if (awaits_end_of_round(input)) {
		/* Nothing would call again if the pipe stayed silent, so the wait counts as work that is left. */
		if (!intake->has_more)
			nanosleep(&(struct timespec){ .tv_nsec = PAUSE_STEP }, NULL);
		intake->has_more = true;
	} else if (!publish_all(input, &input->fault)) {
		return false;
	}
	losses_warn_mappings(&input->losses);
	addresses_publish(input->perf);
	return true;
}

void perf_take(struct intake *intake)
{
	struct perf *perf = intake->source->reader_state;
	struct perf_input *input = perf->inputs.at[0];
	struct error *fault = &input->fault;

	intake->has_more = take_received(input);
	if (!fault->is_set && (intake->has_more || intake->reception == RECEPTION_GOES_ON) &&
	    pass_on_rows(input, intake))
		return;
	/* A fault that comes before the end of the pipe must stop the reception. */
	intake->fault = *fault;
	if (intake->reception == RECEPTION_STOPPED)
		drop_unfinished_record(input);
	finish(input);
	losses_conclude(perf);
	addresses_finish(perf);
}
