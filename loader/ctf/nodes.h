/*
 * A field class in its place: a tree with a node for each use of a class, in which every location has been followed.
 * An integer that some later field depends on is given a register to keep its value in.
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
	uint8_t keeps_in, depends_on; /* registers; 0 for none */
	uint8_t scope;
	bool is_big_endian, has_signed_selector;
};

struct ctf_binder {
	struct ctf_metadata *metadata; /* its arena takes the nodes */
	uint64_t *work;		       /* done so far for the whole recording */
	struct ctf_node *scopes[SCOPE_COUNT];
	unsigned shared_registers, own_registers;
	size_t scope_nodes;
};

/* Sets binder->scopes[@scope], to NULL if @class is. It may refer to the scopes before it. */
bool ctf_bind(struct ctf_binder *binder, enum ctf_scope scope, const struct ctf_class *class, struct error *err);

/* Counts @steps of searching against the limit on all the work. */
bool ctf_binder_spend(struct ctf_binder *binder, uint64_t steps, struct error *err);

/* @node may be NULL. */
struct ctf_node *ctf_node_member(const struct ctf_node *node, const char *name);

/* The clock that TSDL maps some field of it to, or NULL. */
const char *ctf_node_clock(const struct ctf_node *node);
bool ctf_node_has_role(const struct ctf_node *node, enum ctf_role role);

static inline bool ctf_is_integer(const struct ctf_class *class)
{
	return class->kind == CTF_INTEGER || class->kind == CTF_VARINT;
}
