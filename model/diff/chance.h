/*
 * The two exact tests behind every comparison (docs/diff.md). Each returns how often chance alone would give the second
 * run so much or more. Counts need not be whole, as they are scaled down where samples depend on each other.
 */
#pragma once

struct proportion {
	double part, whole;
};

/* This is the binomial test of two counts, where the second is expected to be @ratio times the first. */
double chance_of_count(double first, double second, double ratio);

/* This is Fisher's test of two proportions. */
double chance_of_proportion(struct proportion first, struct proportion second);
