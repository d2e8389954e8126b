/* Any bytes as a program, and as a JIT compiler's map: its names, its unwind rules and its source lines. */
#include "loader/binaries/source_lines.h"
#include "loader/binaries/unwind_rules.h"
#include "tests/fuzz/target.h"
#include "tests/support/scratch.h"
#include "tests/support/workout.h"
#include <stdio.h>

enum { MOST_FUNCTIONS_TRIED = 64 };

/* libelf loses a buffer when a table of strings is damaged. */
const char *__lsan_default_suppressions(void); /* NOLINT */
const char *__lsan_default_suppressions(void)  /* NOLINT */
{
	return "leak:libelf.so";
}

static void try_offset(struct binary *binary, uint64_t offset)
{
	SCOPED(text) said = { 0 };
	struct symbol symbol;

	if (binary_find(binary, offset, &symbol))
		text_add(&said, symbol.name);
	unwind_rule_at(binary, offset);
	source_lines_print(binary, offset, 20, &said);
	check_is_safe_to_show(text_slice(&said));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *path;
	struct binary_search search = { .symfs = "", .lock = PTHREAD_MUTEX_INITIALIZER };
	struct binary binary = { .is_jit = size && data[0] != '\x7f', .search = &search };

	if (!path)
		path = scratch_write(slice_of(""), "program");
	FILE *file = fopen(path, "w");

	fwrite(data, 1, size, file);
	fclose(file);
	binary.path = path;
	try_offset(&binary, size / 2);
	for (size_t i = 0; binary.segments.count && i < MIN(binary.functions.all.count, MOST_FUNCTIONS_TRIED); i++) {
		const struct code_symbol *function = &binary.functions.all.at[i];

		try_offset(&binary, function->address + function->size / 2 - binary.segments.at[0].address);
	}
	binary_free(&binary);
	return 0;
}
