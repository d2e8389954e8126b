#include "loader/kernel/context_flags.h"

/* Each of the first three columns shows up to three flags. They are the bits of an index into @letters. */
static const struct {
	const char *letters;
	uint8_t flags[3];
} columns[] = {
	{ ".dbD", { CONTEXT_IRQS_OFF, CONTEXT_BOTTOM_HALVES_OFF } },
	{ ".npNlbLB", { CONTEXT_NEED_RESCHED, CONTEXT_PREEMPT_RESCHED, CONTEXT_LAZY_OR_UNKNOWN } },
	{ ".hsHzZzZ", { CONTEXT_IN_HARDIRQ, CONTEXT_IN_SOFTIRQ, CONTEXT_IN_NMI } },
};

static const char counts[] = ".123456789abcdef";

void context_flags_letters(struct context_flags context, struct text *out)
{
	if (!context.is_known) {
		text_repeat(out, ' ', CONTEXT_LETTERS);
		return;
	}
	char *letters = text_room(out, CONTEXT_LETTERS);

#pragma GCC unroll 3
	for (size_t i = 0; i < COUNT_OF(columns); i++) {
		const uint8_t *flags = columns[i].flags;

		letters[i] = columns[i].letters[!!(context.flags & flags[0]) + 2 * !!(context.flags & flags[1]) +
						4 * !!(context.flags & flags[2])];
	}
	letters[3] = counts[context.preempt_count & 15];
	letters[4] = counts[context.preempt_count >> 4];
	if (UNLIKELY(context.lacks_count))
		letters[3] = letters[4] = '?';
	out->len += CONTEXT_LETTERS;
}

/* Returns the letter's index, or -1. */
static inline int place_of(const char *letters, char letter)
{
	for (int place = 0; letters[place]; place++)
		if (letters[place] == letter)
			return place;
	return -1;
}

/* Some versions of trace-cmd write a count of none as 0. */
static inline int count_of(char letter)
{
	return letter == '0' ? 0 : place_of(counts, letter);
}

bool context_flags_parse(struct slice letters, struct context_flags *context)
{
	enum { FEWEST = 4, REAL_TIME = 7 };
	char five[CONTEXT_LETTERS] = { [CONTEXT_LETTERS - 1] = '.' };

	if (letters.len < FEWEST || letters.len > REAL_TIME)
		return false;
	memcpy(five, letters.at, FEWEST);
	/*
	 * Real-time kernels have extra columns for lazy rescheduling and its depth, which are skipped. Six letters have
	 * the first of these only if it shows, or if a later column would otherwise make no sense.
	 */
	if (UNLIKELY(letters.len > CONTEXT_LETTERS) &&
	    (letters.len == REAL_TIME || letters.at[2] == 'L' || count_of(letters.at[3]) < 0))
		memcpy(five + 2, letters.at + 3, 2);
	if (letters.len == CONTEXT_LETTERS || letters.len == REAL_TIME)
		five[CONTEXT_LETTERS - 1] = letters.at[letters.len - 1];
	/* X means that the architecture cannot tell whether interrupts are off. */
	if (UNLIKELY(five[0] == 'X'))
		five[0] = '.';
	int depth = count_of(five[3]), migration = count_of(five[4]);

	*context = (struct context_flags){ depth >= 0 && migration >= 0, 0, (uint8_t)(migration * 16 + depth), false };
	for (size_t i = 0; i < COUNT_OF(columns); i++) {
		int place = place_of(columns[i].letters, five[i]);

		context->is_known &= place >= 0;
		for (int bit = 0; place > 0 && bit < 3; bit++)
			context->flags |= place >> bit & 1 ? columns[i].flags[bit] : 0;
	}
	return context->is_known;
}

void context_flags_words(struct context_flags context, struct text *out)
{
	static const struct {
		unsigned flag;
		const char *words;
	} meanings[] = {
		{ CONTEXT_IN_NMI, "in an NMI" },
		{ CONTEXT_IN_HARDIRQ, "in a hard interrupt" },
		{ CONTEXT_IN_SOFTIRQ, "in a soft interrupt" },
		{ CONTEXT_IRQS_OFF, "interrupts off" },
		{ CONTEXT_BOTTOM_HALVES_OFF, "bottom halves off" },
		{ CONTEXT_NEED_RESCHED, "reschedule needed" },
		{ CONTEXT_PREEMPT_RESCHED, "preemption pending" },
		{ CONTEXT_LAZY_OR_UNKNOWN, "lazy reschedule needed" },
	};
	const char *separator = "";

	if (!(context.flags & (CONTEXT_IN_NMI | CONTEXT_IN_HARDIRQ | CONTEXT_IN_SOFTIRQ))) {
		text_string(out, "in task context");
		separator = ", ";
	}
	for (size_t i = 0; i < COUNT_OF(meanings); i++) {
		if (context.flags & meanings[i].flag) {
			text_printf(out, "%s%s", separator, meanings[i].words);
			separator = ", ";
		}
	}
	if (context.preempt_count & 15)
		text_printf(out, ", preemption disabled (depth %d)", context.preempt_count & 15);
	if (context.preempt_count >> 4)
		text_printf(out, ", migration disabled (depth %d)", context.preempt_count >> 4);
}
