/* These allocators cannot fail: running out of memory calls the program's handler, which does not return. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MAX(low, MIN(value, high))
/* Gives -1, 0 or 1, as a comparison for sorting must. Like the three above, it evaluates its arguments twice. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Declares a local `struct type` that type_free() releases when it leaves scope. Initialise it where it is declared. */
#define SCOPED(type) __attribute__((cleanup(type##_free))) struct type

void memory_on_exhaustion(void (*handler)(void));
_Noreturn void memory_exhausted(void);

void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
/*
 * This is memory_zeroed() for an array that is read all over before it is written. A fresh page would then take two
 * faults, of which the second interrupts every other thread.
 */
void *memory_filled(size_t count, size_t size);
void *memory_resize(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_copy(const void *data, size_t count, size_t size) __attribute__((returns_nonnull));
char *memory_string(const char *string) __attribute__((returns_nonnull));
char *memory_printf(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* Returns freed memory to the system. It takes some milliseconds. */
void memory_give_back(void);

/*
 * Asks for the cache line. The compiler would take a function that does only that for one without effect, and drop it.
 */
static inline void memory_prefetch(const void *address)
{
	__builtin_prefetch(address);
	__asm__ volatile("");
}

/* Asks for the cache line to write to it. On x86 the compiler's own prefetch does not take it from other cores. */
static inline void memory_prefetch_to_write(const void *address)
{
#ifdef __x86_64__
	__asm__("prefetchw (%0)" : : "r"(address));
#else
	__builtin_prefetch(address, 1);
#endif
}

#define NEW(type) ((type *)memory_zeroed(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)memory_zeroed(count, sizeof(type)))
