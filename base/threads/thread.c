#include "base/threads/thread.h"

#include <sched.h>
#include <signal.h>

bool thread_start(pthread_t *thread, void *(*run)(void *context), void *context, bool is_polite)
{
	sigset_t all, saved;

	/*
	 * The new thread inherits this mask. Only faults stay unblocked, as they must reach their handler on any
	 * thread.
	 */
	sigfillset(&all);
	sigdelset(&all, SIGSEGV);
	sigdelset(&all, SIGBUS);
	sigdelset(&all, SIGFPE);
	sigdelset(&all, SIGILL);
	pthread_sigmask(SIG_SETMASK, &all, &saved);
	bool is_started = pthread_create(thread, NULL, run, context) == 0;

	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	/* A batch thread keeps its share of the CPU, but never preempts the thread that has a key to answer. */
	if (is_started && is_polite)
		pthread_setschedparam(*thread, SCHED_BATCH, &(struct sched_param){ 0 });
	return is_started;
}
