#include <stdio.h>

#include "loader/ctf/values.h"
#include "tests/support/check.h"
#include "tests/support/opened.h"
#include "tests/support/random.h"
#include "tests/support/scratch.h"
#include "tests/support/world.h"

/* One packet with no header, of events whose 8-bit times wrap often. */
#define METADATA                                                                     \
	"/* CTF 1.8 */ trace { byte_order = le; };\n"                                \
	"stream { event.header := struct { integer { size = 8; } timestamp; }; };\n" \
	"event { name = e; fields := struct { integer { size = 32; } _number; string _padding; }; };\n"

enum { EVENTS = 150000, TIME_STEP = 100, GIANT = 70000, GIANT_SIZE = 900000 };

static unsigned bit_at(const char *bytes, uint64_t at, bool is_big_endian)
{
	return (uint8_t)bytes[at / 8] >> (is_big_endian ? 7 - at % 8 : at % 8) & 1;
}

TEST(bit_fields_read_as_their_bits_do_one_by_one)
{
	struct random random = { 1 };
	char bytes[2 * sizeof(uint64_t) + TEXT_SLACK];

	for (unsigned round = 0; round < 2 * 8 * 64; round++) {
		bool is_big_endian = round % 2;
		unsigned start = round / 2 % 8, bits = round / 16 + 1;
		struct ctf_cursor cursor = { .data = bytes, .at = start };
		uint64_t expected = 0;

		for (size_t i = 0; i < sizeof(bytes); i++)
			bytes[i] = (char)random_next(&random);
		for (unsigned i = 0; i < bits; i++)
			expected |= (uint64_t)bit_at(bytes, start + i, is_big_endian)
				    << (is_big_endian ? bits - 1 - i : i);
		assert_int_equal(ctf_take_bits(&cursor, bits, is_big_endian), expected);
		assert_int_equal(cursor.at, start + bits);
	}
}

static size_t padding_of(uint32_t number)
{
	return number == GIANT ? GIANT_SIZE : number % 7;
}

static struct recording *open_large_packet(size_t cut_off)
{
	SCOPED(text) stream = { 0 };
	struct error err = { 0 };

	for (uint32_t number = 0; number < EVENTS; number++) {
		text_binary(&stream, (uint64_t)number * TIME_STEP, 1, false);
		text_binary(&stream, number, 4, HOST_IS_BIG_ENDIAN);
		text_repeat(&stream, 'x', (ptrdiff_t)padding_of(number));
		text_char(&stream, '\0');
	}
	stream.len -= cut_off;
	scratch_write(slice_of(METADATA), "large/metadata");
	scratch_write(text_slice(&stream), "large/stream");
	struct recording *recording = recording_open(&(struct source_request){ .path = scratch_path("large") }, 1,
						     &(struct open_options){ 0 }, &err);

	check(recording, "refused: %s", err.text);
	return recording;
}

/* Returns how many events it has. */
static size_t check_block(struct block *block, size_t *damages)
{
	SCOPED(events) events = { 0 };

	block_decode(block, &events);
	assert_true(events.rows.count <= UINT16_MAX);
	*damages += events.gap_rows.count;
	for (size_t row = 0; row < events.rows.count - events.gap_rows.count; row++) {
		const struct event *event = &events.rows.at[row];
		const struct field *fields = recording_type(block->stream->recording, event->type)->fields;
		struct slice padding = { 0 };
		uint64_t number = 0;

		assert_true(field_integer(&fields[0], events_payload(&events, event), &number) &&
			    field_string(&fields[1], events_payload(&events, event), &padding));
		assert_int_equal(event->time, number * TIME_STEP);
		assert_int_equal(padding.len, padding_of((uint32_t)number));
	}
	return events.rows.count - events.gap_rows.count;
}

TEST(the_segments_of_a_large_packet_decode_in_any_order)
{
	for (uint64_t seed = 0; seed < seed_count(4); seed++) {
		struct recording *recording = open_large_packet(seed % 2);
		struct stream *stream = recording_stream(recording, 0);
		struct random random = { seed };
		size_t events = 0, damages = 0;
		uint32_t order[16] = { 0 };

		assert_null(stream_find_block(stream, COUNT_OF(order)));
		assert_true(stream->block_count > 4);
		for (uint32_t i = 0; i < stream->block_count; i++) {
			uint32_t other = random_below(&random, i + 1);

			order[i] = order[other];
			order[other] = i;
		}
		for (uint32_t i = 0; i < stream->block_count; i++)
			events += check_block(stream_block(stream, order[i]), &damages);
		assert_int_equal(damages, seed % 2);
		assert_int_equal(events, EVENTS - damages);
		recording_close(recording);
	}
}

TEST(events_of_one_bit_still_make_blocks_of_bounded_size)
{
	enum { BYTES = 20000 };
	SCOPED(text) stream = { 0 };

	text_repeat(&stream, 'U', BYTES);
	scratch_write(slice_of("/* CTF 1.8 */ trace { byte_order = be; };\n"
			       "event { name = bit; fields := struct { integer { size = 1; } b; }; };\n"),
		      "bits/metadata");
	scratch_write(text_slice(&stream), "bits/stream");
	SCOPED(opened) opened = OPENED_FROM_PATHS(NULL, scratch_path("bits"));
	struct stream *only = recording_stream(opened.trace->recording, 0);

	assert_int_equal(trace_totals(opened.trace).events, 8 * BYTES);
	for (uint32_t i = 0; i < only->block_count; i++)
		assert_true(block_summary(stream_block(only, i))->row_count <= UINT16_MAX);
}

TEST(a_stream_that_vanishes_while_open_becomes_a_mark)
{
	struct recording *recording = open_large_packet(0);
	struct block *block = stream_find_block(recording_stream(recording, 0), 0);
	SCOPED(events) events = { 0 };

	assert_int_equal(remove(scratch_path("large/stream")), 0);
	block_decode(block, &events);
	assert_int_equal(events.rows.count, 1);
	assert_string_equal(events.gap_rows.at[0].damage, "stream: No such file or directory");
	recording_close(recording);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bit_fields_read_as_their_bits_do_one_by_one),
		cmocka_unit_test(the_segments_of_a_large_packet_decode_in_any_order),
		cmocka_unit_test(events_of_one_bit_still_make_blocks_of_bounded_size),
		cmocka_unit_test(a_stream_that_vanishes_while_open_becomes_a_mark),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
