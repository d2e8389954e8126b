#include "export/perf/container.h"

#include "loader/perf/layout.h"

enum { SECTION_ENTRY_SIZE = 16, STRING_ALIGNMENT = 64, ATTR_SIZE_AT = 4 };

struct section {
	uint64_t offset, size;
};

static void put_section(const struct container *container, struct section section, struct text *out)
{
	text_binary(out, section.offset, 8, container->swap);
	text_binary(out, section.size, 8, container->swap);
}

/* perf refuses a file whose attrs are longer than it knows, so newer members are dropped while they are zero. */
static size_t used_size(struct slice attr)
{
	enum { LONG_KNOWN_SIZE = 128, MEMBER_SIZE = 8 };

	while (attr.len >= LONG_KNOWN_SIZE + MEMBER_SIZE && !load_u64(attr.at + attr.len - MEMBER_SIZE, false))
		attr.len -= MEMBER_SIZE;
	return attr.len;
}

/* A file has one size for all its attrs, which a pipe need not have. Members that are added are zero. */
static void put_attr(const struct container *container, struct slice bytes, struct text *out)
{
	SCOPED(text) size = { 0 };
	size_t start = out->len;

	bytes.len = MIN(bytes.len, container->attr_size);
	text_add(out, bytes);
	text_repeat(out, 0, (ptrdiff_t)(container->attr_size - bytes.len));
	text_binary(&size, container->attr_size, 4, container->swap);
	memcpy(out->at + start + ATTR_SIZE_AT, size.at, size.len);
}

bool container_begin(struct container *container)
{
	struct perf_facts facts = perf_facts(container->perf);
	SCOPED(text) head = { 0 };
	uint64_t ids_at = PERF_HEADER_SIZE;

	container->swap = facts.swap;
	container->attr_count = facts.attr_count;
	container->attr_size = PERF_FIRST_ATTR_SIZE;
	text_repeat(&head, 0, PERF_HEADER_SIZE);
	for (size_t i = 0; i < facts.attr_count; i++) {
		struct stored_attr attr = perf_stored_attr(container->perf, i);

		container->attr_size = MAX(container->attr_size, used_size(attr.bytes));
		text_add(&head, attr.ids);
	}
	container->attrs_at = head.len;
	for (size_t i = 0; i < facts.attr_count; i++) {
		struct stored_attr attr = perf_stored_attr(container->perf, i);

		put_attr(container, attr.bytes, &head);
		put_section(container, (struct section){ .offset = ids_at, .size = attr.ids.len }, &head);
		ids_at += attr.ids.len;
	}
	container->data_at = head.len;
	return export_write(container->export, text_slice(&head));
}

static void put_string(const struct container *container, const char *string, struct text *out)
{
	size_t len = strlen(string), padded = (len / STRING_ALIGNMENT + 1) * STRING_ALIGNMENT;

	text_binary(out, padded, 4, container->swap);
	text_string(out, string);
	text_repeat(out, 0, (ptrdiff_t)(padded - len));
}

/* The section is made anew, as pipes, old files and simpleperf name their events in other ways. */
static void put_event_names(const struct container *container, struct text *out)
{
	text_binary(out, container->attr_count, 4, container->swap);
	text_binary(out, container->attr_size, 4, container->swap);
	for (size_t i = 0; i < container->attr_count; i++) {
		struct stored_attr attr = perf_stored_attr(container->perf, i);

		put_attr(container, attr.bytes, out);
		text_binary(out, attr.ids.len / sizeof(uint64_t), 4, container->swap);
		put_string(container, attr.name, out);
		text_add(out, attr.ids);
	}
}

/* Appends nothing if the output is not to have the feature. */
static bool put_feature(const struct container *container, const struct written_data *data, unsigned feature,
			struct text *out)
{
	switch (feature) {
	/* These describe a layout or records that the output does not have. */
	case FEATURE_AUXTRACE:
	case FEATURE_STAT:
	case FEATURE_DIR_FORMAT:
	case FEATURE_COMPRESSED:
		return true;
	case FEATURE_BUILD_ID:
		perf_write_build_ids(container->perf, &data->paths, out);
		return true;
	case FEATURE_EVENT_DESC:
		put_event_names(container, out);
		return true;
	case FEATURE_SAMPLE_TIME:
		text_binary(out, (uint64_t)data->first_sample, 8, container->swap);
		text_binary(out, (uint64_t)data->last_sample, 8, container->swap);
		return true;
	default:
		break;
	}
	if (!perf_load_feature(container->perf, feature, out, &container->export->fault))
		return false;
	/* In a big-endian file, readers go by the host name's bit to tell how the bitmap is laid out. */
	if (feature == FEATURE_HOSTNAME && !out->len && container->swap != HOST_IS_BIG_ENDIAN)
		put_string(container, "", out);
	return true;
}

static bool write_header(const struct container *container, uint64_t data_size, const struct section *features)
{
	uint64_t entry_size = container->attr_size + SECTION_ENTRY_SIZE;
	SCOPED(text) header = { 0 };

	text_string(&header, container->swap != HOST_IS_BIG_ENDIAN ? PERF_MAGIC_BIG_ENDIAN : PERF_MAGIC);
	text_binary(&header, PERF_HEADER_SIZE, 8, container->swap);
	text_binary(&header, entry_size, 8, container->swap);
	put_section(container, (struct section){ container->attrs_at, entry_size * container->attr_count }, &header);
	put_section(container, (struct section){ container->data_at, data_size }, &header);
	put_section(container, (struct section){ 0 }, &header);
	for (unsigned first = 0; first < FEATURE_COUNT; first += 64) {
		uint64_t bits = 0;

		for (unsigned bit = 0; bit < 64; bit++)
			bits |= (uint64_t)(features[first + bit].size > 0) << bit;
		text_binary(&header, bits, 8, container->swap);
	}
	return staged_file_patch(&container->export->output, 0, text_slice(&header), &container->export->fault);
}

/* The table comes before the sections that it lists, so it is filled in afterwards. */
static bool write_table(const struct container *container, uint64_t table_at, const struct section *features)
{
	SCOPED(text) table = { 0 };

	for (unsigned feature = 0; feature < FEATURE_COUNT; feature++)
		if (features[feature].size)
			put_section(container, features[feature], &table);
	return staged_file_patch(&container->export->output, table_at, text_slice(&table), &container->export->fault);
}

/* Returns the most features that the output can have: the input's, and those that put_feature() may add. */
static size_t most_features(const struct container *container)
{
	enum { MOST_ADDED = 5 };

	return perf_facts(container->perf).feature_count + MOST_ADDED;
}

/*
 * trnav's section is stored first. A file that has lost it by being cut short has then lost the host's name and the
 * build ids too, so no symbols are trusted that the section would have put in doubt.
 */
bool container_end(struct container *container, const struct written_data *data, struct slice own)
{
	struct export *export = container->export;
	uint64_t table_at = container->data_at + data->size;
	SCOPED(text) bytes = { 0 };

	text_repeat(&bytes, 0, (ptrdiff_t)(most_features(container) * SECTION_ENTRY_SIZE));
	struct section features[FEATURE_COUNT] = {
		[FEATURE_TRNAV_CUT] = { .offset = table_at + bytes.len, .size = own.len },
	};
	uint64_t offset = table_at + bytes.len + own.len;

	if (!export_write(export, text_slice(&bytes)) || !export_write(export, own))
		return false;
	for (unsigned feature = 0; feature < FEATURE_COUNT; feature++) {
		if (feature == FEATURE_TRNAV_CUT)
			continue;
		bytes.len = 0;
		if (!put_feature(container, data, feature, &bytes) || !export_write(export, text_slice(&bytes)))
			return false;
		features[feature] = (struct section){ .offset = offset, .size = bytes.len };
		offset += bytes.len;
	}
	return write_table(container, table_at, features) && write_header(container, data->size, features);
}
