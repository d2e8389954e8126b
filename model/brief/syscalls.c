#include "model/brief/syscalls.h"

bool brief_syscall(struct formatter *formatter, const struct row *row, struct text *out, size_t *first_part)
{
	(void)formatter, (void)row, (void)out, (void)first_part;
	return false;
}
