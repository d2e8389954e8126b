#include "tui/keeping.h"

#include "tui/browser_parts.h"
#include "tui/views/host.h"

bool keeping_perform(struct browser *browser, enum action action)
{
	if (action != ACT_COPY && action != ACT_COPY_ROW)
		return false;
	host_copy(browser->screen.tabs[TAB_EVENTS], action == ACT_COPY);
	return true;
}

bool keeping_can_resume(const struct browser *browser)
{
	(void)browser;
	return false;
}
