#include "loader/event/context_flags.h"

static unsigned pick(unsigned flags, unsigned one, unsigned two, unsigned four)
{
	return (flags & one ? 1 : 0) + (flags & two ? 2 : 0) + (flags & four ? 4 : 0);
}

void context_flags_letters(struct context_flags context, struct text *out)
{
	static const char counts[] = ".123456789abcdef";
	unsigned flags = context.flags;

	if (!context.is_known) {
		text_repeat(out, ' ', CONTEXT_LETTERS);
		return;
	}
	char *letters = text_room(out, CONTEXT_LETTERS);

	letters[0] = ".dbD"[pick(flags, CONTEXT_IRQS_OFF, CONTEXT_BOTTOM_HALVES_OFF, 0)];
	letters[1] = ".npNlbLB"[pick(flags, CONTEXT_NEED_RESCHED, CONTEXT_PREEMPT_RESCHED, CONTEXT_LAZY_OR_UNKNOWN)];
	letters[2] = ".hsHzZzZ"[pick(flags, CONTEXT_IN_HARDIRQ, CONTEXT_IN_SOFTIRQ, CONTEXT_IN_NMI)];
	letters[3] = counts[context.preempt_count & 15];
	letters[4] = counts[context.preempt_count >> 4];
	out->len += CONTEXT_LETTERS;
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
