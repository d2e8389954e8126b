/* From a key or a mouse event to what it does. */
#pragma once

#include "tui/term/terminal.h"

struct browser;

void input_take(struct browser *browser, const struct input *input);
