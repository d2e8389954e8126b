/* The rows round the views: the title above, and below either the status and the hints, or the prompt. */
#pragma once

struct browser;

void status_draw(struct browser *browser);
