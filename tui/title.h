/* The title row: the file, where you are, and as many other views by name as fit. The menu has the rest. */
#pragma once

#include "tui/screen.h"

void title_draw(const struct screen *screen, const struct recording *recording);
