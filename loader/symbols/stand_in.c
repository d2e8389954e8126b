#include "loader/symbols/stand_in.h"

#include <inttypes.h>

#include "base/text/escape.h"

struct symbols *stand_in_symbols(const struct slice *names, size_t count)
{
	struct text kallsyms = { 0 };

	for (size_t i = 0; i <= count; i++) {
		text_printf(&kallsyms, "%" PRIx64 " t ", stand_in_address(i, 0));
		escape_for_display(&kallsyms, i < count ? names[i] : slice_of("_etext"));
		text_char(&kallsyms, '\n');
	}
	return symbols_parse(kallsyms);
}
