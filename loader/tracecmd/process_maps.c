#include "loader/tracecmd/process_maps.h"

#include "loader/symbols/mappings.h"

void process_maps_add(struct dat *dat, int32_t process, struct slice lines)
{
	struct slice previous_path = { 0 };
	uint64_t base = 0;

	if (!dat->mappings)
		mappings_init(dat->mappings = NEW(struct mappings));
	while (lines.len) {
		struct slice path = slice_cut(&lines, '\n');
		uint64_t start, end;

		if (!slice_eat_number(&path, 16, &start) || !slice_eat(&path, " ") ||
		    !slice_eat_number(&path, 16, &end) || !slice_eat(&path, " ") || !path.len || end <= start)
			continue;
		/* The lines have no offsets, but a file's first is where its first byte was loaded. */
		if (!slice_equal(path, previous_path))
			base = start;
		previous_path = path;
		mappings_add(dat->mappings, (struct mapping){ .process = process,
							      .kind = MAPPING_FILE,
							      .start = start,
							      .size = end - start,
							      .offset = start - base,
							      .binary = mappings_binary(
								      dat->mappings, path, slice_basename(path),
								      &(struct binary){ .counts_in_memory = true }) });
	}
}

void process_maps_finish(struct dat *dat)
{
	if (!dat->mappings)
		return;
	dat->mappings->search.symfs = dat->source->options.symfs;
	mappings_finish(dat->mappings);
	dat->source->target.mappings = dat->mappings;
}
