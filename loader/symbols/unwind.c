#include "loader/symbols/unwind.h"

#include <dwarf.h>

#include "loader/binaries/arm64_vdso.h"
#include "loader/symbols/mappings.h"

enum { RULE_CACHE_SIZE = 4096, MOST_FRAMES = 8192, DEEPEST_EXPRESSION = 16 };

struct cached_rule {
	const struct target *target;
	uint64_t state, address; /* the state is that of the mappings */
	const struct unwind_rule *rule;
};

struct unwinder {
	struct printer *printer;
	const struct code_place *place;
	uint64_t state;
	struct thread_state thread;
	uint64_t stack_start, frame_address;
};

static const struct unwind_rule *look_up_rule(const struct unwinder *unwinder, uint64_t address)
{
	struct mapping mapping;
	struct binary *binary = mappings_find(unwinder->printer->target->mappings, unwinder->place->process,
					      unwinder->place->moment, address, &mapping);

	if (!binary || mapping.kind != MAPPING_FILE)
		return NULL;
	return unwind_rule_at(binary, address - mapping.start + mapping.offset);
}

static const struct unwind_rule *rule_at(const struct unwinder *unwinder, uint64_t address)
{
	struct printer *printer = unwinder->printer;

	if (!unwinder->state)
		return NULL;
	if (UNLIKELY(!printer->rules))
		printer->rules = NEW_ARRAY(struct cached_rule, RULE_CACHE_SIZE);
	struct cached_rule *cached = &printer->rules[idmap_hash(address ^ unwinder->state << 6) % RULE_CACHE_SIZE];

	if (UNLIKELY(cached->state != unwinder->state || cached->address != address ||
		     cached->target != printer->target))
		*cached = (struct cached_rule){ printer->target, unwinder->state, address,
						look_up_rule(unwinder, address) };
	return cached->rule;
}

static bool read_register(const struct thread_state *thread, uint64_t number, uint64_t *value)
{
	if (number >= UNWOUND_REGISTERS || !(thread->known >> number & 1))
		return false;
	*value = thread->registers[number];
	return true;
}

static bool read_stack(const struct unwinder *unwinder, uint64_t address, uint64_t *value)
{
	const struct thread_state *thread = &unwinder->thread;
	uint64_t offset = address - unwinder->stack_start;

	if (offset >= thread->stack.len || thread->stack.len - offset < thread->word_size)
		return false;
	*value = load_unsigned(thread->stack.at + offset, thread->word_size, unwinder->printer->target->swap);
	return true;
}

/* Gives the value of a step that takes no operand. Returns false for any other, and if the value is not known. */
static bool fetch(const struct unwinder *unwinder, const Dwarf_Op *step, uint64_t *value)
{
	bool is_based = step->atom >= DW_OP_breg0 && step->atom <= DW_OP_breg31;
	uint64_t number = is_based ? (uint64_t)(step->atom - DW_OP_breg0) : step->number, base;

	if (is_based || step->atom == DW_OP_bregx || step->atom == DW_OP_regx) {
		if (!read_register(&unwinder->thread, number, &base))
			return false;
		*value = base + (is_based ? step->number : step->number2);
	} else if (step->atom == DW_OP_call_frame_cfa) {
		*value = unwinder->frame_address;
	} else if (step->atom >= DW_OP_lit0 && step->atom <= DW_OP_lit31) {
		*value = step->atom - DW_OP_lit0;
	} else if (step->atom >= DW_OP_const1u && step->atom <= DW_OP_consts) {
		*value = step->number;
	} else {
		return false;
	}
	return true;
}

static bool combine(uint8_t operation, uint64_t *left, uint64_t right)
{
	switch (operation) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

/* It knows the steps that compilers and linkers write: for ordinary frames, realigned ones, signals and the PLT. */
static bool evaluate(const struct unwinder *unwinder, struct dwarf_expression expression, uint64_t *result)
{
	uint64_t values[DEEPEST_EXPRESSION];
	size_t count = 0;

	for (const Dwarf_Op *step = expression.steps; step < expression.steps + expression.count; step++) {
		if (count < DEEPEST_EXPRESSION && fetch(unwinder, step, &values[count]))
			count++;
		else if (count && step->atom == DW_OP_plus_uconst)
			values[count - 1] += step->number;
		else if (count > 1 &&
			 (step->atom == DW_OP_drop || combine(step->atom, &values[count - 2], values[count - 1])))
			count--;
		else if (step->atom != DW_OP_stack_value &&
			 !(count && step->atom == DW_OP_deref &&
			   read_stack(unwinder, values[count - 1], &values[count - 1])))
			return false;
	}
	if (count)
		*result = extend(values[count - 1], unwinder->thread.word_size, false);
	return count;
}

static bool restore(const struct unwinder *unwinder, const struct saved_register *saved, uint64_t *value)
{
	uint8_t last = saved->place.steps[saved->place.count - 1].atom;

	if (!evaluate(unwinder, saved->place, value))
		return false;
	if (last == DW_OP_stack_value || last == DW_OP_regx)
		return true;
	/* A rule outlasts the `pop` that has restored its register, and the place is then below the stack pointer. */
	if (*value < unwinder->stack_start)
		return read_register(&unwinder->thread, saved->number, value);
	return read_stack(unwinder, *value, value);
}

/* Turns the thread's registers into those of the caller. */
static bool step_out(struct unwinder *unwinder, const struct unwind_rule *rule, bool is_innermost)
{
	struct thread_state *thread = &unwinder->thread;
	uint64_t values[UNWOUND_REGISTERS], stack_pointer = thread->registers[thread->stack_register];
	uint32_t known = thread->known;

	/* The stack must shrink, so that the walk ends. Only a leaf may keep its return address in a register. */
	if (!evaluate(unwinder, rule->frame_address, &unwinder->frame_address) ||
	    unwinder->frame_address < stack_pointer + !is_innermost)
		return false;
	for (size_t i = 0; i < rule->saved_count; i++) {
		uint32_t bit = UINT32_C(1) << rule->saved[i].number;

		values[i] = 0;
		known = restore(unwinder, &rule->saved[i], &values[i]) ? known | bit : known & ~bit;
	}
	for (size_t i = 0; i < rule->saved_count; i++)
		thread->registers[rule->saved[i].number] = values[i];
	thread->known = known | UINT32_C(1) << thread->stack_register;
	thread->registers[thread->stack_register] = unwinder->frame_address;
	if (!read_register(thread, rule->return_register, &thread->ip))
		return false;
	thread->ip &= thread->address_mask;
	return true;
}

/* A function that has saved its own return address has a frame, whatever was guessed. */
static bool has_saved_link(const struct unwinder *unwinder)
{
	const struct thread_state *thread = &unwinder->thread;
	uint64_t saved;

	return read_stack(unwinder, thread->registers[ARM64_FRAME_REGISTER] + thread->word_size, &saved) &&
	       !((saved ^ thread->registers[ARM64_LINK_REGISTER]) & thread->address_mask);
}

static struct unwinder unwinder_at(struct printer *printer, const struct code_place *place)
{
	return (struct unwinder){ .printer = printer,
				  .place = place,
				  .state = place->process < 0 ? 0
							      : mappings_state(printer->target->mappings,
									       place->process, place->moment) };
}

void unwind(struct printer *printer, const struct code_place *place, struct thread_state thread, struct text *chain)
{
	struct unwinder unwinder = unwinder_at(printer, place);
	bool was_interrupted = true;
	size_t certain_len = SIZE_MAX;

	unwinder.thread = thread;
	unwinder.stack_start = thread.registers[thread.stack_register];
	for (unsigned count = 0; count < MOST_FRAMES && unwinder.thread.ip < CHAIN_FIRST_MARKER; count++) {
		/* A call may be its function's last instruction, so a caller is named by the byte before its return. */
		uint64_t address = unwinder.thread.ip - !was_interrupted;

		/*
		 * A thread may start with its link register cleared. A machine that has none gives a zero only from the
		 * wrong word, as while an exception puts its handler's registers in place.
		 */
		if (!unwinder.thread.ip && thread.has_link_register)
			return;
		if (!unwinder.thread.ip)
			break;
		const struct unwind_rule *rule = rule_at(&unwinder, address);

		chain_add(printer, rule && rule->is_signal_frame ? unwinder.thread.ip : address, chain);
		if (rule && rule->is_outermost)
			return;
		if (rule && rule->is_guess)
			certain_len = MIN(certain_len, chain->len);
		if (!rule || (rule->is_guess && has_saved_link(&unwinder)) ||
		    !step_out(&unwinder, rule, was_interrupted))
			break;
		was_interrupted = rule->is_signal_frame;
	}
	chain->len = MIN(chain->len, certain_len);
	chain_add(printer, CHAIN_TRUNCATED, chain);
}

bool unwind_is_outermost(struct printer *printer, const struct code_place *place, uint64_t address)
{
	struct unwinder unwinder = unwinder_at(printer, place);
	const struct unwind_rule *rule = rule_at(&unwinder, address);

	return rule && rule->is_outermost;
}
