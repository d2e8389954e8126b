/*
 * This module undoes what a terminal, a mail program or a web page does to the characters of a text: colour codes,
 * no-break spaces, HTML's entities and quoted-printable. Every line stays at its offset, as one that shrinks is filled
 * up at its end.
 */
#pragma once

#include "base/text/text.h"

/* Returns false if there was nothing to undo. */
bool escapes_undo(struct text *bytes, char line_end);
