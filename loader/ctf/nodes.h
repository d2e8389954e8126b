/*
 * Binding turns field classes into a tree, with a node for each use of a class, and resolves every location. An integer
 * that a later field depends on, as its length or selector, is given a register in the cursor to keep its value in. So
 * decoding needs no lookup by name.
 */
#pragma once

#include "loader/ctf/metadata.h"

enum {
	CTF_MOST_NODES_IN_SCOPE = 16384,
	CTF_MOST_NODES = 1 << 21,
	CTF_FIRST_OWN_REGISTER = 64, /* those below are for the scopes that a stream's events share */
	CTF_REGISTER_COUNT = 256,
};

struct ctf_node {
	const struct ctf_class *class;
	const char *name;
	struct ctf_node *parent, *children; /* members, options, or the one element */
	uint32_t child_count, roles;
	struct value_names selectors; /* of an option */
	uint64_t least_bits;
	uint8_t keeps_in, depends_on; /* the registers for its value, and for its length or selector; 0 for none */
	uint8_t scope;
	bool is_big_endian, has_signed_selector;
};

struct ctf_binder {
	struct ctf_metadata *metadata; /* its arena takes the nodes */
	uint64_t *work;		       /* the steps spent so far, for the whole recording */
	struct ctf_node *scopes[SCOPE_COUNT];
	unsigned shared_registers, own_registers;
	size_t scope_nodes;
};

/* Sets binder->scopes[@scope], which becomes NULL if @class is NULL. The class may refer to earlier scopes. */
bool ctf_bind(struct ctf_binder *binder, enum ctf_scope scope, const struct ctf_class *class, struct error *err);

/* Counts @steps against the limit on all binding, as a few nested classes can expand to any number of nodes. */
bool ctf_binder_spend(struct ctf_binder *binder, uint64_t steps, struct error *err);

/* Returns NULL if @node is NULL, is not a structure, or lacks the member. */
struct ctf_node *ctf_node_member(const struct ctf_node *node, const char *name);

/* Returns the clock that TSDL maps the node or one of its descendants to, or NULL. */
const char *ctf_node_clock(const struct ctf_node *node);
bool ctf_node_has_role(const struct ctf_node *node, enum ctf_role role);

static inline bool ctf_is_integer(const struct ctf_class *class)
{
	return class->kind == CTF_INTEGER || class->kind == CTF_VARINT;
}
