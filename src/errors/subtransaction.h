/*
 * subtransaction.h
 *		Work on one file that may fail without stopping the work on the others.
 */
#ifndef ERRORS_SUBTRANSACTION_H
#define ERRORS_SUBTRANSACTION_H

/* Runs the work in a subtransaction, and returns NULL, or else the error that undid it. */
extern ErrorData *run_in_subtransaction(void (*work)(void *arg), void *arg);

/*
 * Likewise for work on one file, and returns the error's text.
 * Errors that say nothing about the file, such as a cancel or a deadlock, are passed on.
 */
extern char *try_in_subtransaction(void (*work)(void *arg), void *arg);

/* False for an error of the connection, the server, the store or the credentials. */
extern bool may_be_fault_of_file(int sqlstate);

/* The message, with its detail and hint. */
extern char *problem_text(const ErrorData *error);

#endif
