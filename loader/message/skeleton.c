#include "loader/message/skeleton.h"

#include "base/text/tokens.h"

enum {
	LANES = 16,
	MOST_BYTES = 2 << 20,
	MOST_NAMESAKES = 4, /* skeletons with one hash */
	SURELY_SIGNED_DIGITS = 18,
	ADDRESS_DIGITS = 16,
};

typedef uint8_t lanes __attribute__((vector_size(LANES), aligned(1)));
typedef uint64_t halves __attribute__((vector_size(LANES), aligned(1)));

/* A byte fits if it is at most @span above @lowest, or is a hex letter where @takes_letter is all ones. */
struct stretch {
	lanes lowest, span, takes_letter;
};

struct skeleton {
	size_t len;
	struct stretch *stretches;
};

static inline lanes lanes_at(const char *at)
{
	lanes bytes;

	memcpy(&bytes, at, sizeof(bytes));
	return bytes;
}

static inline lanes hex_letters(lanes bytes)
{
	return (lanes)((lanes)(bytes - 'a') <= 'f' - 'a');
}

/* Whatever could be a digit is left out, so all texts that fit a skeleton have its hash. */
static inline uint64_t hash_without_digits(uint64_t seed, struct slice text)
{
	static const lanes places = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
	uint64_t hash = text.len;

	for (size_t at = 0; at < text.len; at += LANES) {
		lanes bytes = lanes_at(text.at + at);
		lanes digits = (lanes)((lanes)(bytes - '0') <= 9) | hex_letters(bytes);
		halves kept = (halves)(bytes & ~digits & (lanes)(places < (uint8_t)MIN(text.len - at, LANES)));

		hash = (hash << 7 | hash >> 57) + (kept[0] * 0x9e3779b97f4a7c15 ^ kept[1] * 0xbf58476d1ce4e5b9 >> 3);
	}
	return hash_mixed(hash_mixed(0, hash), seed);
}

static inline bool fits(const struct skeleton *skeleton, struct slice text)
{
	const struct stretch *stretch = skeleton->stretches;
	lanes misfits = { 0 };

	if (skeleton->len != text.len)
		return false;
	for (size_t at = 0; at < text.len; at += LANES, stretch++) {
		lanes bytes = lanes_at(text.at + at);

		misfits |= (lanes)((lanes)(bytes - stretch->lowest) > stretch->span) &
			   ~(hex_letters(bytes) & stretch->takes_letter);
	}
	return !(((halves)misfits)[0] | ((halves)misfits)[1]);
}

static void allow(struct skeleton *skeleton, size_t at, int lowest, int highest, bool takes_letter)
{
	struct stretch *stretch = &skeleton->stretches[at / LANES];

	stretch->lowest[at % LANES] = (uint8_t)lowest;
	stretch->span[at % LANES] = (uint8_t)(highest - lowest);
	stretch->takes_letter[at % LANES] = takes_letter ? UINT8_MAX : 0;
}

/* Opens the digits from @from up to @end. */
static void allow_digits(struct skeleton *skeleton, size_t from, size_t end, bool is_hex)
{
	for (size_t at = from; at < end; at++)
		allow(skeleton, at, '0', '9', is_hex);
}

/* An address may have no 0x. It is text whatever its other digits are, if it begins as the kernel's do. */
static size_t start_of_bare_address(struct slice word)
{
	struct slice digits = word;

	if (take_run(&digits, hex_bytes).len != ADDRESS_DIGITS || digits.len)
		return 0;
	if (slice_eat(&word, "ffff"))
		return strlen("ffff");
	return slice_eat(&word, "00000000") ? strlen("00000000") : 0;
}

/* @word is at the offset @at. What decides the number's spelling stays: a leading zero, or the top bit. */
static void open_number(struct skeleton *skeleton, struct slice word, size_t at)
{
	struct slice rest = word;
	size_t address_start = start_of_bare_address(word);

	if (address_start) {
		allow_digits(skeleton, at + address_start, at + word.len, true);
	} else if (slice_eat(&rest, "0x")) {
		size_t count = take_run(&rest, hex_bytes).len;

		allow_digits(skeleton, at + 2 + (count >= ADDRESS_DIGITS), at + 2 + count, true);
	} else {
		size_t count = take_run(&rest, digit_bytes).len;

		if (!count || count > SURELY_SIGNED_DIGITS || memchr(rest.at, '_', rest.len) || peek(rest) == 'x')
			return;
		allow_digits(skeleton, at + (count > 1), at + count, false);
		if (count > 1 && word.at[0] != '0')
			allow(skeleton, at, '1', '9', false);
	}
}

static struct skeleton skeleton_of(struct skeletons *skeletons, struct slice text)
{
	size_t count = text.len / LANES + 1;
	struct skeleton skeleton = { .len = text.len,
				     .stretches = arena_alloc(&skeletons->arena, count * sizeof(struct stretch)) };

	skeletons->bytes += count * sizeof(struct stretch);
	for (size_t at = 0; at < count * LANES; at++) {
		if (at < text.len)
			allow(&skeleton, at, (uint8_t)text.at[at], (uint8_t)text.at[at], false);
		else
			allow(&skeleton, at, 0, UINT8_MAX, false);
	}
	for (struct slice rest = text; rest.len; take(&rest, rest.len > 0)) {
		/* The digits of "f.part.0" belong to a name. */
		struct slice word = is_digit(peek(rest)) ? take_run(&rest, word_bytes) : take_run(&rest, symbol_bytes);

		/* What "0xffffffff (-1)" means depends on its digits. */
		if (!slice_eat(&(struct slice){ word.at, word.len }, "0x") ||
		    !slice_eat(&(struct slice){ rest.at, rest.len }, " ("))
			open_number(&skeleton, word, (size_t)(word.at - text.at));
	}
	return skeleton;
}

uint32_t skeletons_add(struct skeletons *skeletons, uint64_t seed, struct slice text)
{
	uint64_t hash = hash_without_digits(seed, text);

	for (uint64_t key = hash; key - hash < MOST_NAMESAKES; key++) {
		uint32_t number = idmap_find(&skeletons->keys, key);

		if (UNLIKELY(number == IDMAP_ABSENT)) {
			if (skeletons->bytes > MOST_BYTES)
				break;
			vec_push(skeletons->all, skeleton_of(skeletons, text));
			return idmap_add_new(&skeletons->keys, key);
		}
		if (LIKELY(fits(&skeletons->all.at[number], text)))
			return number;
	}
	return IDMAP_ABSENT;
}

void skeletons_free(struct skeletons *skeletons)
{
	idmap_free(&skeletons->keys);
	vec_free(skeletons->all);
	arena_free(&skeletons->arena);
}
