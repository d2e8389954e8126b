#include "model/brief/brief.h"

#include "model/brief/syscalls.h"

size_t brief_text(struct formatter *formatter, const struct row *row, struct text *out)
{
	size_t first_part = 0;

	if (!brief_syscall(formatter, row, out, &first_part))
		formatter_text(formatter, row, out);
	return first_part;
}
