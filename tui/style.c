#include "tui/style.h"

#include <langinfo.h>
#include <string.h>

static bool is_ascii = true;

void style_choose_characters(bool wants_ascii)
{
	is_ascii = wants_ascii || strcmp(nl_langinfo(CODESET), "UTF-8") != 0;
}

bool style_is_ascii(void)
{
	return is_ascii;
}

const char *glyph(enum glyph which)
{
	static const char *const glyphs[][2] = {
		{ "…", ">" }, { "─", "-" },  { "│", "|" }, { "┃", "|" }, { "·", "'" }, { "░", "w" },
		{ "▐", "[" }, { "└", "\\" }, { "≥", ">" }, { "!", "!" }, { "▁", "_" }, { "▂", "." },
		{ "▃", ":" }, { "▄", "-" },  { "▅", "=" }, { "▆", "+" }, { "▇", "*" }, { "█", "#" },
	};

	return glyphs[which][is_ascii];
}
