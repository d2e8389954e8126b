/* Starts worker threads that stay out of the way of the thread that answers keys. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* The thread takes no signals but faults. One that @is_polite never preempts another. Returns false on failure. */
bool thread_start(pthread_t *thread, void *(*run)(void *context), void *context, bool is_polite);
