/*
 * window_call.h
 *		The server's window functions, as the few ways in which a window makes a column.
 */
#ifndef QUERY_WINDOW_WINDOW_CALL_H
#define QUERY_WINDOW_WINDOW_CALL_H

#include "nodes/parsenodes.h"

#include "query/group/aggregates.h"
#include "query/window/frame.h"

typedef enum CallMethod
{
	CALL_NUMBERS,  /* follows from where the row's spans lie */
	CALL_NTH_ROW,  /* an expression over the frame's nth row */
	CALL_LAST_ROW, /* over its last, which for an aggregate has the running measures */
	CALL_SLIDING   /* over the measures of all its rows */
} CallMethod;

typedef struct WindowCall
{
	CallMethod method;
	Oid function;
	int64 n;     /* of CALL_NTH_ROW, from 1 on; and of ntile */
	Frame frame; /* for CALL_NUMBERS, the widest spans that it looks at */
	Expr *value;
	Expr *otherwise; /* over the row itself, where the frame has no such row */
} WindowCall;

/*
 * Takes a WindowFunc, or a Var that is passed on, and adds the measures that it needs.  False if it
 * is not supported; that includes every argument that the server has an error for.
 */
extern bool window_call_describe(Expr *expr, const WindowClause *window, MeasureSet *set,
								 WindowCall *call);

/* The rows that a call reads, and whose spans' ends it must know. */
extern Frame window_call_reach(const WindowCall *call);

/* Makes the column of CALL_NUMBERS. */
extern void window_call_number(const WindowCall *call, const RowSpans *spans, const Selection *rows,
							   ValueVector *out);

#endif
