#include "tui/views/host.h"

struct view *marks_view_new(struct browser *browser)
{
	return filters_view_new(browser);
}
