#include "loader/perf/chains.h"

#include "loader/symbols/unwind.h"

enum { WORD = sizeof(uint64_t), NO_REGISTER = -1, ABI_32 = 1, ABI_64 = 2 };

/* This tells how an architecture's registers are numbered. */
struct register_layout {
	const char *machines[3];
	uint64_t abi;
	unsigned ip_bit;	 /* in perf's mask */
	unsigned stack_register; /* by DWARF */
	uint64_t address_mask;
	const int8_t *dwarf_numbers; /* by bit in perf's mask; NULL if the two agree */
	unsigned count;
	bool has_link_register;
};

/* perf has ax, bx, cx, dx, si, di, bp, sp, ip, the flags, six segments, and r8 to r15. */
static const int8_t x86_64_numbers[] = { 0,  3,	 2,  1,	 4, 5, 6,  7,  16, -1, -1, -1,
					 -1, -1, -1, -1, 8, 9, 10, 11, 12, 13, 14, 15 };
static const int8_t x86_32_numbers[] = { 0, 3, 1, 2, 6, 7, 5, 4, 8 };

static const struct register_layout register_layouts[] = {
	{ { "x86_64" }, ABI_64, 8, 7, UINT64_MAX, x86_64_numbers, COUNT_OF(x86_64_numbers), false },
	{ { "x86_64", "i686", "i386" }, ABI_32, 8, 4, UINT32_MAX, x86_32_numbers, COUNT_OF(x86_32_numbers), false },
	{ { "aarch64", "arm64" }, ABI_64, 32, 31, (UINT64_C(1) << 48) - 1, NULL, 32, true },
	{ { "riscv64" }, ABI_64, 0, 2, UINT64_MAX, NULL, 32, true },
};

static bool copies_stacks(const struct perf_attr *attr)
{
	return (attr->sample_type & SAMPLE_REGS_USER) && (attr->sample_type & SAMPLE_STACK_USER);
}

static bool records_calls(const struct perf_attr *attr)
{
	return (attr->sample_type & SAMPLE_BRANCH_STACK) && (attr->branch_sample_type & BRANCH_CALL_STACK);
}

bool attr_has_partial_chains(const struct perf_attr *attr)
{
	return !attr->is_off_cpu && (attr->sample_type & SAMPLE_CALLCHAIN) &&
	       (copies_stacks(attr) || records_calls(attr) || attr_has(attr, FLAG_DEFER_CALLCHAIN));
}

void chains_take_deferred(struct perf *perf, const struct perf_record *record)
{
	enum { COOKIE_AT = 8, COUNT_AT = 16, WORDS_AT = 24 };
	struct deferred_chains *deferred = &perf->deferred;
	struct slice words = slice_from(record->bytes, WORDS_AT);
	uint64_t count = record_u64(perf, record, COUNT_AT);

	if (count <= words.len / WORD &&
	    idmap_add(&deferred->cookies, record_u64(perf, record, COOKIE_AT)) == deferred->chain_numbers.count)
		vec_push(deferred->chain_numbers,
			 string_table_add(&deferred->chains, (struct slice){ words.at, (size_t)count * WORD }));
}

static uint64_t word_at(const struct perf *perf, struct slice words, size_t index)
{
	return index < words.len / WORD ? load_u64(words.at + index * WORD, perf->swap) : 0;
}

static void add_deferred(struct perf *perf, const struct printer *printer, uint64_t cookie, struct text *chain)
{
	struct deferred_chains *deferred = &perf->deferred;

	chain_add(printer, CHAIN_USER, chain);
	pthread_mutex_lock(&perf->lock);
	uint32_t number = idmap_find(&deferred->cookies, cookie);

	if (number == IDMAP_ABSENT)
		chain_add(printer, CHAIN_TRUNCATED, chain);
	else
		text_add(chain, deferred->chains.all.at[deferred->chain_numbers.at[number]]);
	pthread_mutex_unlock(&perf->lock);
}

static const struct register_layout *layout_of(const struct perf *perf, uint64_t abi)
{
	for (size_t i = 0; perf->architecture && i < COUNT_OF(register_layouts); i++) {
		const struct register_layout *layout = &register_layouts[i];

		for (size_t k = 0; layout->abi == abi && k < COUNT_OF(layout->machines) && layout->machines[k]; k++)
			if (strcmp(layout->machines[k], perf->architecture) == 0)
				return layout;
	}
	return NULL;
}

/* Returns false if the machine is not known, or the sample lacks its instruction pointer or its stack pointer. */
static bool read_thread(const struct perf *perf, const struct perf_attr *attr, const struct perf_sample *sample,
			struct thread_state *thread)
{
	const struct register_layout *layout = layout_of(perf, sample->user_abi);
	size_t index = 0;

	if (!layout)
		return false;
	*thread = (struct thread_state){ .stack_register = layout->stack_register,
					 .word_size = layout->abi == ABI_32 ? 4 : 8,
					 .has_link_register = layout->has_link_register,
					 .address_mask = layout->address_mask,
					 .stack = sample->user_stack };
	for (uint64_t mask = attr->user_registers; mask; mask &= mask - 1) {
		unsigned bit = (unsigned)__builtin_ctzll(mask);
		uint64_t value = extend(word_at(perf, sample->user_registers, index++), thread->word_size, false);

		if (bit == layout->ip_bit)
			thread->ip = value;
		if (bit >= layout->count || (layout->dwarf_numbers && layout->dwarf_numbers[bit] == NO_REGISTER))
			continue;
		unsigned number = layout->dwarf_numbers ? (uint8_t)layout->dwarf_numbers[bit] : bit;

		thread->registers[number] = value;
		thread->known |= UINT32_C(1) << number;
	}
	return thread->ip && (thread->known >> thread->stack_register & 1);
}

/* Each entry is a call that has not returned, the newest first. The processor keeps only the last few. */
static void add_recorded_calls(const struct perf *perf, struct printer *printer, const struct code_place *place,
			       struct slice branches, uint64_t user_ip, struct text *chain)
{
	enum { FROM, TO, WORDS_PER_ENTRY = BRANCH_ENTRY_SIZE / WORD };
	uint64_t address = user_ip ? user_ip : word_at(perf, branches, TO);

	chain_add(printer, address, chain);
	for (size_t i = 0; i < branches.len / BRANCH_ENTRY_SIZE; i++) {
		address = word_at(perf, branches, i * WORDS_PER_ENTRY + FROM);
		chain_add(printer, address, chain);
	}
	if (!unwind_is_outermost(printer, place, address))
		chain_add(printer, CHAIN_TRUNCATED, chain);
}

/* Returns the number of words before the user's half. */
static size_t kernel_half_length(const struct perf *perf, struct slice words)
{
	size_t count = 0;

	while (count < words.len / WORD && word_at(perf, words, count) != CHAIN_USER &&
	       word_at(perf, words, count) != CHAIN_USER_DEFERRED)
		count++;
	return count;
}

void chains_complete(void *context, struct printer *printer, const char *bytes, const struct code_place *place,
		     struct text *chain)
{
	struct perf *perf = context;
	struct perf_record record = record_at(perf, bytes);
	const struct perf_attr *attr = record_stamp(perf, &record).attr;
	struct thread_state thread;
	struct perf_sample sample;

	sample_parse_wholly(perf, &record, attr, &sample);
	size_t half = kernel_half_length(perf, sample.chain);
	struct slice user_half = slice_from(sample.chain, half * WORD);
	uint64_t user_ip = place->privilege == PRIVILEGE_USER ? place->ip : word_at(perf, user_half, 1);

	text_add(chain, (struct slice){ sample.chain.at, half * WORD });
	if (word_at(perf, user_half, 0) == CHAIN_USER_DEFERRED) {
		add_deferred(perf, printer, word_at(perf, user_half, 1), chain);
	} else if (records_calls(attr) && sample.branches.len && (user_ip || user_half.len)) {
		chain_add(printer, CHAIN_USER, chain);
		add_recorded_calls(perf, printer, place, sample.branches, user_ip, chain);
	} else if (copies_stacks(attr) && read_thread(perf, attr, &sample, &thread)) {
		chain_add(printer, CHAIN_USER, chain);
		unwind(printer, place, thread, chain);
	} else if (copies_stacks(attr) && sample.user_abi && !user_half.len) {
		chain_add(printer, CHAIN_USER, chain);
		if (user_ip)
			chain_add(printer, user_ip, chain);
		chain_add(printer, CHAIN_TRUNCATED, chain);
	} else {
		text_add(chain, user_half);
	}
}
