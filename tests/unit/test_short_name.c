#include "base/text/escape.h"
#include "base/text/short_name.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

#define VECTOR "std::vector<shop::Item, std::allocator<shop::Item> >::_M_realloc_insert<shop::Item const&>"
#define DROP "<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop"

TEST(a_name_gives_up_its_least_telling_parts_first)
{
	static const struct {
		const char *name;
		size_t width;
		const char *shown;
	} cases[] = {
		{ VECTOR, 90, VECTOR },
		{ VECTOR, 89, "std::vector<shop::Item, std::allocator<…> >::_M_realloc_insert<shop::Item const&>" },
		{ VECTOR, 60, "std::vector<…>::_M_realloc_insert<…>" },
		{ VECTOR, 35, "…::vector<…>::_M_realloc_insert<…>" },
		{ VECTOR, 23, "…::_M_realloc_insert<…>" },
		{ VECTOR, 20, "_M_realloc_insert<…>" },
		{ VECTOR, 8, "_M_real…" },
		{ VECTOR, 0, "" },
		{ DROP, 52, "<alloc::vec::Vec<…> as core::ops::drop::Drop>::drop" },
		{ DROP, 30, "<Vec<…> as Drop>::drop" },
		{ DROP, 10, "…::drop" },
		{ "std::operator<< <std::char_traits<char> >", 20, "std::operator<< <…>" },
		{ "ns::Pointer<a::Long>::operator->", 26, "ns::Pointer<…>::operator->" },
		{ "ns::Less<bool (*)(int) -> long>::operator>", 22, "ns::Less<…>::operator>" },
		{ "std::rt::lang_start::{{closure}}", 26, "…::lang_start::{{closure}}" },
		{ "shop::run(std::string)::{lambda(int)#1}::operator()", 12, "run(string)…" },
		{ "core::ptr::drop_in_place::<alloc::string::String>", 21, "…::drop_in_place::<…>" },
		{ "(anonymous namespace)::parse", 12, "…::parse" },
		{ "JS:*fib /home/me/src/a.js:1:13", 20, "JS:*fib …/a.js:1:13" },
		{ "JS:*fib /home/me/src/a.js:1:13", 8, "JS:*fib…" },
		{ "größe_ändern", 5, "größ…" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		SCOPED(text) shown = { 0 };

		short_name(slice_of(cases[i].name), cases[i].width, "…", &shown);
		assert_string_equal(text_terminated(&shown), cases[i].shown);
	}
}

TEST(any_name_fits_its_width_and_ascii_stays_ascii)
{
	static const char *const parts[] = { "<", ">", "::", "(", ")", "{", " ", "/", "->", "operator", "a", "name" };
	struct random random = { 0 };

	for (int round = 0; round < 3000; round++) {
		SCOPED(text) name = { 0 };
		SCOPED(text) shown = { 0 };
		size_t width = random_below(&random, 30);

		for (uint64_t count = random_below(&random, 20); count; count--)
			text_string(&name, parts[random_below(&random, COUNT_OF(parts))]);
		short_name(text_slice(&name), width, "~", &shown);
		assert_true(shown.len <= width);
		assert_true(name.len > width || slice_equal(text_slice(&shown), text_slice(&name)));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_gives_up_its_least_telling_parts_first),
		cmocka_unit_test(any_name_fits_its_width_and_ascii_stays_ascii),
	};

	return cmocka_run_group_tests_name("short_name", tests, NULL, NULL);
}
