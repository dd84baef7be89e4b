/*
 * catch.h
 *		The one place where errors are caught without a subtransaction.
 */
#ifndef ERRORS_CATCH_H
#define ERRORS_CATCH_H

/*
 * Calls work(arg).  Returns NULL if it succeeds, and else its own error, in the caller's context.
 * What an interrupt raised meanwhile (a cancel, a parallel worker's error) is never returned.
 *
 * Nothing is cleaned up.  So the caller may go on only if the work can have held no lock, pin,
 * snapshot or cache entry when it failed: that rules out user code and queries.  Otherwise it must
 * raise this error or another.
 */
extern ErrorData *catch_error(void (*work)(void *arg), void *arg);

/*
 * The same for work that only looks ahead, such as a sample for the planner, and whose fault the
 * execution will meet again.  False if it fails.  An internal error is a fault of ours, and is raised.
 */
extern bool try_ahead(void (*work)(void *arg), void *arg);

/*
 * For a library's callback, through which no error may unwind.  Returns any error at all, which
 * the caller must pass to ReThrowError as soon as the library has returned.
 */
extern ErrorData *postpone_error(void (*work)(void *arg), void *arg);

#endif
