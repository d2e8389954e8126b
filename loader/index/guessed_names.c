#include "loader/index/guessed_names.h"

#define NO_GUESS UINT32_MAX

struct name_guess {
	int64_t time;
	struct task_name name;
	uint32_t previous; /* of the same task */
};

void guessed_names_add(struct guessed_names *names, int32_t task, int64_t time, struct task_name name)
{
	pthread_mutex_lock(&names->lock);
	uint32_t number = idmap_add(&names->tasks, (uint32_t)task);

	if (number == names->latest.count)
		vec_push(names->latest, NO_GUESS);
	vec_push(names->guesses, (struct name_guess){ time, name, names->latest.at[number] });
	names->latest.at[number] = (uint32_t)names->guesses.count - 1;
	pthread_mutex_unlock(&names->lock);
}

bool guessed_names_find(struct guessed_names *names, int32_t task, int64_t time, struct task_name *found)
{
	pthread_mutex_lock(&names->lock);
	uint32_t number = idmap_find(&names->tasks, (uint32_t)task);
	uint32_t at = number == IDMAP_ABSENT ? NO_GUESS : names->latest.at[number];

	while (at != NO_GUESS && names->guesses.at[at].time > time)
		at = names->guesses.at[at].previous;
	if (at != NO_GUESS)
		*found = names->guesses.at[at].name;
	pthread_mutex_unlock(&names->lock);
	return at != NO_GUESS;
}

void guessed_names_free(struct guessed_names *names)
{
	idmap_free(&names->tasks);
	vec_free(names->latest);
	vec_free(names->guesses);
}
