/*
 * In new kernels the text of a call's entry can hold strings, bytes and flags by name, which a text's fields do not.
 * So such an entry's short text is made from the line.
 */
#pragma once

#include "model/syscalls/catalog.h"

/* Appends the arguments. Returns false, having written nothing, if the fields tell as much as @line does. */
bool syscall_line_print(const struct syscall_signature *signature, struct slice line, struct text *out);
