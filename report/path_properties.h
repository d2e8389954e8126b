/* A path's causes, and its tree of sleepers, as rows of a property list that lead to their evidence. */
#pragma once

#include "model/why/path.h"
#include "report/event_links.h"

/* Set all the members. */
struct path_sheet {
	struct schedule *schedule;
	const struct path *path;
	struct event_links *links;
	struct property_list *properties;
};

void path_describe_verdict(const struct path_sheet *sheet);
void path_describe_causes(const struct path_sheet *sheet);

/* This adds nothing if the tree would tell no more than the causes do. */
void path_describe_tree(const struct path_sheet *sheet);
