#include "export/ctf/classes.h"

#include <ctype.h>

#include "export/profile_parts.h"
#include "loader/kernel/lttng_names.h"
#include "loader/kernel/tracing_data.h"
#include "loader/perf/layout.h"

enum {
	TASK_RECORD_TIME_OFFSET = 24,
};

static const struct ctf_field chain_field = {
	.name = "perf_callchain", .origin = FROM_CHAIN, .shape = SHAPE_SEQUENCE, .size = 8, .is_hex = true
};

struct builder {
	struct arena *arena;
	struct written_class *class;
	const struct event_type *type;
	bool uses_lttng_names;
};

static bool is_taken(const struct written_class *class, const char *name)
{
	vec_each(field, class->fields)
		if (strcmp(field->name, name) == 0 || (field->length_name && strcmp(field->length_name, name) == 0))
			return true;
	return false;
}

/*
 * Returns a name that is a TSDL identifier, and is unique in the class. Readers take one leading underscore off, so one
 * is added to keep a name from being a keyword. perf adds none to a name that has its own.
 */
static const char *spell(const struct builder *builder, const char *name, const char *suffix)
{
	SCOPED(text) text = { 0 };

	text_printf(&text, "%s%s%s", builder->class->escapes_as_perf && name[0] == '_' ? "" : "_", name, suffix);
	for (char *at = text.at; at < text.at + text.len; at++)
		if (!isascii(*at) || !isalnum(*at))
			*at = '_';
	for (size_t stem = text.len, number = 1; is_taken(builder->class, text_terminated(&text)); number++) {
		text.len = stem;
		text_printf(&text, "_dupl_%zu", number);
	}
	return arena_string(builder->arena, text_slice(&text));
}

static void add(const struct builder *builder, struct ctf_field field)
{
	if (field.shape == SHAPE_SEQUENCE)
		field.length_name =
			field.length_name ? spell(builder, field.length_name, "") : spell(builder, field.name, "_size");
	field.name = spell(builder, field.name, "");
	vec_push(builder->class->fields, field);
}

static enum ctf_shape shape_of(const struct field *field, bool is_fixed)
{
	if (field->kind == FIELD_INTEGER)
		return SHAPE_INTEGER;
	if (field->kind == FIELD_REAL)
		return SHAPE_REAL;
	if (field->kind == FIELD_STRING)
		return SHAPE_STRING;
	return is_fixed ? SHAPE_ARRAY : SHAPE_SEQUENCE;
}

static struct ctf_field as_recorded(const struct event_type *type, const struct field *field)
{
	bool is_fixed = field->place == PLACE_FIXED && !type_is_stack(type);

	return (struct ctf_field){ .name = field->name,
				   .origin = FROM_PAYLOAD,
				   .shape = shape_of(field, is_fixed),
				   .size = field->element_size,
				   .is_signed = field->is_signed,
				   .is_hex = !field->is_signed &&
					     (field->is_pointer || strstr(field->declared_type, "long")),
				   .recorded = *field };
}

/* perf knows integers of only 32 and 64 bits, and takes any array of bytes for a string. */
static struct ctf_field as_perf_converts(const struct event_type *type, const struct field *field)
{
	struct ctf_field converted = as_recorded(type, field);
	const char *declared = field->declared_type;

	if (field->kind == FIELD_ARRAY &&
	    (strstr(declared, "char") || strstr(declared, "u8") || strstr(declared, "s8")))
		converted.shape = SHAPE_STRING;
	converted.size = converted.is_hex || field->element_size == 8 ? 8 : 4;
	return converted;
}

/*
 * Says whether the field is the length that perf, or an earlier export, wrote for the sequence after it. Such a field
 * is dropped, as the sequence gets its length anew.
 */
static bool is_size_of_next(const struct event_type *type, const struct field *field)
{
	struct slice name = slice_of(field->name);

	return field + 1 < type->fields + type->field_count && field[1].place == PLACE_WIDE_LOC &&
	       field[1].kind == FIELD_ARRAY && slice_eat(&name, field[1].name) && slice_is(name, "_size");
}

static void add_payload_fields(const struct builder *builder, bool is_as_perf)
{
	const struct event_type *type = builder->type;

	for (unsigned i = 0; i < type->field_count; i++) {
		struct ctf_field field =
			is_as_perf ? as_perf_converts(type, &type->fields[i]) : as_recorded(type, &type->fields[i]);

		/* A value in a message is in the text already, and CTF has no way to say that an event lacks it. */
		if (is_size_of_next(type, &type->fields[i]) || type->fields[i].place == PLACE_MESSAGE)
			continue;
		if (!builder->uses_lttng_names) {
			add(builder, field);
			continue;
		}
		struct lttng_field renamed = lttng_field_of(type, &type->fields[i]);

		field.name = renamed.name;
		field.bias = renamed.bias;
		if (renamed.name)
			add(builder, field);
	}
}

static void add_sample_fields(const struct builder *builder)
{
	static const struct {
		uint64_t parts;
		struct ctf_field field;
	} usual[] = {
		{ .parts = SAMPLE_IP,
		  .field = { .name = "perf_ip",
			     .origin = FROM_IP,
			     .shape = SHAPE_INTEGER,
			     .size = 8,
			     .is_hex = true } },
		{ .parts = SAMPLE_TID,
		  .field = { .name = "perf_tid",
			     .origin = FROM_TASK,
			     .shape = SHAPE_INTEGER,
			     .size = 4,
			     .is_signed = true } },
		{ .parts = SAMPLE_TID,
		  .field = { .name = "perf_pid",
			     .origin = FROM_PROCESS,
			     .shape = SHAPE_INTEGER,
			     .size = 4,
			     .is_signed = true } },
		{ .parts = SAMPLE_ID | SAMPLE_IDENTIFIER,
		  .field = { .name = "perf_id",
			     .origin = FROM_EXTRA,
			     .extra = EXTRA_ID,
			     .shape = SHAPE_INTEGER,
			     .size = 8 } },
		{ .parts = SAMPLE_STREAM_ID,
		  .field = { .name = "perf_stream_id",
			     .origin = FROM_EXTRA,
			     .extra = EXTRA_STREAM_ID,
			     .shape = SHAPE_INTEGER,
			     .size = 8 } },
		{ .parts = SAMPLE_PERIOD,
		  .field = { .name = "perf_period", .origin = FROM_PERIOD, .shape = SHAPE_INTEGER, .size = 8 } },
		{ .parts = SAMPLE_WEIGHT,
		  .field = { .name = "perf_weight",
			     .origin = FROM_EXTRA,
			     .extra = EXTRA_WEIGHT,
			     .shape = SHAPE_INTEGER,
			     .size = 8 } },
		{ .parts = SAMPLE_DATA_SRC,
		  .field = { .name = "perf_data_src",
			     .origin = FROM_EXTRA,
			     .extra = EXTRA_DATA_SOURCE,
			     .shape = SHAPE_INTEGER,
			     .size = 8 } },
		{ .parts = SAMPLE_TRANSACTION,
		  .field = { .name = "perf_transaction",
			     .origin = FROM_EXTRA,
			     .extra = EXTRA_TRANSACTION,
			     .shape = SHAPE_INTEGER,
			     .size = 8 } },
	};
	const struct sample_description *samples = &builder->class->samples;

	for (size_t i = 0; i < COUNT_OF(usual); i++)
		if (samples->shown_parts & usual[i].parts)
			add(builder, usual[i].field);
	if (samples->shown_parts & SAMPLE_CALLCHAIN)
		add(builder, chain_field);
	if (samples->is_bpf_output && (samples->shown_parts & SAMPLE_RAW))
		add(builder, (struct ctf_field){ .name = "raw_data",
						 .origin = FROM_RAW,
						 .shape = SHAPE_SEQUENCE,
						 .size = 4,
						 .is_signed = false,
						 .is_hex = true,
						 .length_name = "raw_len" });
	builder->class->drops_sample_parts = samples->recorded_parts & SAMPLE_PARTS_OF_PERF_ALONE;
}

static void build_sample(const struct builder *builder)
{
	builder->class->escapes_as_perf = true;
	if (!builder->uses_lttng_names || !builder->type->common_count)
		add_sample_fields(builder);
	else if (builder->class->samples.shown_parts & SAMPLE_CALLCHAIN)
		add(builder, chain_field);
	if (builder->type->role != ROLE_SAMPLE)
		add_payload_fields(builder, builder->type->common_count && !builder->uses_lttng_names);
}

static void build_side_band(const struct builder *builder)
{
	static const struct {
		enum perf_record_type record;
		const char *name, *fields;
	} known[] = {
		{ .record = RECORD_COMM, .name = "perf_comm", .fields = "pid tid comm" },
		{ .record = RECORD_EXIT, .name = "perf_exit", .fields = "pid ppid tid ptid time" },
		{ .record = RECORD_FORK, .name = "perf_fork", .fields = "pid ppid tid ptid time" },
		{ .record = RECORD_MMAP, .name = "perf_mmap", .fields = "pid tid start filename" },
		{ .record = RECORD_MMAP2, .name = "perf_mmap2", .fields = "pid tid start filename" },
	};
	const struct event_type *type = builder->type;
	/* The time in a fork or exit record is the only field here that the event type does not have. */
	const struct field time = { .name = "time",
				    .declared_type = "u64",
				    .offset = TASK_RECORD_TIME_OFFSET,
				    .size = 8,
				    .element_size = 8,
				    .swap = type->target->swap };

	builder->class->name = NULL;
	for (size_t i = 0; i < COUNT_OF(known); i++) {
		for (struct slice names = slice_of(known[i].fields); known[i].record == type->id && names.len;) {
			const struct field *recorded = type_field(type, slice_cut(&names, ' '));
			struct ctf_field field = as_recorded(type, recorded ? recorded : &time);

			field.is_signed = false;
			field.is_hex = strcmp(field.name, "start") == 0;
			add(builder, field);
			builder->class->name = known[i].name;
		}
	}
}

/* Returns false if the type's events are not perf samples. */
static bool describe_samples(const struct recording *recording, const struct event_type *type,
			     struct sample_description *out)
{
	vec_each(source, recording->sources) {
		const struct sample_ops *samples = (*source)->reader->samples;

		if (samples && type->target == &(*source)->target)
			return samples->describe(*source, type, out);
	}
	return false;
}

static bool has_field(const struct event_type *type, const char *name)
{
	return type_field(type, slice_of(name));
}

/* CTF has no tables of task names or of strings, so each event carries what it would take from them. */
static void build_plain(const struct builder *builder)
{
	const struct event_type *type = builder->type;

	if (!builder->uses_lttng_names && !has_field(type, CTF_TASK_NAME_FIELD))
		add(builder,
		    (struct ctf_field){ .name = CTF_TASK_NAME_FIELD, .origin = FROM_TASK_NAME, .shape = SHAPE_STRING });
	if (!builder->uses_lttng_names && !has_field(type, "common_pid") && !has_field(type, "perf_tid"))
		add(builder, (struct ctf_field){ .name = "common_pid",
						 .origin = FROM_TASK,
						 .shape = SHAPE_INTEGER,
						 .size = 4,
						 .is_signed = true });
	if (type->has_frames &&
	    (builder->uses_lttng_names || !(has_field(type, "perf_ip") || has_field(type, "perf_callchain"))))
		add(builder, chain_field);
	add_payload_fields(builder, false);
	if (strcmp(type->system, TRACING_FTRACE_SYSTEM) == 0 && !has_field(type, "text") &&
	    (type->role == ROLE_KERNEL_STACK || type_field(type, slice_of("ip")) || type_field(type, slice_of("func"))))
		add(builder, (struct ctf_field){ .name = "text", .origin = FROM_TEXT, .shape = SHAPE_STRING });
}

struct ctf_classes ctf_classes_for(const struct recording *recording, bool uses_lttng_names)
{
	size_t count = recording->catalog.types.count;
	struct ctf_classes classes = { .by_type = NEW_ARRAY(struct written_class, count), .count = count };
	struct builder builder = {
		.arena = &classes.arena, .class = &classes.context, .type = NULL, .uses_lttng_names = uses_lttng_names
	};
	SCOPED(text) name = { 0 };

	if (uses_lttng_names) {
		add(&builder, (struct ctf_field){ .name = "tid",
						  .origin = FROM_ACTOR,
						  .shape = SHAPE_INTEGER,
						  .size = 4,
						  .is_signed = true });
		add(&builder,
		    (struct ctf_field){ .name = "procname", .origin = FROM_TASK_NAME, .shape = SHAPE_STRING });
	}
	for (size_t i = TYPE_FIRST_EVENT; i < count; i++) {
		builder.type = recording->catalog.types.at[i];
		builder.class = &classes.by_type[i];
		name.len = 0;
		if (uses_lttng_names)
			lttng_event_name(builder.type, &name);
		else
			type_full_name(builder.type, &name);
		builder.class->name = arena_string(&classes.arena, text_slice(&name));
		if (describe_samples(recording, builder.type, &builder.class->samples))
			build_sample(&builder);
		else if (builder.type->is_side_band)
			build_side_band(&builder);
		else
			build_plain(&builder);
	}
	return classes;
}

void ctf_classes_free(struct ctf_classes *classes)
{
	for (size_t i = 0; i < classes->count; i++)
		vec_free(classes->by_type[i].fields);
	free(classes->by_type);
	vec_free(classes->context.fields);
	arena_free(&classes->arena);
}
