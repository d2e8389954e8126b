#include "tui/errand.h"

#include "base/thread.h"

static bool report(void *context, double progress)
{
	struct errand *errand = context;

	errand->percent = (int)(100 * progress);
	return !errand->is_stopping;
}

static void *run(void *context)
{
	struct errand *errand = context;
	void *result = errand->run(errand->context, &(struct progress){ report, errand, errand->is_background });

	errand->has_ended = true;
	return result;
}

void errand_start(struct errand *errand)
{
	errand->is_stopping = errand->has_ended = false;
	errand->percent = 0;
	errand->result = NULL;
	if (!(errand->is_under_way = thread_start(&errand->thread, run, errand, true)))
		memory_exhausted();
}

void errand_stop(struct errand *errand)
{
	errand->is_stopping = true;
	if (errand->is_under_way)
		pthread_join(errand->thread, &errand->result);
	errand->is_under_way = false;
}

bool errand_poll(struct errand *errand)
{
	if (errand->has_ended)
		errand_stop(errand);
	return !errand->is_under_way;
}
