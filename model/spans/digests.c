#include "model/spans/digests.h"

enum { LEAST_TO_SWEEP = 4096 };

struct logged_digest {
	struct position position;
	uint64_t digest;
	bool is_held;
};

void digest_log_free(struct digest_log *log)
{
	vec_free(log->entries);
}

void digest_log_add(struct digest_log *log, const struct position *position, uint64_t digest)
{
	if (digest != NO_DIGEST)
		vec_push(log->entries, (struct logged_digest){ .position = *position, .digest = digest });
}

/* Most spans are short, so the search goes back from the newest row in steps that double, and only then bisects. */
static struct logged_digest *find_entry(const struct digest_log *log, const struct position *position)
{
	struct logged_digest *entries = log->entries.at;
	size_t low = log->entries.count, high = low;

	for (size_t step = 1; low && !position_before(&entries[low - 1].position, position); step *= 2) {
		high = low - 1;
		low -= MIN(step, low);
	}
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (position_before(&entries[middle].position, position))
			low = middle + 1;
		else
			high = middle;
	}
	return low < log->entries.count && position_equal(&entries[low].position, position) ? &entries[low] : NULL;
}

uint64_t digest_log_find(const struct digest_log *log, const struct position *position)
{
	const struct logged_digest *entry = find_entry(log, position);

	return entry ? entry->digest : NO_DIGEST;
}

bool digest_log_needs_sweep(const struct digest_log *log, size_t holders)
{
	return log->entries.count > 2 * (log->kept + holders) + LEAST_TO_SWEEP;
}

void digest_log_hold(struct digest_log *log, const struct position *position)
{
	struct logged_digest *entry = find_entry(log, position);

	if (entry)
		entry->is_held = true;
}

void digest_log_sweep(struct digest_log *log)
{
	log->kept = 0;
	vec_each(entry, log->entries)
		if (entry->is_held)
			log->entries.at[log->kept++] =
				(struct logged_digest){ .position = entry->position, .digest = entry->digest };
	log->entries.count = log->kept;
}
