/*
 * LTTng tells what a program has loaded by events: a state dump for each process, and one for each later load. They can
 * be anywhere, so the whole trace is read for them, but only when an address first needs a name.
 */
#pragma once

#include "loader/ctf/ctf.h"

/* Gives the source's target a way to load its mappings, if it has such events with their process's id. */
void ctf_offer_mappings(struct ctf *ctf);
