/* A condition on a comparison, by which a build pipeline fails: "wakeup:cyclictest p99 > +20%" (docs/diff.md). */
#pragma once

#include "model/diff/diff.h"

struct diff_condition {
	bool is_any;	   /* it holds if any sure finding costs time; the rest is then unused */
	struct slice kind; /* these borrow from what was typed */
	struct slice name; /* a shell pattern; empty for all */
	struct slice figure;
	bool is_upward;
	enum { LIMIT_PERCENT, LIMIT_DIFFERENCE, LIMIT_VALUE } limit_kind;
	double limit;
	bool must_be_sure; /* a change that may be chance does not count */
};

/* An error's offset is that of the faulty byte in @typed. */
bool diff_condition_parse(struct diff_condition *condition, const char *typed, bool is_in_ticks, struct error *err);

struct condition_outcome {
	bool holds;
	size_t matches;			/* the items that it is about, and that both runs can tell of */
	VEC(struct diff_change) sure;	/* those that are past the limit */
	VEC(struct diff_change) unsure; /* those that are past it, but perhaps by chance */
};

struct condition_outcome diff_condition_check(const struct diff_condition *condition, const struct diff *diff);
void condition_outcome_free(struct condition_outcome *outcome);
