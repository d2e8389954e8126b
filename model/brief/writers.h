/* The writers that the forms name. Each puts one or two fields into words, or only tests them. */
#pragma once

#include "model/brief/addresses.h"

enum { MOST_WRITER_FIELDS = 2 };

/* What a writer is given. The fields have the kinds that it takes, and lie inside the payload. */
struct writer_input {
	struct formatter *formatter;
	const struct row *row;
	const struct field *const *fields;
	const struct address_field *address; /* of the first field, if the writer names addresses */
	uint64_t numbers[MOST_WRITER_FIELDS];
	struct slice string; /* no writer takes two */
};

enum writer_takes { TAKES_NOTHING, TAKES_INTEGER, TAKES_STRING, TAKES_EITHER };

struct brief_writer {
	const char *name;
	enum writer_takes takes[MOST_WRITER_FIELDS];
	bool names_address;
	/* Returns false if its clause is to be left out. The caller then takes back what was written. */
	bool (*write)(const struct writer_input *input, struct text *out);
};

/* Returns NULL if there is none of that name. */
const struct brief_writer *brief_writer_named(struct slice name);
