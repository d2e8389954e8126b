/*
 * The keeper ties the browser to the store (model/notes/store.h). It restores the marks once the recording is indexed,
 * saves each change in the turn in which it is made, and keeps the places where the user left off.
 */
#pragma once

#include "tui/events/navigation.h"

/* The caller sets @navigation, and the rest starts as zeros. */
struct keeper {
	struct navigation *navigation;
	bool is_loaded;
	struct recalled recalled;
	size_t restored;	 /* how many of the recalled marks have been looked for */
	struct notebook earlier; /* the places of earlier visits */
	struct error unread_places;
	size_t resumes; /* how often the user has returned to one of those */
};

void keeper_free(struct keeper *keeper);

/* Until the first frame has been drawn, call it only if the marks need saving. */
enum pace keeper_work(struct keeper *keeper, int64_t deadline);

/* Goes to the latest of the earlier places, and each further time to the one before. The marks must be restored. */
void keeper_resume(struct keeper *keeper);

/* Saves the place, and tries again to save any marks that could not be. Call it when the user leaves. */
bool keeper_leave(struct keeper *keeper, struct error *err);
