/*
 * This makes event types from event classes. It knows what LTTng, perf and trnav mean by their names for events and
 * fields.
 */
#include "loader/ctf/ctf.h"

#include "loader/kernel/kernel_values.h"

#define CONTEXT(name) CTF_CONTEXT_PREFIX name

enum { STEPS_PER_FIELD = 16 };

/* A row shows these in its own columns, or as a stack. Other context fields follow the event's own. */
static const char *const common_fields[] = {
	CONTEXT("tid"),
	CONTEXT("vtid"),
	CONTEXT("pid"),
	CONTEXT("vpid"),
	CONTEXT("procname"),
	CONTEXT("cpu_id"),
	CONTEXT("_callstack_kernel_length"),
	CONTEXT("callstack_kernel"),
	CONTEXT("_callstack_user_length"),
	CONTEXT("callstack_user"),
	"perf_tid",
	"perf_pid",
	"perf_cpu",
	"perf_id",
	"perf_stream_id",
	"perf_callchain_size",
	"perf_callchain",
	"common_type",
	"common_flags",
	"common_preempt_count",
	"common_pid",
	"common_lock_depth",
	"common_padding",
	"common_tgid",
	"common_name",
	"common_text",
	"common_migrate_disable",
	CTF_TASK_NAME_FIELD,
};

enum group { GROUP_COMMON, GROUP_OWN, GROUP_CONTEXT, GROUP_COUNT };

static enum group group_of(const struct field *field, bool is_tracepoint)
{
	struct slice name = slice_of(field->name);

	if (is_tracepoint && field->kind == FIELD_INTEGER && slice_eat(&(struct slice){ name.at, name.len }, "perf_"))
		return GROUP_COMMON;
	for (size_t i = 0; i < COUNT_OF(common_fields) && (name.at[0] == 'c' || name.at[0] == 'p'); i++)
		if (strcmp(name.at, common_fields[i]) == 0)
			return GROUP_COMMON;
	return slice_eat(&name, CTF_CONTEXT_PREFIX) ? GROUP_CONTEXT : GROUP_OWN;
}

static void arrange_fields(struct catalog *catalog, const struct ctf_fields *fields, bool is_tracepoint,
			   struct event_type *type)
{
	struct field *arranged = arena_alloc(&catalog->arena, fields->all.count * sizeof(*arranged));

	for (enum group group = 0; group < GROUP_COUNT; group++) {
		vec_each(field, fields->all)
			if (group_of(field, is_tracepoint) == group)
				arranged[type->field_count++] = *field;
		if (group == GROUP_COMMON)
			type->common_count = type->field_count;
	}
	type->fields = arranged;
}

static bool is_recorders(struct slice *name)
{
	return (slice_is(*name, "perf_comm") || slice_is(*name, "perf_fork") || slice_is(*name, "perf_exit") ||
		slice_is(*name, "perf_mmap") || slice_is(*name, "perf_mmap2")) &&
	       slice_eat(name, "perf_");
}

/*
 * The name stays as it is, except that a tracepoint's is split into system and event, as in the recording that it was
 * converted from.
 */
static void give_name(struct catalog *catalog, const struct ctf_trace *trace, struct slice name, bool is_tracepoint,
		      struct event_type *type)
{
	struct slice rest = name, first = slice_cut(&rest, ':');
	SCOPED(text) plain = { 0 };

	type->name = catalog_name(catalog, name.len ? name : slice_of("unnamed"));
	if (type->role == ROLE_SAMPLE) {
		type->plain_name = catalog_name(catalog, slice_cut(&first, '/'));
	} else if (first.len && rest.len) {
		type->plain_system = catalog_name(catalog, first);
		if (is_tracepoint) {
			type->system = type->plain_system;
			type->name = catalog_name(catalog, rest);
			first = slice_cut(&rest, ':');
			rest = slice_cut(&first, '/');
		}
		type->plain_name = catalog_name(catalog, rest);
	} else if (trace->is_of_kernel && is_recorders(&name)) {
		type->plain_system = "perf";
		type->plain_name = catalog_name(catalog, name);
	} else if (trace->is_of_kernel && (type->plain_system = lttng_plain_event(&trace->dialect, name, &plain))) {
		type->plain_name = catalog_name(catalog, text_slice(&plain));
	}
}

static void explain_fields(const struct ctf *ctf, const struct ctf_trace *trace, struct event_type *type)
{
	const char *release = ctf_setting(&trace->metadata, CTF_STATES_SETTING) ?: ctf->source->provenance.release;

	for (struct field *field = (struct field *)type->fields;
	     field < type->fields + type->field_count && type->plain_system; field++) {
		if (trace->is_of_kernel && !type->system[0])
			lttng_translate_field(&trace->dialect, type, field);
		struct value_names names =
			kernel_value_names(type, field->name, release, lttng_task_states(&trace->dialect));

		if (names.count)
			field->value_names = names;
	}
}

static const struct field *first_of(const struct event_type *type, enum field_kind kind, const char *names)
{
	for (struct slice rest = slice_of(names); rest.len;) {
		const struct field *field = type_field(type, slice_cut(&rest, ' '));

		if (field && field->kind == kind)
			return field;
	}
	return NULL;
}

static void find_fields(const struct event_type *type, struct ctf_event_plan *plan)
{
	plan->type = type;
	plan->task = first_of(type, FIELD_INTEGER, "perf_tid common_pid " CONTEXT("tid ") CTF_NAMESPACE_TASK);
	plan->cpu = first_of(type, FIELD_INTEGER, "perf_cpu " CONTEXT("cpu_id"));
	plan->process = first_of(type, FIELD_INTEGER, "perf_pid " CONTEXT("pid ") CONTEXT("vpid"));
	plan->ip = first_of(type, FIELD_INTEGER, "perf_ip");
	plan->period = first_of(type, FIELD_INTEGER, "perf_period");
	plan->chain = first_of(type, FIELD_ARRAY, "perf_callchain");
	plan->kernel_stack = first_of(type, FIELD_ARRAY, CONTEXT("callstack_kernel"));
	plan->user_stack = first_of(type, FIELD_ARRAY, CONTEXT("callstack_user"));
	plan->is_recorders = type_is_perf_record(type);
	/* Where each event tells its CPU, a stream may have the switches of several. */
	if (strcmp(type->name, "sched_switch") == 0 && !plan->cpu &&
	    (!plan->task || strcmp(plan->task->name, CTF_NAMESPACE_TASK) == 0)) {
		plan->previous_task = first_of(type, FIELD_INTEGER, "prev_tid");
		plan->next_task = plan->previous_task ? first_of(type, FIELD_INTEGER, "next_tid") : NULL;
	}
}

static void add_signature(const struct event_type *type, struct text *out)
{
	text_printf(out, "%s:%s:%s:%s", type->system, type->name, type->plain_system ? type->plain_system : "",
		    type->plain_name ? type->plain_name : "");
	for (const struct field *field = type->fields; field < type->fields + type->field_count; field++) {
		const uint64_t facts[] = { field->offset,      field->size,	     field->kind,
					   field->place,       field->element_size,  field->is_signed,
					   field->is_pointer,  field->swap,	     field->is_json,
					   !field->plain_name, (uint8_t)field->bias, field->value_names.count };

		text_counted(out, slice_of(field->name));
		for (size_t i = 0; i < COUNT_OF(facts); i++)
			text_varint(out, facts[i]);
		for (size_t i = 0; i < field->value_names.count; i++) {
			const struct value_name *name = &field->value_names.at[i];

			text_varint(out, slice_hash((struct slice){ name->name, strnlen(name->name, UINT8_MAX) }) ^
						 (name->first * 31 + name->last));
		}
	}
}

static const struct event_type *add_type(struct ctf *ctf, const struct event_type *wanted, struct error *err)
{
	struct event_type *type = catalog_add(&ctf->source->recording->catalog, wanted, err);
	struct ctf_event_plan plan = { 0 };

	if (!type)
		return NULL;
	find_fields(type, &plan);
	const struct field *name = first_of(type, FIELD_STRING, CTF_TASK_NAME_FIELD " " CONTEXT("procname"));

	/* A CTF trace does not have the format strings of trace_printk(). */
	if (type->role == ROLE_PACKED_PRINTK)
		type->role = ROLE_PLAIN;
	type->has_frames = !type_is_stack(type) && (plan.ip || plan.chain || plan.kernel_stack || plan.user_stack);
	type->task_name = name;
	type->process = plan.process;
	type->address = first_of(type, FIELD_INTEGER, CONTEXT("ip"));
	if (plan.task && name && type->naming_count < MAX_NAMINGS)
		type->namings[type->naming_count++] =
			(struct naming){ .task = plan.task, .name = name, .kind = NAMING_SEEN };
	return type;
}

static const struct event_type *shared_type(struct ctf *ctf, const struct event_type *wanted, struct error *err)
{
	SCOPED(text) signature = { 0 };

	add_signature(wanted, &signature);
	uint32_t number = string_table_add(&ctf->signatures, text_slice(&signature));

	if (number == ctf->types.count)
		vec_push(ctf->types, NULL);
	if (!ctf->types.at[number])
		ctf->types.at[number] = add_type(ctf, wanted, err);
	return ctf->types.at[number];
}

static bool has_integer(const struct ctf_node *structure, const char *name)
{
	const struct ctf_node *member = ctf_node_member(structure, name);

	return member && ctf_is_integer(member->class);
}

static uint64_t size_of_scope(const struct ctf_node *node)
{
	uint64_t size = node ? STEPS_PER_FIELD + strlen(node->name) + node->class->names.count * 4 : 0;

	for (uint32_t i = 0; node && i < node->child_count; i++)
		size += size_of_scope(&node->children[i]);
	return size;
}

bool ctf_type_event(struct ctf *ctf, const struct ctf_trace *trace, struct ctf_binder *binder,
		    const struct ctf_event_class *class, bool is_distinct, struct ctf_event_plan *plan,
		    struct error *err)
{
	struct catalog *catalog = &ctf->source->recording->catalog;
	bool is_tracepoint = has_integer(binder->scopes[SCOPE_PAYLOAD], "common_pid");
	bool is_sample = !is_tracepoint && has_integer(binder->scopes[SCOPE_PAYLOAD], "perf_ip");
	struct event_type wanted = { .system = "",
				     .target = &ctf->source->target,
				     .id = (uint32_t) class->id,
				     .role = is_sample ? ROLE_SAMPLE : ROLE_PLAIN,
				     .lists_fields = true };
	SCOPED(ctf_fields) fields = { 0 };

	for (enum ctf_scope scope = SCOPE_COMMON_CONTEXT; scope < SCOPE_COUNT; scope++)
		if (!ctf_binder_spend(binder, STEPS_PER_FIELD + size_of_scope(binder->scopes[scope]), err))
			return false;
	plan->recipe = ctf_recipe_make(binder, is_sample ? sizeof(struct code_place) : 0, catalog, &fields);
	arrange_fields(catalog, &fields, is_tracepoint, &wanted);
	/* perf can record the same event twice, so its classes are never variants. */
	wanted.is_variant = is_distinct && !first_of(&wanted, FIELD_INTEGER, "perf_tid perf_ip");
	wanted.text = first_of(&wanted, FIELD_STRING, "common_text");
	give_name(catalog, trace, slice_of(class->name), is_tracepoint, &wanted);
	explain_fields(ctf, trace, &wanted);
	const struct event_type *type = shared_type(ctf, &wanted, err);

	if (type)
		find_fields(type, plan);
	return type;
}
