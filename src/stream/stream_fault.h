/*
 * stream_fault.h
 *		Why a stream ended early.  The reader raises it, since only the reader knows the line.
 */
#ifndef STREAM_STREAM_FAULT_H
#define STREAM_STREAM_FAULT_H

typedef struct StreamFault
{
	int sqlstate;
	const char *detail; /* a full sentence */
	const char *hint;   /* may be NULL */
	bool is_damage;     /* of the kind that ignoreCorruptFiles passes over; not a wrong encoding */
} StreamFault;

/* With its texts in the current memory context. */
static inline StreamFault
stream_fault_copy(const StreamFault *fault)
{
	return (StreamFault){fault->sqlstate, pstrdup(fault->detail),
						 fault->hint != NULL ? pstrdup(fault->hint) : NULL, fault->is_damage};
}

#endif
