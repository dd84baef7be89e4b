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

#endif
