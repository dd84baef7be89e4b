/*
 * attempts.h
 *		Loads the waiting files in order and, under skip_bad, finds out which of them are bad.
 */
#ifndef LOAD_ATTEMPTS_H
#define LOAD_ATTEMPTS_H

#include "load/load_state.h"

/* Leaves no file waiting. */
extern void load_waiting_files(Load *load);

#endif
