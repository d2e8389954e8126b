/* This module finds the traces in a directory. Symbolic links below it are never followed. */
#pragma once

#include "loader/ctf/ctf.h"
#include "loader/ctf/watch.h"

enum { CTF_DEEPEST_FOLDER = 12, CTF_MOST_FOLDERS = 100000 };

struct ctf_folder {
	const char *path;	       /* with a final slash */
	size_t first_file, file_count; /* its streams, among the files of the search */
};

struct ctf_search {
	VEC(struct ctf_folder) folders;
	VEC(struct ctf_file) files;
	struct arena arena;
	VEC(struct error) troubles; /* what had to be skipped */
	char *real_root;	    /* the directory's path without links; may be NULL */
	size_t prefix;		    /* the length of the directory's path, with its slash */
	size_t visits;
	bool wants_one;
	struct folder_watch *watch; /* gets every folder before that is listed; may be NULL */
};

/* Folders and files come in the order of their names. */
void ctf_search_run(struct ctf_search *search, const char *directory);
void ctf_search_free(struct ctf_search *search);

bool ctf_is_stream(struct slice head);
