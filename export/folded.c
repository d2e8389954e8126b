/* Lines of "task;outermost;...;innermost weight" for flame graph tools, from stacks or from a function graph. */
#include "base/number.h"
#include "export/parcels.h"
#include "export/stack_totals.h"
#include "loader/tracing_data.h"

enum { DEEPEST_CALL = 1024 };

#define UNKNOWN_FRAME "[unknown]"

enum part { PART_NONE, PART_SAMPLE, PART_KERNEL_STACK, PART_USER_STACK, PART_ENTRY, PART_EXIT };

struct reading {
	enum part part;
	const struct field *function, *depth, *began, *ended;
};

/* A parcel is this, the root frames and then the others. */
struct piece {
	uint64_t weight; /* of a call, its duration, or UINT64_MAX if that is not recorded */
	uint64_t function;
	uint32_t depth, root_len;
};

/* A kernel stack waits for the next event of its CPU, which may be the user's part of it. */
struct lane {
	struct text root, kernel_frames;
	bool is_after_plain_event;
};

struct call {
	uint64_t function, time_in_callees;
	int64_t began;
	size_t path_end;
	bool is_seen; /* its entry was */
};

struct thread {
	VEC(struct call) calls;
	struct text path;
	uint64_t losses_before;
};

struct folding {
	struct export *export;
	struct reading *readings; /* by type */
	bool is_graph, names_events;
	struct stack_totals totals;
	struct text line;
	VEC(struct lane) lanes;
	struct idmap thread_numbers;
	VEC(struct thread) threads;
	uint64_t losses;
	uint64_t plain_events; /* that no stack has followed */
};

static void folding_free(struct folding *folding)
{
	vec_each(lane, folding->lanes) {
		text_free(&lane->root);
		text_free(&lane->kernel_frames);
	}
	vec_each(thread, folding->threads) {
		vec_free(thread->calls);
		text_free(&thread->path);
	}
	vec_free(folding->lanes);
	vec_free(folding->threads);
	idmap_free(&folding->thread_numbers);
	text_free(&folding->line);
	stack_totals_free(&folding->totals);
	free(folding->readings);
}

static struct reading reading_of(const struct event_type *type)
{
	struct reading call = { PART_NONE, type_field(type, span_of("func")), type_field(type, span_of("depth")),
				type_field(type, span_of("calltime")), type_field(type, span_of("rettime")) };

	if (type_is_stack(type))
		return (struct reading){ type->role == ROLE_KERNEL_STACK ? PART_KERNEL_STACK : PART_USER_STACK };
	if (type->has_frames)
		return (struct reading){ PART_SAMPLE };
	if (strcmp(type->system, TRACING_FTRACE_SYSTEM) == 0 && call.function && call.depth)
		call.part = strcmp(type->name, "funcgraph_entry") == 0	? PART_ENTRY
			    : strcmp(type->name, "funcgraph_exit") == 0 ? PART_EXIT
									: PART_NONE;
	return call;
}

/* A name must not be taken for two frames. */
static void end_frame(struct text *out, size_t start)
{
	for (char *at = out->at + start; (at = memchr(at, ';', (size_t)(out->at + out->len - at)));)
		*at = ':';
}

static void put_frame(const struct frame *frame, struct text *out)
{
	text_char(out, ';');
	size_t start = out->len;

	frame_print_name(frame, out);
	end_frame(out, start);
}

static void reverse(char *from, char *to)
{
	for (; from + 1 < to; from++, to--) {
		char kept = *from;

		*from = to[-1];
		to[-1] = kept;
	}
}

/* They come innermost first: each is written backwards, and then all are turned round together. */
static void put_frames(struct frames frames, struct text *out)
{
	size_t first = out->len;

	for (const struct frame *frame; (frame = frames_next(&frames));) {
		size_t start = out->len;

		put_frame(frame, out);
		reverse(out->at + start, out->at + out->len);
	}
	reverse(out->at + first, out->at + out->len);
}

static void put_root(const struct folding *folding, struct scribe *scribe, const struct row *row, struct text *out)
{
	size_t start = out->len;

	if (folding->names_events) {
		if (type_is_stack(row->type))
			text_string(out, "stack");
		else
			type_full_name(row->type, out);
		end_frame(out, start);
		text_char(out, ';');
		start = out->len;
	}
	text_add_padded(out, scribe_row_label(scribe, row)->shown);
	end_frame(out, start);
}

static bool read_call(const struct reading *reading, struct scribe *scribe, const struct row *row, struct piece *piece,
		      struct text *out)
{
	uint64_t depth, began, ended;

	if (!field_integer(reading->function, row->payload, &piece->function) ||
	    !field_integer(reading->depth, row->payload, &depth) || depth >= DEEPEST_CALL)
		return false;
	bool is_timed = reading->began && reading->ended && field_integer(reading->began, row->payload, &began) &&
			field_integer(reading->ended, row->payload, &ended) && began <= ended;
	const struct symbol *symbol = printer_symbol(scribe_printer(scribe, row), piece->function);

	piece->depth = (uint32_t)depth;
	piece->weight = is_timed ? ended - began : UINT64_MAX;
	put_frame(&(struct frame){ piece->function, symbol ? symbol->name : span_of("") }, out);
	return true;
}

static bool read_stack(struct scribe *scribe, const struct row *row, struct piece *piece, struct text *out)
{
	const struct sample *sample = row_sample(row);

	piece->weight = sample ? MAX(sample->period, 1) : 1;
	if (!sample || sample->chain_at)
		put_frames(scribe_frames(scribe, row), out);
	else if (row->type->role == ROLE_SAMPLE)
		put_frame(frame_at_place(scribe_printer(scribe, row), &sample->place), out);
	else
		return false;
	return true;
}

static bool encode(const void *context, struct scribe *scribe, const struct row *row, struct parcel *parcel,
		   struct text *out)
{
	const struct folding *folding = context;
	const struct reading *reading = &folding->readings[row->type->number];
	struct omissions *omissions = &folding->export->omissions;
	struct piece piece = { 0 };
	size_t start = out->len;

	(void)parcel;
	if (row->mark || reading->part == PART_NONE)
		return true;
	if (folding->is_graph && reading->part < PART_ENTRY)
		return omit(omissions, OMITTED_OTHER_STACK);
	text_repeat(out, 0, sizeof(piece));
	put_root(folding, scribe, row, out);
	piece.root_len = (uint32_t)(out->len - start - sizeof(piece));
	if (reading->part >= PART_ENTRY ? !read_call(reading, scribe, row, &piece, out)
					: !read_stack(scribe, row, &piece, out))
		return omit(omissions, reading->part >= PART_ENTRY ? OMITTED_MISFIT : OMITTED_NO_STACK);
	memcpy(out->at + start, &piece, sizeof(piece));
	return true;
}

static bool add_line(struct folding *folding, struct span root, struct span outer, struct span inner, uint64_t weight)
{
	folding->line.len = 0;
	text_add(&folding->line, root);
	text_add(&folding->line, outer);
	text_add(&folding->line, inner);
	folding->export->events++;
	return stack_totals_add(&folding->totals, text_span(&folding->line), weight);
}

static bool end_waiting(struct folding *folding, struct lane *lane, struct span user_frames)
{
	struct span root = text_span(&lane->root);

	lane->root.len = 0;
	return !root.len || add_line(folding, root, user_frames, text_span(&lane->kernel_frames), 1);
}

static void drop_calls(struct folding *folding, struct thread *thread, size_t depth)
{
	while (thread->calls.count > depth)
		if (thread->calls.at[--thread->calls.count].is_seen)
			omit(&folding->export->omissions, OMITTED_PARTIAL_CALL);
	thread->path.len = thread->calls.count ? vec_last(thread->calls)->path_end : 0;
}

/* A task may have been on any CPU, so a loss on one ends all that is known of every task's calls. */
static struct thread *thread_of(struct folding *folding, const struct parcel *parcel)
{
	/* Each CPU has an idle task of its own. */
	uint32_t id = parcel->task ? (uint32_t)parcel->task : UINT32_MAX / 2 - parcel->cpu;
	uint32_t number = idmap_add(&folding->thread_numbers, (uint64_t)parcel->buffer << 32 | id);

	if (number == folding->threads.count)
		vec_push(folding->threads, (struct thread){ 0 });
	struct thread *thread = &folding->threads.at[number];

	if (thread->losses_before != folding->losses)
		drop_calls(folding, thread, 0);
	thread->losses_before = folding->losses;
	return thread;
}

static void push_call(struct thread *thread, struct span frame, struct call call)
{
	text_add(&thread->path, frame);
	call.path_end = thread->path.len;
	vec_push(thread->calls, call);
}

static void enter(struct folding *folding, const struct parcel *parcel, const struct piece *piece, struct span frame)
{
	struct thread *thread = thread_of(folding, parcel);

	drop_calls(folding, thread, piece->depth);
	while (thread->calls.count < piece->depth)
		push_call(thread, span_of(";" UNKNOWN_FRAME), (struct call){ 0 });
	push_call(thread, frame, (struct call){ piece->function, .began = parcel->time, .is_seen = true });
}

/* A call's weight is its own time. That of a callee with no entry stays in its caller's, as if it was not traced. */
static bool leave(struct folding *folding, const struct parcel *parcel, const struct piece *piece, struct span root)
{
	struct thread *thread = thread_of(folding, parcel);

	drop_calls(folding, thread, piece->depth + 1);
	struct call *call = thread->calls.count > piece->depth ? vec_last(thread->calls) : NULL;
	bool is_whole = call && call->is_seen && call->function == piece->function, goes_on = true;

	if (is_whole) {
		uint64_t duration = piece->weight != UINT64_MAX	 ? piece->weight
				    : parcel->time > call->began ? (uint64_t)parcel->time - (uint64_t)call->began
								 : 0;

		goes_on = add_line(folding, root, text_span(&thread->path), span_of(""),
				   duration - MIN(duration, call->time_in_callees));
		if (piece->depth)
			call[-1].time_in_callees += duration;
		call->is_seen = false;
	} else {
		omit(&folding->export->omissions, OMITTED_PARTIAL_CALL);
	}
	drop_calls(folding, thread, piece->depth);
	return goes_on;
}

static struct lane *lane_of(struct folding *folding, uint32_t number)
{
	if (number == folding->lanes.count)
		vec_push(folding->lanes, (struct lane){ 0 });
	return &folding->lanes.at[number];
}

static bool take_event(void *context, uint32_t number, const struct parcel *parcel, struct span bytes)
{
	struct folding *folding = context;
	struct lane *lane = lane_of(folding, number);
	enum part part = folding->readings[parcel->type].part;
	struct piece piece;

	if (part == PART_NONE) {
		lane->is_after_plain_event = true;
		folding->plain_events++;
		return end_waiting(folding, lane, span_of(""));
	}
	folding->plain_events -= lane->is_after_plain_event && part < PART_ENTRY;
	lane->is_after_plain_event = false;
	memcpy(&piece, bytes.at, sizeof(piece));
	struct span root = { bytes.at + sizeof(piece), piece.root_len };
	struct span frames = span_from(bytes, sizeof(piece) + piece.root_len);

	if (part == PART_USER_STACK && lane->root.len)
		return end_waiting(folding, lane, frames);
	if (!end_waiting(folding, lane, span_of("")))
		return false;
	if (part == PART_KERNEL_STACK) {
		lane->kernel_frames.len = 0;
		text_add(&lane->root, root);
		text_add(&lane->kernel_frames, frames);
	} else if (part == PART_ENTRY) {
		enter(folding, parcel, &piece, frames);
	} else {
		return part == PART_EXIT ? leave(folding, parcel, &piece, root)
					 : add_line(folding, root, frames, span_of(""), piece.weight);
	}
	return true;
}

static bool take_loss(void *context, uint32_t number, const struct parcel *parcel, int64_t lost)
{
	struct folding *folding = context;

	(void)parcel, (void)lost;
	folding->losses++;
	omit(&folding->export->omissions, OMITTED_LOSS);
	return end_waiting(folding, lane_of(folding, number), span_of(""));
}

/* Weights of different kinds must not be added up: a graph's times shut out the rest, and events get a root each. */
static bool choose_kind(struct folding *folding)
{
	const struct catalog *catalog = &folding->export->trace->recording->catalog;
	uint64_t *counts = parcels_count_types(folding->export, NULL);
	size_t kinds_of_sample = 0;
	bool has_stacks = false;

	if (!counts)
		return false;
	for (size_t i = TYPE_FIRST_EVENT; i < catalog->types.count; i++) {
		enum part part = (folding->readings[i] = reading_of(catalog->types.at[i])).part;

		folding->is_graph |= counts[i] && part >= PART_ENTRY;
		kinds_of_sample += counts[i] && part == PART_SAMPLE;
		has_stacks |= counts[i] && type_is_stack(catalog->types.at[i]);
	}
	folding->names_events = !folding->is_graph && kinds_of_sample + has_stacks > 1;
	free(counts);
	return true;
}

bool folded_export(struct export *export)
{
	SCOPED(folding) folding = { export, NEW_ARRAY(struct reading, export->trace->recording->catalog.types.count),
				    .totals = { export } };

	export_omit_text_buffers(export);
	export_begin_stage(export, 0.2);
	if (!choose_kind(&folding))
		return false;
	export_begin_stage(export, 1);
	if (!parcels_run(&(struct parcel_run){ export, &folding, PRINT_ONE_LINE, encode, take_event, take_loss }))
		return false;
	vec_each(lane, folding.lanes)
		if (!end_waiting(&folding, lane, span_of("")))
			return false;
	vec_each(thread, folding.threads)
		drop_calls(&folding, thread, 0);
	export->omissions.counts[OMITTED_NO_STACK] += folding.plain_events;
	if (!export->events)
		return error_set(
			&export->fault, NO_OFFSET,
			"%s: nothing to fold; that takes call chains, stack events or whole calls of function_graph",
			export->trace->recording->name);
	return stack_totals_flush(&folding.totals);
}
