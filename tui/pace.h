/* The browser's loop gives each job a short turn, and the job answers with its pace. The greater pace is the busier. */
#pragma once

enum pace {
	PACE_DONE,
	PACE_RENEWING, /* it has a result to show, and a newer one is to come */
	PACE_WAITING,  /* another thread is at work for it */
	PACE_WORKING,  /* it wants another turn at once */
};
