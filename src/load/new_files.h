/*
 * new_files.h
 *		Which of the listed files a load has to deal with, and which of those it must refuse.
 */
#ifndef LOAD_NEW_FILES_H
#define LOAD_NEW_FILES_H

#include "load/load_state.h"

/* Lists the source.  Sets the load's files, each waiting or bad, and the entries that only need refreshing. */
extern void find_new_files(Load *load);

#endif
