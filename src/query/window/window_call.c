/*
 * window_call.c
 *		The server's window functions, as the few ways in which a window makes a column.
 *
 * lag and lead are the first value of a frame of one row.  An argument is computed only for the row
 * that is found, so it fails only where it would for the server.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "utils/fmgroids.h"
#include "utils/syscache.h"

#include "query/window/window_call.h"

/*
 * A sliding frame adds each of its rows anew.  So does the server, and more slowly, unless it can take
 * one away again.  The rows of a batch's frames are in memory together.
 */
#define MAX_SLIDING_ROWS 2048
#define MAX_SLIDING_ROWS_WITH_INVERSE 32

/* NULL if the call has fewer. */
static void *
argument_at(const WindowFunc *function, int place)
{
	return place < list_length(function->args) ? list_nth(function->args, place) : NULL;
}

/* An argument of type integer or bigint, whose Datum is its sign extension. */
static bool
read_constant(const Node *argument, int64 least, int64 *value)
{
	if (argument == NULL || !IsA(argument, Const) || ((const Const *) argument)->constisnull)
		return false;
	*value = DatumGetInt64(((const Const *) argument)->constvalue);
	return *value >= least && *value <= PG_INT32_MAX;
}

static bool
describe_edge(int options, bool is_unbounded, const Node *offset, bool precedes, FrameEdge *edge)
{
	*edge = (FrameEdge){is_unbounded                 ? SPAN_PARTITION
						: options & FRAMEOPTION_ROWS ? SPAN_ROW
													 : SPAN_PEERS};
	if (offset != NULL && (edge->span != SPAN_ROW || !read_constant(offset, 0, &edge->offset)))
		return false;
	edge->offset = precedes ? -edge->offset : edge->offset;
	return true;
}

static bool
describe_frame(const WindowClause *window, Frame *frame)
{
	int options = window->frameOptions;

	return !(options & FRAMEOPTION_EXCLUSION) &&
		   describe_edge(options, options & FRAMEOPTION_START_UNBOUNDED_PRECEDING,
						 window->startOffset, options & FRAMEOPTION_START_OFFSET_PRECEDING,
						 &frame->start) &&
		   describe_edge(options, options & FRAMEOPTION_END_UNBOUNDED_FOLLOWING, window->endOffset,
						 options & FRAMEOPTION_END_OFFSET_PRECEDING, &frame->end);
}

static int
longest_sliding_frame(Oid aggregate)
{
	Oid inverse =
		GetSysCacheOid1(AGGFNOID, Anum_pg_aggregate_aggminvtransfn, ObjectIdGetDatum(aggregate));

	return OidIsValid(inverse) ? MAX_SLIDING_ROWS_WITH_INVERSE : MAX_SLIDING_ROWS;
}

static bool
describe_aggregate(const WindowFunc *function, MeasureSet *set, WindowCall *call)
{
	Aggref *aggregate = makeNode(Aggref);
	Frame frame = call->frame;
	ListCell *cell;

	/* Arguments are computed for all rows, so they must not fail where a row may be in no frame. */
	if ((frame.start.offset > 0 || frame.end.offset < 0) &&
		contain_leaked_vars((Node *) list_make2(function->args, function->aggfilter)))
		return false;

	aggregate->aggfnoid = function->winfnoid;
	aggregate->aggtype = function->wintype;
	aggregate->aggkind = AGGKIND_NORMAL;
	aggregate->inputcollid = function->inputcollid;
	aggregate->aggfilter = function->aggfilter;
	foreach (cell, function->args)
		aggregate->args = lappend(aggregate->args, makeTargetEntry(lfirst(cell), 0, NULL, false));
	move_filter_into_arguments(aggregate);

	call->method = frame.start.span == SPAN_PARTITION ? CALL_LAST_ROW : CALL_SLIDING;
	call->value = aggregate_over_measures(aggregate, set);
	if (function->winfnoid == F_COUNT_ || function->winfnoid == F_COUNT_ANY ||
		function->winfnoid == F_REGR_COUNT)
		call->otherwise =
			(Expr *) makeConst(INT8OID, -1, InvalidOid, sizeof(int64), 0, false, true);
	return call->value != NULL &&
		   (call->method == CALL_LAST_ROW ||
			(frame.start.span == SPAN_ROW && frame.end.span == SPAN_ROW &&
			 frame.end.offset - frame.start.offset < longest_sliding_frame(function->winfnoid)));
}

static bool
describe_neighbour(List *arguments, int direction, WindowCall *call)
{
	int64 distance = 1;

	if (list_length(arguments) > 1 && !read_constant(lsecond(arguments), PG_INT32_MIN, &distance))
		return false;
	if (list_length(arguments) > 2)
		call->otherwise = lthird(arguments);
	call->frame = (Frame){{SPAN_ROW, direction * distance}, {SPAN_ROW, direction * distance}};
	return true;
}

static bool
describe_numbers(WindowCall *call, SpanKind start, SpanKind end)
{
	call->method = CALL_NUMBERS;
	call->value = call->otherwise = NULL;
	call->frame = (Frame){{start}, {end}};
	return true;
}

bool
window_call_describe(Expr *expr, const WindowClause *window, MeasureSet *set, WindowCall *call)
{
	const WindowFunc *function = (const WindowFunc *) expr;

	*call = (WindowCall){.method = CALL_NTH_ROW, .n = 1, .value = expr};
	if (!IsA(expr, WindowFunc))
		return true;
	call->function = function->winfnoid;
	call->value = argument_at(function, 0);
	call->otherwise = (Expr *) makeNullConst(function->wintype, -1, function->wincollid);
	if (!describe_frame(window, &call->frame))
		return false;
	switch (function->winfnoid)
	{
		case F_ROW_NUMBER:
			return describe_numbers(call, SPAN_ROW, SPAN_ROW);
		case F_RANK_:
		case F_DENSE_RANK_:
			return describe_numbers(call, SPAN_PEERS, SPAN_ROW);
		case F_PERCENT_RANK_:
		case F_CUME_DIST_:
			return describe_numbers(call, SPAN_PEERS, SPAN_PARTITION);
		case F_NTILE:
			return describe_numbers(call, SPAN_ROW, SPAN_PARTITION) &&
				   read_constant(argument_at(function, 0), 1, &call->n);
		case F_LAG_ANYELEMENT:
		case F_LAG_ANYELEMENT_INT4:
		case F_LAG_ANYCOMPATIBLE_INT4_ANYCOMPATIBLE:
			return describe_neighbour(function->args, -1, call);
		case F_LEAD_ANYELEMENT:
		case F_LEAD_ANYELEMENT_INT4:
		case F_LEAD_ANYCOMPATIBLE_INT4_ANYCOMPATIBLE:
			return describe_neighbour(function->args, 1, call);
		case F_FIRST_VALUE:
			return true;
		case F_NTH_VALUE:
			return read_constant(argument_at(function, 1), 1, &call->n);
		case F_LAST_VALUE:
			call->method = CALL_LAST_ROW;
			return true;
		default:
			return function->winagg && describe_aggregate(function, set, call);
	}
}

Frame
window_call_reach(const WindowCall *call)
{
	Frame reach = call->frame;

	/* Where a span starts is known without its rows. */
	if (call->method == CALL_NUMBERS)
		reach.start = (FrameEdge){SPAN_ROW};
	else if (call->method == CALL_LAST_ROW)
		reach.start = (FrameEdge){SPAN_ROW, reach.end.offset};
	return reach;
}

/* The first buckets have one row more than the others. */
static inline int64
bucket_of(int64 before, int64 total, int64 buckets)
{
	int64 size = total / buckets;
	int64 larger = total % buckets;

	return 1 + (before < larger * (size + 1) ? before / (size + 1) : (before - larger) / size);
}

void
window_call_number(const WindowCall *call, const RowSpans *spans, const Selection *rows,
				   ValueVector *out)
{
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		int64 first = spans->starts[SPAN_PARTITION][row];
		int64 before = spans->starts[call->frame.start.span][row] - first;
		int64 total = spans->ends[SPAN_PARTITION][row] - first;

		out->nulls[row] = false;
		if (call->function == F_DENSE_RANK_)
			out->integers[row] = spans->dense_ranks[row];
		else if (call->function == F_NTILE)
			out->integers[row] = bucket_of(before, total, call->n);
		else if (call->function == F_PERCENT_RANK_)
			out->floats[row] = (double) before / (double) Max(total - 1, 1);
		else if (call->function == F_CUME_DIST_)
			out->floats[row] = (double) (spans->ends[SPAN_PEERS][row] - first) / (double) total;
		else
			out->integers[row] = before + 1;
	}
	out->has_nulls = false;
}
