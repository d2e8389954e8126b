#include "export/profile_parts.h"

#include "loader/reader.h"

static bool has_user_code(const struct row *row, const struct sample *sample)
{
	bool swap = row->type->target->swap;

	if (sample->place.privilege == PRIVILEGE_USER && sample->place.ip)
		return true;
	for (struct slice rest = row_recorded_chain(row, sample); rest.len; rest = slice_from(rest, sizeof(uint64_t)))
		if (load_u64(rest.at, swap) == CHAIN_USER)
			return true;
	return false;
}

void note_lost_parts_of_sample(struct omissions *omissions, const struct row *row, enum sample_keeping keeping)
{
	const struct sample *sample = row_sample(row);
	unsigned known = atomic_load_explicit(&omissions->profile_parts, memory_order_relaxed), lost = 0;

	if (!row->stream->source->reader->samples)
		return;
	if (!(known & PART_STACKS) && row_has_chain(row) &&
	    (keeping == KEEPS_NO_FRAMES || (keeping != KEEPS_NAMES && sample->is_chain_partial)))
		lost |= PART_STACKS;
	if (!(known & PART_USER_NAMES) && keeping != KEEPS_NAMES && has_user_code(row, sample))
		lost |= PART_USER_NAMES;
	if (lost)
		omissions->profile_parts |= lost;
}
