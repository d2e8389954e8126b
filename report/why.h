/* An explanation: as a property list for the Why view, and as text, JSON or CSV for the subcommand. */
#pragma once

#include "model/why/explanation.h"
#include "report/event_links.h"
#include "report/rows.h"

/* Its path must have been found. LINK_EVENT rows have a number in @links. */
void explanation_describe(const struct explanation *explanation, struct event_links *links,
			  struct property_list *properties);

/* A path in JSON may be longer than memory should be, so @drain is called now and then to write out and empty @text. */
struct explanation_output {
	enum row_format format;
	struct text text;
	void (*drain)(struct explanation_output *output);
};

void explanation_write_heading(struct explanation_output *output, const struct recording *recording,
			       bool is_about_wait);

/* This finds the path as it goes. CSV has only the parts of a wait, or the causes of a range. */
void explanation_write(struct explanation_output *output, struct explanation *explanation);
