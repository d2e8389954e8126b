#include "model/diff/chance.h"

#include <math.h>

/* A tail is summed until its terms are this small a part of it. */
#define NEGLIGIBLE 1e-9

static double log_factorial(double n)
{
	int sign;

	return lgamma_r(n + 1, &sign);
}

static double log_choose(double n, double k)
{
	return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
}

double chance_of_count(double first, double second, double ratio)
{
	double all = first + second, odds = ratio / (1 + ratio), sum = 1, term = 1;

	if (!isfinite(ratio) || second <= all * odds)
		return 1;
	if (ratio <= 0)
		return 0;
	for (long step = 0; (double)step < first && term > sum * NEGLIGIBLE; step++) {
		term *= (first - (double)step) / (second + (double)step + 1) * ratio;
		sum += term;
	}
	return fmin(1, sum * exp(log_choose(all, second) + second * log(odds) + first * log1p(-odds)));
}

double chance_of_proportion(struct proportion first, struct proportion second)
{
	double second_rest = second.whole - second.part, first_rest = first.whole - first.part, sum = 1, term = 1;

	if (second.part * first.whole <= first.part * second.whole)
		return 1;
	for (long step = 0; (double)step < fmin(first.part, second_rest) && term > sum * NEGLIGIBLE; step++) {
		double moved = (double)step;

		term *= (first.part - moved) * (second_rest - moved) /
			((second.part + moved + 1) * (first_rest + moved + 1));
		sum += term;
	}
	return fmin(1, sum * exp(log_choose(first.whole, first.part) + log_choose(second.whole, second.part) -
				 log_choose(first.whole + second.whole, first.part + second.part)));
}
