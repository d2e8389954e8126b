#include "report/noise.h"

#include <inttypes.h>

#include "model/times.h"

enum { MOST_PARTS_SHOWN = 12 };

/* The tracers measure in nanoseconds, whatever the recording's clock counts. */
static struct short_text length(int64_t duration)
{
	return duration_text(duration, false);
}

static void say_cpu(const struct noise_sample *sample, struct text *out)
{
	if (sample->cpu == CPU_UNKNOWN)
		text_string(out, "its CPU");
	else
		text_printf(out, "CPU %u", sample->cpu);
}

static void say_task(const struct noise_sample *sample, const struct noise_part *part, struct text *out)
{
	if (part->name[0])
		text_printf(out, "%s-%d", part->name, part->task);
	else
		names_label(sample->trace->names, sample->source, part->task, &part->evidence, out);
}

static void say_interrupt(const struct noise_part *part, struct text *out)
{
	if (part->kind == NOISE_NMI) {
		text_string(out, part->count > 1 ? "NMIs" : "an NMI");
		return;
	}
	text_string(out, part->kind == NOISE_SOFTIRQ ? "the softirq" : "the interrupt");
	if (part->name[0])
		text_printf(out, " %s", part->name);
}

static bool is_delay(const struct noise_part *part)
{
	return part->kind == NOISE_IRQ_DELAY || part->kind == NOISE_IRQ_LATENCY;
}

/* These are rtla's terms, where it has one. */
static const char *const part_titles[] = {
	[NOISE_IRQ_DELAY] = "IRQ handler delay",
	[NOISE_IRQ_LATENCY] = "IRQ latency",
	[NOISE_TIMER_IRQ] = "timerlat IRQ duration",
	[NOISE_BLOCKING_THREAD] = "blocking thread",
	[NOISE_USER_SPACE] = "to user space and back",
	[NOISE_NMI] = "NMI interference",
	[NOISE_IRQ] = "IRQ interference",
	[NOISE_SOFTIRQ] = "softirq interference",
	[NOISE_THREAD] = "thread interference",
	[NOISE_HARDWARE] = "hardware or a hypervisor: no interference",
	[NOISE_UNEXPLAINED] = "not accounted for",
};

static void say_part(const struct noise_sample *sample, const struct noise_part *part, struct text *out)
{
	text_string(out, part_titles[part->kind]);
	if (part->is_leaving_idle) {
		text_string(out, is_delay(part) ? ", leaving idle" : ": the idle task, leaving idle");
	} else if (is_delay(part) && part->task > 0) {
		text_string(out, ", in ");
		say_task(sample, part, out);
	} else if (part->kind == NOISE_BLOCKING_THREAD || part->kind == NOISE_THREAD) {
		text_string(out, ": ");
		say_task(sample, part, out);
	} else if (part->name[0]) {
		text_printf(out, ": %s", part->name);
	}
	if (part->count > 1)
		text_printf(out, ", %" PRIu64 " times", part->count);
}

struct describer {
	const struct noise_sample *sample;
	struct event_links *links;
	struct property_list *properties;
	struct text text;
};

/* Adds a row whose value is the text gathered so far. It links to @event, which may be NULL. */
static void end_row(struct describer *describer, unsigned depth, enum tone tone, const struct position *event)
{
	struct property *row =
		property_list_add(describer->properties, depth, "", "%s", text_terminated(&describer->text));

	describer->text.len = 0;
	event_links_add(describer->links, property_list_toned(row, tone), event);
}

static void say_share(struct describer *describer, int64_t time)
{
	text_printf(&describer->text, "%10s %5.1f%%  ", length(time).text,
		    100 * (double)time / (double)describer->sample->latency);
}

static void tell_heading(struct describer *describer)
{
	static const char *const titles[] = { [NOISE_TIMERLAT_IRQ] = "timerlat IRQ sample",
					      [NOISE_TIMERLAT_THREAD] = "timerlat sample",
					      [NOISE_TIMERLAT_USER] = "timerlat user sample",
					      [NOISE_OSNOISE_SAMPLE] = "osnoise sample",
					      [NOISE_OSNOISE_PERIOD] = "osnoise period's noise" };
	const struct noise_sample *sample = describer->sample;

	text_printf(&describer->text, "The %s of %s on ", titles[sample->kind], length(sample->latency).text);
	say_cpu(sample, &describer->text);
	text_string(&describer->text, ", split as rtla does");
	end_row(describer, 0, TONE_HEADING, &sample->position);
}

static void tell_part(struct describer *describer, const struct noise_part *part)
{
	const struct noise_part *earlier = &describer->sample->earlier_irq;

	say_share(describer, part->time);
	say_part(describer->sample, part, &describer->text);
	end_row(describer, 1, TONE_PLAIN, &part->evidence);
	if (!is_delay(part) || !earlier->time)
		return;
	/* The columns stay empty, as this time is already counted. */
	text_printf(&describer->text, "%19sup to %s of that behind ", "", length(earlier->time).text);
	say_interrupt(earlier, &describer->text);
	end_row(describer, 1, TONE_QUIET, &earlier->evidence);
}

static void tell_parts(struct describer *describer)
{
	const struct noise_sample *sample = describer->sample;
	size_t shown = sample->parts.count > MOST_PARTS_SHOWN + 1 ? MOST_PARTS_SHOWN : sample->parts.count;
	int64_t rest = sample->latency;

	for (size_t i = 0; i < shown; i++) {
		tell_part(describer, &sample->parts.at[i]);
		rest -= sample->parts.at[i].time;
	}
	if (shown == sample->parts.count)
		return;
	say_share(describer, rest);
	text_printf(&describer->text, "%zu others", sample->parts.count - shown);
	end_row(describer, 1, TONE_QUIET, NULL);
}

/* Only the first that applies is shown, as it is the reason for those after it. */
static const struct {
	unsigned lacks;
	const char *text;
} notes[] = {
	{ .lacks = NOISE_LACKS_CLOCK, .text = "The clock does not count nanoseconds: record with -C local." },
	{ .lacks = NOISE_LACKS_LOST_EVENTS,
	  .text = "Events were lost in this sample: record with a larger buffer (-b)." },
	{ .lacks = NOISE_LACKS_AGREEMENT, .text = "Its events add up to more than the sample, so they are not used." },
	{ .lacks = NOISE_LACKS_IRQ_SAMPLE, .text = "The sample of its IRQ is not in the recording." },
	{ .lacks = NOISE_LACKS_THREAD_SAMPLE, .text = "The sample of its thread is not in the recording." },
	{ .lacks = NOISE_LACKS_FIRST_PERIOD, .text = "The tracer measures no interference in its first period." },
	{ .lacks = NOISE_LACKS_THRESHOLDS, .text = "It lacks sample_threshold events: record all of osnoise." },
	{ .lacks = NOISE_LACKS_INTERFERENCE,
	  .text = "It counts more interference than has events: record all of osnoise." },
	{ .lacks = NOISE_LACKS_IRQ_NOISE | NOISE_LACKS_THREAD_NOISE,
	  .text = "It has no irq_noise or thread_noise: record all of osnoise." },
	{ .lacks = NOISE_LACKS_IRQ_NOISE, .text = "It lacks the timer's interrupt: record osnoise:irq_noise." },
	{ .lacks = NOISE_LACKS_THREAD_NOISE, .text = "It lacks the blocking thread: record osnoise:thread_noise." },
};

static void tell_lack(const struct noise_sample *sample, struct property_list *properties)
{
	for (size_t i = 0; i < COUNT_OF(notes); i++) {
		if ((sample->lacks & notes[i].lacks) != notes[i].lacks)
			continue;
		property_list_toned(property_list_add(properties, 0, "Note", "%s", notes[i].text), TONE_QUIET);
		return;
	}
}

void noise_describe(const struct noise_sample *sample, struct event_links *links, struct property_list *properties)
{
	struct describer describer = { .sample = sample, .links = links, .properties = properties };

	tell_heading(&describer);
	tell_parts(&describer);
	tell_lack(sample, properties);
	text_free(&describer.text);
}

static void say_late_interrupt(const struct noise_sample *sample, const struct noise_part *part, struct text *out)
{
	text_printf(out, "the timer's interrupt came %s late on ", length(part->time).text);
	say_cpu(sample, out);
	if (2 * sample->earlier_irq.time >= part->time) {
		text_string(out, ", behind ");
		say_interrupt(&sample->earlier_irq, out);
	} else if (part->is_leaving_idle) {
		text_string(out, ", which was idle");
	} else if (part->task > 0) {
		text_string(out, ", which was running ");
		say_task(sample, part, out);
	}
}

static void say_holder(const struct noise_sample *sample, const struct noise_part *part, struct text *out)
{
	if (!part->task) {
		say_cpu(sample, out);
		text_printf(out, part->is_leaving_idle ? " took %s to leave idle" : " stayed idle for %s",
			    length(part->time).text);
		return;
	}
	if (part->task > 0)
		say_task(sample, part, out);
	else
		say_interrupt(part, out);
	text_string(out, " held ");
	say_cpu(sample, out);
	text_printf(out, " for %s", length(part->time).text);
}

void noise_say_main_part(const struct noise_sample *sample, struct text *out)
{
	if (!sample->parts.count) {
		text_string(out, "no time was lost");
		return;
	}
	const struct noise_part *part = &sample->parts.at[0];

	if (is_delay(part)) {
		say_late_interrupt(sample, part, out);
	} else if (part->kind == NOISE_USER_SPACE) {
		text_printf(out, "the thread took %s to come back from user space", length(part->time).text);
	} else if (part->kind == NOISE_HARDWARE) {
		text_string(out, "the hardware or a hypervisor probably stalled ");
		say_cpu(sample, out);
		text_printf(out, " for %s", length(part->time).text);
	} else if (part->kind == NOISE_UNEXPLAINED) {
		text_printf(out, "no event accounts for %s on ", length(part->time).text);
		say_cpu(sample, out);
	} else {
		say_holder(sample, part, out);
	}
}
