#include "export/perfetto/numbered_syscalls.h"

#include "loader/kernel/syscalls.h"
#include "loader/reader.h"

enum { SYSCALLS_SEARCHED = 1024 };

/* If a text does not tell its machine, any table will do, so long as Perfetto is told to use the same one. */
static void list_syscalls(struct numbered_syscalls *syscalls, const struct source *source)
{
	bool has_table = syscall_table_exists(source, SYSCALLS_NATIVE);
	struct source other = { .recording = source->recording, .provenance.machine = "x86_64", .target.long_size = 8 };
	SCOPED(text) name = { 0 };

	syscalls->source = source;
	if (!has_table && !source->reader->is_text)
		return;
	if (!has_table)
		syscalls->assumed_machine = other.provenance.machine;
	for (uint32_t i = 0; i < SYSCALLS_SEARCHED; i++, name.len = 0)
		if (syscall_name(has_table ? source : &other, SYSCALLS_NATIVE, i, &name) &&
		    string_table_add(&syscalls->names, text_slice(&name)) == syscalls->numbers.count)
			vec_push(syscalls->numbers, i);
}

bool numbered_syscalls_find(struct numbered_syscalls *syscalls, const struct source *source, struct slice name,
			    uint64_t *number)
{
	if (!syscalls->source)
		list_syscalls(syscalls, source);
	uint32_t place = string_table_find(&syscalls->names, name);

	/* The kernel's own name for some calls, such as newfstat, begins with "new". */
	if (place == IDMAP_ABSENT && slice_eat(&name, "new"))
		place = string_table_find(&syscalls->names, name);
	if (place == IDMAP_ABSENT || source != syscalls->source)
		return false;
	*number = syscalls->numbers.at[place];
	return true;
}

void numbered_syscalls_free(struct numbered_syscalls *syscalls)
{
	string_table_free(&syscalls->names);
	vec_free(syscalls->numbers);
}
