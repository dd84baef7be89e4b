/*
 * attempt.h
 *		Work on one file that may fail without stopping the work on the others.
 */
#ifndef TOOLS_ATTEMPT_H
#define TOOLS_ATTEMPT_H

/*
 * Runs the work in a subtransaction, and returns NULL, or else the text of the error that undid it.
 * Errors that say nothing about the file, such as a cancel or a deadlock, are passed on.
 */
extern char *attempt(void (*work)(void *arg), void *arg);

#endif
