/* A KVM span is the time that a virtual CPU's thread spends outside its guest, from an exit to the next entry. */
#include "model/spans/edge_names.h"

enum { X86_REASON, ARM64_REASON, ISA };

static const struct field *reason_field(const struct edge_input *input)
{
	return input->fields[X86_REASON] ?: input->fields[ARM64_REASON];
}

static void print_reason(const struct edge_input *input, struct text *out)
{
	edge_print_shown(input, reason_field(input), out);
}

static uint32_t label_of_exit(const struct edge_input *input)
{
	/* Intel and AMD give one number different names. */
	if (reason_field(input))
		return edge_label(input,
				  hash_mixed(edge_field_identity(input, reason_field(input)),
					     input->fields[ISA] ? edge_field_identity(input, input->fields[ISA]) : 0),
				  print_reason);
	SCOPED(text) name = { 0 };

	if (!edge_print_word_after(input, "reason ", &name))
		text_string(&name, input->row->type->plain_name);
	return labels_add(input->labels, text_slice(&name));
}

static bool read_exit_or_entry(const struct edge_input *input, struct span_edge *edge)
{
	/* Without a thread id, the exits of all virtual CPUs would be taken for one's. */
	if (input->row->task <= 0)
		return false;
	edge->key = (uint32_t)input->row->task;
	edge->is_of_thread = true;
	if (edge->role != EDGE_ENDS)
		edge->label = label_of_exit(input);
	return true;
}

const struct edge_format kvm_exit_edges = {
	.events = { { .name = "kvm_exit", .role = EDGE_BEGINS }, { .name = "kvm_entry", .role = EDGE_ENDS } },
	.fields = { [X86_REASON] = { .name = "exit_reason", .kind = FIELD_INTEGER, .is_optional = true },
		    [ARM64_REASON] = { .name = "esr_ec", .kind = FIELD_INTEGER, .is_optional = true },
		    [ISA] = { .name = "isa", .kind = FIELD_INTEGER, .is_optional = true } },
	.read = read_exit_or_entry,
};
