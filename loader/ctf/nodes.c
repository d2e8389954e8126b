#include "loader/ctf/nodes.h"

enum { STEPS_PER_NODE = 32 };

#define MOST_LEAST_BITS (UINT64_C(1) << 31)

/* In TSDL, a field's name gives its role. CTF 2 declares roles, but has none for the last two. */
static const struct {
	enum ctf_scope scope;
	const char *name;
	enum ctf_role role;
} named_roles[] = {
	{ SCOPE_PACKET_HEADER, "magic", CTF_MAGIC },
	{ SCOPE_PACKET_HEADER, "uuid", CTF_UUID },
	{ SCOPE_PACKET_HEADER, "stream_id", CTF_STREAM_CLASS },
	{ SCOPE_PACKET_HEADER, "stream_instance_id", CTF_STREAM_INSTANCE },
	{ SCOPE_PACKET_CONTEXT, "timestamp_begin", CTF_TIME },
	{ SCOPE_PACKET_CONTEXT, "timestamp_end", CTF_END_TIME },
	{ SCOPE_PACKET_CONTEXT, "content_size", CTF_CONTENT_SIZE },
	{ SCOPE_PACKET_CONTEXT, "packet_size", CTF_PACKET_SIZE },
	{ SCOPE_PACKET_CONTEXT, "events_discarded", CTF_DISCARDED },
	{ SCOPE_PACKET_CONTEXT, "packet_seq_num", CTF_SEQUENCE_NUMBER },
	{ SCOPE_EVENT_HEADER, "id", CTF_EVENT_CLASS },
	{ SCOPE_EVENT_HEADER, "timestamp", CTF_TIME },
	{ SCOPE_PACKET_CONTEXT, "cpu_id", CTF_CPU },
	{ SCOPE_PACKET_CONTEXT, CTF_BUFFER_FIELD, CTF_BUFFER_NAME },
};

bool ctf_binder_spend(struct ctf_binder *binder, uint64_t steps, struct error *err)
{
	*binder->work += steps;
	return *binder->work <= (uint64_t)CTF_MOST_NODES * STEPS_PER_NODE ||
	       error_set(err, NO_OFFSET, "the metadata expands to more than the limit of %d fields", CTF_MOST_NODES);
}

struct ctf_node *ctf_node_member(const struct ctf_node *node, const char *name)
{
	for (uint32_t i = node && node->class->kind == CTF_STRUCT ? node->child_count : 0; i-- > 0;)
		if (strcmp(node->children[i].name, name) == 0)
			return &node->children[i];
	return NULL;
}

static uint32_t roles_of(const struct ctf_metadata *metadata, const struct ctf_node *node)
{
	uint32_t roles = node->class->roles;

	if (node->scope > SCOPE_EVENT_HEADER)
		return 0;
	for (size_t i = 0; i < COUNT_OF(named_roles); i++)
		if (named_roles[i].scope == node->scope && strcmp(named_roles[i].name, node->name) == 0 &&
		    (!metadata->is_json || named_roles[i].role == CTF_CPU))
			roles |= 1U << named_roles[i].role;
	if (node->scope == SCOPE_EVENT_HEADER && node->class->clock)
		roles |= 1U << CTF_TIME;
	/* Every packet is decoded by itself, so an event's header may set only the time and the event class. */
	return node->scope == SCOPE_EVENT_HEADER ? roles & (1U << CTF_TIME | 1U << CTF_EVENT_CLASS) : roles;
}

struct search {
	struct ctf_binder *binder;
	const struct ctf_node *dependent;
	struct ctf_node *found;
	struct error *err;
};

/* A path through a variant leads to a field in each option, and they all share one register. */
static void take_target(struct search *search, struct ctf_node *target)
{
	struct ctf_binder *binder = search->binder;
	bool is_own = target->scope >= SCOPE_OWN_CONTEXT;
	unsigned *used = is_own ? &binder->own_registers : &binder->shared_registers;
	unsigned first = is_own ? CTF_FIRST_OWN_REGISTER : 1,
		 end = is_own ? CTF_REGISTER_COUNT : CTF_FIRST_OWN_REGISTER;

	if (search->found && target->keeps_in && target->keeps_in != search->found->keeps_in)
		error_set(search->err, NO_OFFSET, "its location overlaps another in only some options");
	else if (search->found)
		target->keeps_in = search->found->keeps_in;
	else if (!target->keeps_in && first + *used == end)
		error_set(search->err, NO_OFFSET, "more fields than the limit of %u are lengths or selectors", *used);
	else if (!target->keeps_in)
		target->keeps_in = (uint8_t)(first + (*used)++);
	search->found = target;
}

static bool is_within(const struct ctf_node *node, const struct ctf_node *ancestor)
{
	while (node && node != ancestor)
		node = node->parent;
	return node;
}

static void follow(struct search *search, struct ctf_node *node, const char *const *path, size_t length)
{
	if (!node || !ctf_binder_spend(search->binder, node->child_count + 1, search->err))
		return;
	if (!length && ctf_is_integer(node->class)) {
		take_target(search, node);
	} else if (node->class->kind == CTF_STRUCT) {
		if (length && path[0])
			follow(search, ctf_node_member(node, path[0]), path + 1, length - 1);
	} else if (is_within(search->dependent, node)) {
		/* The dependent field is inside this one, so only the option or element that holds it counts. */
		if (node != search->dependent)
			follow(search, &node->children[node->child_count - 1], path, length);
	} else {
		for (uint32_t i = 0; i < node->child_count && node->class->kind != CTF_ARRAY; i++)
			follow(search, &node->children[i], path, length);
	}
}

static struct ctf_node *enclosing_struct(const struct ctf_node *node)
{
	struct ctf_node *outer = node ? node->parent : NULL;

	while (outer && outer->class->kind != CTF_STRUCT)
		outer = outer->parent;
	return outer;
}

static void find_relative(struct search *search, struct ctf_location location)
{
	struct ctf_node *from = enclosing_struct(search->dependent);

	if (search->binder->metadata->is_json) {
		for (; location.length && !location.path[0]; location.path++, location.length--)
			from = enclosing_struct(from);
		follow(search, from, location.path, location.length);
		return;
	}
	/* TSDL looks in the enclosing structures, and then in the earlier scopes. */
	for (; from && !search->found; from = enclosing_struct(from))
		follow(search, from, location.path, location.length);
	for (unsigned scope = search->dependent->scope; scope-- > 0 && !search->found;)
		follow(search, search->binder->scopes[scope], location.path, location.length);
}

static const struct ctf_node *find_dependency(struct ctf_binder *binder, struct ctf_node *node, struct error *err)
{
	struct ctf_location location = node->class->location;
	struct search search = { .binder = binder, .dependent = node, .found = NULL, .err = err };

	if (location.scope == SCOPE_RELATIVE)
		find_relative(&search, location);
	else if (location.scope <= node->scope)
		follow(&search, binder->scopes[location.scope], location.path, location.length);
	if (!search.found || !location.length)
		error_set(err, NO_OFFSET, "no integer before \"%.60s\" gives its length or its choice", node->name);
	if (err->is_set)
		return NULL;
	node->depends_on = search.found->keeps_in;
	node->has_signed_selector = search.found->class->is_signed;
	return search.found;
}

static struct value_names values_called(struct ctf_binder *binder, struct value_names all, const char *name)
{
	struct value_names found = { 0 };

	for (size_t i = 0; i < all.count; i++)
		found.count += strcmp(all.at[i].name, name) == 0;
	struct value_name *kept = arena_alloc(&binder->metadata->arena, found.count * sizeof(*kept));

	found.at = kept;
	for (size_t i = 0; i < all.count; i++)
		if (strcmp(all.at[i].name, name) == 0)
			*kept++ = all.at[i];
	return found;
}

static bool find_selectors(struct ctf_binder *binder, const struct ctf_node *selector, const struct ctf_member *member,
			   struct ctf_node *option, struct error *err)
{
	struct value_names names = selector->class->names;

	option->selectors = member->selectors;
	if (!member->label)
		return true;
	if (!ctf_binder_spend(binder, names.count, err))
		return false;
	option->selectors = values_called(binder, names, member->label);
	if (!option->selectors.count)
		option->selectors = values_called(binder, names, member->name);
	return ctf_binder_spend(binder, option->selectors.count * STEPS_PER_NODE, err);
}

static uint64_t least_bits_of(const struct ctf_node *node)
{
	const struct ctf_class *class = node->class;
	uint64_t length = MIN(class->length, MOST_LEAST_BITS), bits = 0;

	switch (class->kind) {
	case CTF_VARINT:
		return 8;
	case CTF_TEXT:
		return length * 8;
	case CTF_ARRAY:
		return length * node->children[0].least_bits;
	case CTF_STRUCT:
		for (uint32_t i = 0; i < node->child_count; i++)
			bits += node->children[i].least_bits;
		return bits;
	case CTF_VARIANT:
		for (uint32_t i = 0; i < node->child_count; i++)
			bits = i ? MIN(bits, node->children[i].least_bits) : node->children[i].least_bits;
		return bits;
	default:
		return class->bits;
	}
}

/* Binds @node, and makes and binds its descendants. */
static bool bind_node(struct ctf_binder *binder, struct ctf_node *node, struct error *err)
{
	const struct ctf_class *class = node->class;
	size_t count = class->element ? 1 : class->member_count;
	bool is_choice = class->kind == CTF_VARIANT || class->kind == CTF_OPTIONAL;
	const struct ctf_node *selector = NULL;

	node->roles = roles_of(binder->metadata, node);
	node->is_big_endian = (class->order ? class->order : binder->metadata->order) == ORDER_BIG;
	if ((binder->scope_nodes += count) > CTF_MOST_NODES_IN_SCOPE)
		return error_set(err, NO_OFFSET, "it has more fields than the limit of %d", CTF_MOST_NODES_IN_SCOPE);
	if (!ctf_binder_spend(binder, (count + !node->parent) * STEPS_PER_NODE, err) ||
	    ((is_choice || class->location.length) && !(selector = find_dependency(binder, node, err))))
		return false;
	node->children = count ? arena_alloc(&binder->metadata->arena, count * sizeof(*node)) : NULL;
	while (node->child_count < count) {
		struct ctf_member member = class->element
						   ? (struct ctf_member){ .name = node->name, .class = class->element }
						   : class->members[node->child_count];
		struct ctf_node *child = &node->children[node->child_count++];

		*child = (struct ctf_node){
			.class = member.class, .name = member.name, .parent = node, .scope = node->scope
		};
		if ((is_choice && !find_selectors(binder, selector, &member, child, err)) ||
		    !bind_node(binder, child, err))
			return false;
	}
	uint64_t least_bits = least_bits_of(node);

	node->least_bits = MIN(least_bits, MOST_LEAST_BITS);
	return true;
}

bool ctf_bind(struct ctf_binder *binder, enum ctf_scope scope, const struct ctf_class *class, struct error *err)
{
	binder->scopes[scope] = NULL;
	binder->scope_nodes = 0;
	if (scope == SCOPE_OWN_CONTEXT)
		binder->own_registers = 0;
	if (!class)
		return true;
	binder->scopes[scope] = ARENA_NEW(&binder->metadata->arena, struct ctf_node);
	*binder->scopes[scope] = (struct ctf_node){ .class = class, .name = "", .scope = (uint8_t)scope };
	return bind_node(binder, binder->scopes[scope], err);
}

const char *ctf_node_clock(const struct ctf_node *node)
{
	const char *clock = node ? node->class->clock : NULL;

	for (uint32_t i = 0; node && i < node->child_count && !clock; i++)
		clock = ctf_node_clock(&node->children[i]);
	return clock;
}

bool ctf_node_has_role(const struct ctf_node *node, enum ctf_role role)
{
	for (uint32_t i = 0; node && i < node->child_count; i++)
		if (ctf_node_has_role(&node->children[i], role))
			return true;
	return node && node->roles >> role & 1;
}
