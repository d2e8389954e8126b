#include "export/perfetto/plans.h"

#include <fnmatch.h>

#include "export/perfetto/numbered_syscalls.h"
#include "export/perfetto/wire_writer.h"
#include "export/profile_parts.h"
#include "loader/kernel/kernel_values.h"
#include "loader/perfetto/copying.h"
#include "loader/perfetto/typed_events.h"
#include "loader/reader.h"

enum {
	LAST_NUMBER_OF_OLD_VIEWERS = 537, /* Perfetto 47 drops later typed events without a word */
	MOST_FIELDS = 100,		  /* so that a generic event's places stay below its own numbers */
	MOST_ARGUMENTS = 6,
};

/* A format does not say which addresses have symbols, so they are known by their names. */
#define FUNCTION_FIELDS "@(function|func|fn|caller|callback|ip|parent_ip|call_site|retaddr|lock_addr|__probe_*)"

struct planner {
	struct plans *plans;
	struct idmap typed_names; /* from a system and a name to a place in @typed */
	VEC(const struct typed_event *) typed;
	struct numbered_syscalls syscalls;
};

/* The plan that is being made. */
struct draft {
	struct planner *planner;
	struct plan *plan;
	const struct event_type *type;
	const struct source *source;
	const struct field *slots[SLOT_COUNT];
	const struct typed_event *typed; /* NULL if the event is generic or hidden */
	bool is_lttng, is_named_syscall;
	uint32_t own_numbers, places, arguments;
	uint64_t numbers; /* a bit for each of Perfetto's fields that has a value */
	struct text listed;
};

static uint64_t typed_key(const char *system, const char *name)
{
	return hash_mixed(slice_hash(slice_of(system)), slice_hash(slice_of(name)));
}

static void list_typed_events(struct planner *planner)
{
	for (const struct typed_event *typed = typed_events; typed < typed_events + typed_event_count; typed++) {
		const char *names[] = { typed->name, typed->perfetto_name };

		for (size_t i = 0; i < COUNT_OF(names) && typed->number <= LAST_NUMBER_OF_OLD_VIEWERS; i++)
			if (names[i] && idmap_add(&planner->typed_names, typed_key(typed->system, names[i])) ==
						planner->typed.count)
				vec_push(planner->typed, typed);
	}
}

static const struct typed_event *typed_named(const struct planner *planner, const char *system, const char *name)
{
	uint32_t place = idmap_find(&planner->typed_names, typed_key(system, name));

	return place == IDMAP_ABSENT ? NULL : planner->typed.at[place];
}

static const char *plain_name_of(const struct field *field)
{
	return field->plain_name && field->plain_name[0] ? field->plain_name : field->name;
}

/* Returns the field with the number of a system call that has a type of its own, or NULL. */
static const struct field *syscall_number_field(const struct draft *draft)
{
	const struct event_type *type = draft->type;
	const struct field *first = type->field_count > type->common_count ? &type->fields[type->common_count] : NULL;

	if (!first || first->kind != FIELD_INTEGER)
		return NULL;
	/* LTTng has one type for all the calls that it does not know. */
	if (slice_is(draft->plan->stem, "unknown"))
		return strcmp(first->name, "id") == 0 ? first : NULL;
	return strcmp(first->name, "__syscall_nr") == 0 || (type->print_format.len && strcmp(first->name, "nr") == 0)
		       ? first
		       : NULL;
}

/* Linux 4.14 and later report a state in bits that Perfetto and trnav both know without the event's format. */
static bool has_recent_state_bits(const struct event_type *type, const struct field *field)
{
	if (field->kind != FIELD_INTEGER || !type_is(type, "sched", "sched_switch") || type->text)
		return false;
	if (type->lists_fields)
		return field->value_names.at == kernel_value_names(type, "prev_state", NULL, STATES_AS_KERNEL).at;
	return type->print_format.len && !kernel_release_of_states(type);
}

static enum put_kind kind_of_integer(const struct draft *draft, const struct field *field)
{
	const struct event_type *type = draft->type;
	bool is_syscall = strcmp(type_plain_system(type), "syscalls") == 0;

	/* Such a pointer is to one of the recording's constant strings, which the export does not have. */
	if (!is_syscall && type->print_format.len && field->declared_type && strstr(field->declared_type, "char *"))
		return PUT_SHOWN;
	if (!is_syscall && type->role != ROLE_SAMPLE && !field->is_signed &&
	    (field->is_pointer || field->element_size == type->target->long_size) &&
	    fnmatch(FUNCTION_FIELDS, plain_name_of(field), FNM_EXTMATCH) == 0)
		return PUT_FUNCTION;
	return PUT_INTEGER;
}

static enum put_kind kind_of(const struct draft *draft, const struct field *field)
{
	const struct event_rule *rule = draft->plan->rule;

	if (rule && rule->kind == STATE_SWITCH && field == draft->slots[SLOT_NAME])
		return has_recent_state_bits(draft->type, field) ? PUT_INTEGER : PUT_STATE_LETTERS;
	if (field->kind == FIELD_INTEGER)
		return kind_of_integer(draft, field);
	if (field->kind == FIELD_STRING)
		return field_is_binary(draft->type, field) ? PUT_BYTES : PUT_STRING;
	if (field->kind == FIELD_REAL)
		return PUT_REAL;
	if (type_is_stack(draft->type))
		return PUT_FRAMES;
	return field->element_size == 1 && !field->is_signed ? PUT_BYTES : PUT_ARRAY;
}

static enum value_form form_of_integer(const struct field *field)
{
	if (field->is_pointer)
		return FORM_ADDRESS;
	if (field->element_size <= sizeof(uint32_t))
		return field->is_signed ? FORM_INT32 : FORM_UINT32;
	return field->is_signed ? FORM_INT64 : FORM_UINT64;
}

static enum value_form form_of(const struct put *put)
{
	switch (put->kind) {
	case PUT_INTEGER:
		return form_of_integer(put->field);
	case PUT_FUNCTION:
		return FORM_ADDRESS;
	case PUT_DEVICE:
		return FORM_DEVICE;
	case PUT_REAL:
		return FORM_REAL;
	case PUT_BYTES:
		return FORM_BYTES;
	case PUT_ARGUMENTS:
		return FORM_ARGUMENTS;
	case PUT_FRAMES:
		return FORM_ADDRESSES;
	case PUT_ARRAY:
		if (put->field->is_pointer)
			return FORM_ADDRESSES;
		return put->field->is_signed ? FORM_SIGNED_ARRAY : FORM_UNSIGNED_ARRAY;
	default:
		return FORM_STRING;
	}
}

/* Tells trnav's reader of a field. @number is the one that the reader will find it under. */
static void list_field(struct draft *draft, const struct put *put, uint32_t number, const char *name)
{
	struct text *out = &draft->listed;
	bool has_no_meaning = put->field && put->field->plain_name && !put->field->plain_name[0];

	text_printf(out, "%s%u=", out->len ? " " : "", number);
	/* LTTng's name for such a field may be ftrace's for another. */
	if (has_no_meaning)
		text_string(out, draft->is_lttng ? "lttng_" : "?");
	for (; *name; name++)
		text_add(out, (struct slice){ .at = strchr(" :=", *name) ? "_" : name, .len = 1 });
	text_char(out, ':');
	text_char(out, (char)form_of(put));
}

static void add_put(struct draft *draft, struct put put)
{
	put.is_entry = put.field && strncmp(put.field->name, "func", strlen("func")) == 0;
	vec_push(draft->plan->puts, put);
	if (put.number < FIRST_OWN_FIELD)
		draft->numbers |= UINT64_C(1) << put.number;
}

/* Adds a value that only trnav reads. Unless it has a number, it gets the highest one that is free. */
static void add_own(struct draft *draft, struct put put, const char *name)
{
	if (!put.number)
		put.number = LAST_OWN_FIELD - draft->own_numbers++;
	put.skips_zero = true;
	add_put(draft, put);
	list_field(draft, &put, put.number, name);
}

/* Returns the field's place in the generic event. */
static uint32_t add_generic(struct draft *draft, struct put put, const char *name)
{
	SCOPED(text) encoded = { 0 };

	put_string(&encoded, GENERIC_FIELD_NAME, name);
	put.generic_name = arena_slice(&draft->planner->plans->arena, text_slice(&encoded));
	put.number = GENERIC_STRING;
	if (put.kind == PUT_INTEGER)
		put.number = put.field->is_signed ? GENERIC_SIGNED : GENERIC_UNSIGNED;
	add_put(draft, put);
	return ++draft->places;
}

/* A generic event has only integers and strings. So Perfetto gets any other value as text, and trnav gets it apart. */
static void add_generic_field(struct draft *draft, struct put put, const char *name)
{
	struct put shown = { .kind = PUT_SHOWN, .field = put.field };

	if (put.kind == PUT_INTEGER || form_of(&put) == FORM_STRING) {
		list_field(draft, &put, add_generic(draft, put, name), name);
		return;
	}
	if (put.kind == PUT_FUNCTION)
		shown.kind = PUT_FUNCTION_NAME;
	if (put.kind == PUT_FRAMES)
		shown.kind = PUT_FRAME_NAMES;
	add_generic(draft, shown, name);
	add_own(draft, put, name);
}

/* Gives @put the number and kind of the typed event's field with its name. Returns false if none can hold it. */
static bool fit_typed_field(const struct typed_event *typed, struct put *put)
{
	const char *name = plain_name_of(put->field);
	struct typed_field field = { 0 };
	bool is_found = false;

	for (struct slice rest = slice_of(typed->fields); !is_found && typed_field_next(&rest, &field);)
		is_found = slice_is(field.name, name);
	if (!is_found)
		return false;
	if (field.form == FORM_ARGUMENTS) {
		if (put->kind != PUT_ARRAY || put->field->size > MOST_ARGUMENTS * put->field->element_size)
			return false;
		put->kind = PUT_ARGUMENTS;
	} else if (field.form == FORM_STRING || field.form == FORM_BYTES) {
		if (form_of(put) != field.form)
			return false;
	} else if (put->kind != PUT_INTEGER && put->kind != PUT_FUNCTION) {
		return false;
	} else if (field.form == FORM_UINT64 && put->field->element_size == sizeof(uint32_t) &&
		   typed_field_is_device(typed->system, name)) {
		put->kind = PUT_DEVICE;
	}
	put->number = field.number;
	return true;
}

static bool fit_syscall_field(struct draft *draft, struct put *put)
{
	bool is_exit = draft->plan->rule->kind == STATE_LEAVE;

	if (put->kind != PUT_INTEGER)
		return false;
	if (put->field == syscall_number_field(draft)) {
		put->number = SYSCALL_ID;
		return true;
	}
	if (is_exit)
		return fit_typed_field(draft->typed, put);
	/* Fields that share a number must follow each other. */
	if (draft->arguments == MOST_ARGUMENTS ||
	    (draft->arguments && vec_last(draft->plan->puts)->number != SYSCALL_ARGUMENT))
		return false;
	draft->arguments++;
	put->number = SYSCALL_ARGUMENT;
	return true;
}

static void add_field(struct draft *draft, const struct field *field)
{
	struct put put = { .kind = kind_of(draft, field), .field = field };
	const char *name = draft->is_lttng ? plain_name_of(field) : field->name;
	bool is_foreign = draft->is_lttng && field->plain_name && !field->plain_name[0];

	if (draft->plan->number == EVENT_GENERIC) {
		add_generic_field(draft, put, name);
	} else if (draft->is_named_syscall ? fit_syscall_field(draft, &put)
					   : draft->typed && !is_foreign && fit_typed_field(draft->typed, &put)) {
		add_put(draft, put);
		list_field(draft, &put, put.number, name);
	} else {
		add_own(draft, put, name);
	}
}

static bool fits_wholly(const struct draft *draft, const struct typed_event *typed)
{
	for (unsigned i = draft->type->common_count; i < draft->type->field_count; i++) {
		struct put put = { .kind = kind_of(draft, &draft->type->fields[i]), .field = &draft->type->fields[i] };

		if (!fit_typed_field(typed, &put))
			return false;
	}
	return true;
}

static bool is_marker(const struct event_type *type)
{
	return type_field_of_kind(type, "buf", FIELD_STRING) &&
	       (strcmp(type->plain_name, "print") == 0 || strcmp(type->plain_name, "tracing_mark_write") == 0);
}

static bool has_syscall_number(struct draft *draft)
{
	uint64_t number;

	return syscall_number_field(draft) ||
	       numbered_syscalls_find(&draft->planner->syscalls, draft->source, draft->plan->stem, &number);
}

/*
 * Perfetto draws some state events only in the form of another event. Returns the number of that event, or 0 if the
 * type needs no other form.
 */
static uint32_t number_that_draws(struct draft *draft, const struct event_rule *used)
{
	const struct event_map *event_map = draft->planner->plans->event_map;
	bool enters = used->kind == STATE_ENTER;

	/* Perfetto counts a wait from sched_waking, and ignores sched_wakeup. */
	if (used->kind == STATE_WAKEUP && !used->is_of_tracer &&
	    (used->has_no_rival || !event_map_has_wakings(event_map, draft->source)))
		return EVENT_SCHED_WAKING;
	if (used->is_named_syscall && has_syscall_number(draft)) {
		draft->is_named_syscall = true;
		return enters ? EVENT_SYS_ENTER : EVENT_SYS_EXIT;
	}
	if (used->partner && used->exec_context == EXEC_HARDIRQ)
		return enters ? EVENT_IRQ_ENTRY : EVENT_IRQ_EXIT;
	if (used->kind == STATE_CALL && !rule_is_of_user_space(used))
		return typed_named(draft->planner, "ftrace", "funcgraph_entry")->number;
	return 0;
}

static bool is_copied_as_packet(const struct draft *draft)
{
	return source_is_perfetto(draft->source) && !recording_has_several(draft->source->recording) &&
	       strcmp(draft->type->system, "perfetto") == 0 && strncmp(draft->type->name, "event_", 6) != 0;
}

static void choose_event(struct draft *draft)
{
	const struct event_type *type = draft->type;
	const struct event_rule *rule = draft->plan->rule;
	const struct event_rule *used = event_map_rule(draft->planner->plans->event_map, type);
	const struct typed_event *typed = typed_named(draft->planner, type_plain_system(type), type->plain_name);
	uint32_t drawing = rule && used ? number_that_draws(draft, used) : 0;

	if (type->role == ROLE_SAMPLE || is_copied_as_packet(draft) || (type->has_frames && !type->common_count)) {
		draft->plan->number = OWN_MESSAGE;
		return;
	}
	if (drawing || is_marker(type))
		typed = typed_event_find(drawing ?: EVENT_PRINT);
	/* Half of a pair, or a second event for the same calls, would give Perfetto wrong slices. */
	else if (typed && (rule ? rule->partner && !used : !type->naming_count && !fits_wholly(draft, typed)))
		typed = NULL;
	draft->typed = typed;
	draft->plan->number = typed ? typed->number : EVENT_GENERIC;
	draft->plan->is_drawn = typed && rule && used;
}

static bool lacks_number(const struct draft *draft, uint32_t number)
{
	return !(draft->numbers >> number & 1);
}

/* Adds what Perfetto needs in order to draw the event, and the recorded fields have not given it. */
static void complete_for_perfetto(struct draft *draft)
{
	struct plan *plan = draft->plan;
	uint64_t number;

	if (plan->number == EVENT_SCHED_SWITCH && plan->rule) {
		if (lacks_number(draft, SWITCH_PREV_STATE))
			add_put(draft, (struct put){ .kind = PUT_STATE_BITS,
						     .number = SWITCH_PREV_STATE,
						     .field = draft->slots[SLOT_NAME] });
		if (lacks_number(draft, SWITCH_PREV_COMM) && !lacks_number(draft, SWITCH_PREV_PID))
			add_put(draft, (struct put){ .kind = PUT_TASK_NAME, .number = SWITCH_PREV_COMM });
	} else if (draft->is_named_syscall && lacks_number(draft, SYSCALL_ID) &&
		   numbered_syscalls_find(&draft->planner->syscalls, draft->source, plan->stem, &number)) {
		add_put(draft, (struct put){ .kind = PUT_CONSTANT, .number = SYSCALL_ID, .constant = number });
	} else if (plan->number == EVENT_IRQ_ENTRY && plan->rule && lacks_number(draft, IRQ_NAME)) {
		add_put(draft, (struct put){ .kind = draft->slots[SLOT_NAME] ? PUT_SHOWN : PUT_STEM,
					     .number = IRQ_NAME,
					     .field = draft->slots[SLOT_NAME] });
	} else if (plan->number == EVENT_IRQ_EXIT && lacks_number(draft, IRQ_RESULT)) {
		add_put(draft, (struct put){ .kind = PUT_CONSTANT, .number = IRQ_RESULT, .constant = true });
	}
}

/* In most formats a task can be renamed without an event, so each event must carry its task's name. */
static bool needs_task_name(const struct draft *draft)
{
	return draft->type->task_name || !(draft->source->reader->dat || source_is_perfetto(draft->source));
}

static void add_common_fields(struct draft *draft)
{
	const struct event_type *type = draft->type;

	if (type->flags)
		add_own(draft, (struct put){ .number = OWN_FIELD_FLAGS, .field = type->flags }, "common_flags");
	if (type->preempt_count)
		add_own(draft, (struct put){ .number = OWN_FIELD_PREEMPT_COUNT, .field = type->preempt_count },
			"common_preempt_count");
	if (needs_task_name(draft))
		add_own(draft, (struct put){ .kind = PUT_TASK_NAME, .number = OWN_FIELD_TASK_NAME }, "common_comm");
}

/*
 * Is the event's text needed beside its fields? It is if they refer to the recording's own strings, or hold only a part
 * of the text.
 */
static bool needs_text(const struct draft *draft)
{
	const struct event_type *type = draft->type;

	return type->role == ROLE_PACKED_PRINTK || type_is(type, "ftrace", "bputs") || type->call ||
	       type->field_count > MOST_FIELDS || (type->text && !draft->typed && !type_is_stack(type));
}

static void add_fields(struct draft *draft)
{
	const struct event_type *type = draft->type;
	struct put text = { .kind = PUT_TEXT };

	add_common_fields(draft);
	for (unsigned i = type->common_count; i < MIN(type->field_count, MOST_FIELDS); i++)
		if (type->role != ROLE_PACKED_PRINTK || type->fields[i].place == PLACE_FIXED)
			add_field(draft, &type->fields[i]);
	if (needs_text(draft) && !type_declared_field(type, slice_of("text")) && !draft->typed)
		(draft->plan->number == EVENT_GENERIC ? add_generic_field : add_own)(draft, text, "text");
	complete_for_perfetto(draft);
	if (type->has_frames) {
		add_put(draft, (struct put){ .kind = PUT_PERIOD, .number = OWN_FIELD_PERIOD });
		add_put(draft, (struct put){ .kind = PUT_FRAMES, .number = OWN_FIELD_CHAIN });
	}
}

/* LTTng's events get ftrace's names, as their values are changed to ftrace's too. */
static void describe(const struct draft *draft, struct text *out)
{
	const struct event_type *type = draft->type;

	put_number(out, OWN_TYPE_NUMBER, type->number);
	put_string(out, OWN_TYPE_SYSTEM, draft->is_lttng ? type_plain_system(type) : type->system);
	put_string(out, OWN_TYPE_NAME, draft->is_lttng ? type->plain_name : type->name);
	if (!draft->is_lttng && type->plain_system)
		put_string(out, OWN_TYPE_PLAIN_SYSTEM, type->plain_system);
	if (!draft->is_lttng && strcmp(type->plain_name, type->name) != 0)
		put_string(out, OWN_TYPE_PLAIN_NAME, type->plain_name);
	put_bytes(out, OWN_TYPE_FIELDS, text_slice(&draft->listed));
	if (type->has_frames)
		put_number(out, OWN_TYPE_IS_SAMPLE, true);
}

static enum plan_role role_of(const struct plan *plan)
{
	if (!plan->is_drawn)
		return PLAN_OTHER;
	if (plan->number == EVENT_SCHED_SWITCH || plan->number == EVENT_SCHED_WAKING)
		return plan->number == EVENT_SCHED_SWITCH ? PLAN_SWITCH : PLAN_WAKING;
	if (plan->number == EVENT_SCHED_WAKEUP)
		return PLAN_WAKEUP;
	if (!plan->rule->partner || !exec_context_is_interrupt(plan->rule->exec_context))
		return PLAN_OTHER;
	return plan->rule->kind == STATE_ENTER ? PLAN_ENTERS_INTERRUPT : PLAN_LEAVES_INTERRUPT;
}

static const struct source *source_of(const struct recording *recording, const struct event_type *type)
{
	vec_each(buffer, recording->buffers)
		if ((*buffer)->target == type->target || &(*buffer)->source->target == type->target)
			return (*buffer)->source;
	return recording->sources.at[0];
}

static bool drops_sample_parts(const struct source *source, const struct event_type *type)
{
	uint64_t dropped = SAMPLE_PARTS_OF_PERF_ALONE | SAMPLE_WEIGHT | SAMPLE_DATA_SRC | SAMPLE_TRANSACTION;
	struct sample_description samples;

	return source->reader->samples && source->reader->samples->describe(source, type, &samples) &&
	       ((samples.recorded_parts & dropped) || samples.is_bpf_output);
}

static void make_plan(struct planner *planner, const struct source *source, const struct event_type *type)
{
	struct plan *plan = &planner->plans->by_type[type->number];
	struct draft draft = { .planner = planner,
			       .plan = plan,
			       .type = type,
			       .source = source,
			       .is_lttng = source->provenance.lttng_version };
	SCOPED(text) bytes = { 0 };

	plan->rule = rule_of(type, draft.slots, &plan->stem);
	plan->actor = actor_field(type);
	plan->drops_sample_parts = drops_sample_parts(source, type);
	choose_event(&draft);
	add_fields(&draft);
	plan->role = role_of(plan);
	plan->subject = draft.slots[SLOT_TASK];
	plan->next_task = draft.slots[SLOT_OTHER];
	describe(&draft, &bytes);
	plan->descriptor = arena_slice(&planner->plans->arena, text_slice(&bytes));
	bytes.len = 0;
	put_number(&bytes, OWN_FIELD_TYPE, type->number);
	if (plan->number == EVENT_GENERIC)
		put_string(&bytes, GENERIC_NAME, type->plain_name);
	plan->prefix = arena_slice(&planner->plans->arena, text_slice(&bytes));
	text_free(&draft.listed);
}

struct plans plans_for(struct trace *trace)
{
	const struct recording *recording = trace->recording;
	struct event_map_scope scope = { .contexts = ALL_CONTEXTS, .wants_wakings = true };
	struct plans plans = { .event_map = event_map_new(trace, scope),
			       .by_type = NEW_ARRAY(struct plan, recording->catalog.types.count),
			       .count = recording->catalog.types.count };
	struct planner planner = { .plans = &plans };

	list_typed_events(&planner);
	for (size_t i = TYPE_FIRST_EVENT; i < plans.count; i++)
		make_plan(&planner, source_of(recording, recording->catalog.types.at[i]),
			  recording->catalog.types.at[i]);
	plans.assumed_machine = planner.syscalls.assumed_machine;
	idmap_free(&planner.typed_names);
	vec_free(planner.typed);
	numbered_syscalls_free(&planner.syscalls);
	return plans;
}

void plans_free(struct plans *plans)
{
	for (size_t i = 0; i < plans->count; i++)
		vec_free(plans->by_type[i].puts);
	free(plans->by_type);
	event_map_free(plans->event_map);
	arena_free(&plans->arena);
}
