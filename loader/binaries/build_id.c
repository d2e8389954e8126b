#include "loader/binaries/build_id.h"

#include <gelf.h>

#include "base/memory.h"

struct build_id build_id_from(struct slice bytes)
{
	struct build_id id = { .len = (uint8_t)MIN(bytes.len, LONGEST_BUILD_ID) };

	memcpy(id.bytes, bytes.at, id.len);
	return id;
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return a->len && b->len && memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

struct build_id build_id_in_notes(struct slice notes)
{
	for (GElf_Nhdr note; notes.len >= sizeof(note);) {
		memcpy(&note, notes.at, sizeof(note));
		struct slice name = slice_from(notes, sizeof(note));
		struct slice body = slice_from(name, ((size_t)note.n_namesz + 3) & ~(size_t)3);

		if (note.n_type == NT_GNU_BUILD_ID && slice_is(slice_until_nul(name), "GNU") &&
		    note.n_descsz <= body.len)
			return build_id_from((struct slice){ body.at, note.n_descsz });
		notes = slice_from(body, ((size_t)note.n_descsz + 3) & ~(size_t)3);
	}
	return (struct build_id){ 0 };
}
