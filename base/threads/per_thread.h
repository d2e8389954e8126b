/* Scratch space that each thread gets on first use, zeroed, and gives back when it ends. */
#pragma once

#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"

/* Defines `static type *name(void)`. @release frees what the scratch holds. */
#define DEFINE_PER_THREAD(name, type, release)                        \
	static pthread_key_t name##_key;                              \
	static void name##_destroy(void *scratch)                     \
	{                                                             \
		release(scratch);                                     \
		free(scratch);                                        \
	}                                                             \
	__attribute__((constructor)) static void name##_prepare(void) \
	{                                                             \
		pthread_key_create(&name##_key, name##_destroy);      \
	}                                                             \
	static __typeof__(type) *name(void)                           \
	{                                                             \
		void *scratch = pthread_getspecific(name##_key);      \
		if (!scratch) {                                       \
			scratch = NEW(type);                          \
			pthread_setspecific(name##_key, scratch);     \
		}                                                     \
		return scratch;                                       \
	}
