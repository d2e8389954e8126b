/* cmocka, with the headers that it needs before it, and a few checks of our own. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/text/text.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Fail with a message that says which case it was. */
#define check(condition, ...)                  \
	do {                                   \
		if (!(condition))              \
			fail_msg(__VA_ARGS__); \
	} while (0)

#define check_contains(string, part) check(strstr(string, part), "\"%s\" lacks \"%s\"", string, part)
