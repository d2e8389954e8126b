/* Puts the split of a timerlat or osnoise sample into words. */
#pragma once

#include "model/why/noise.h"
#include "report/event_links.h"

/* Adds a heading, a row for each part, and a note on what the split lacks. */
void noise_describe(const struct noise_sample *sample, struct event_links *links, struct property_list *properties);

/* Appends a clause such as "noise-412 held CPU 1 for 149.786 ms". It is not escaped. */
void noise_say_main_part(const struct noise_sample *sample, struct text *out);
