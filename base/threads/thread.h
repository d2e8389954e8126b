/* Threads that leave signals, and when asked the processor too, to the one that answers keys. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

bool thread_start(pthread_t *thread, void *(*run)(void *context), void *context, bool is_polite);
