/*
 * stand_in.c
 *		A node that takes the place of a started plan's own, while that plan runs.
 *
 * To the server's walkers it is a Result above that node, which is thus shut down as usual.
 */
#include "postgres.h"

#include "insert/stand_in.h"

typedef struct StandIn
{
	ResultState base;
	RowFeed feed;
	void *arg;
} StandIn;

static TupleTableSlot *
exec_stand_in(PlanState *node)
{
	return ((StandIn *) node)->feed(((StandIn *) node)->arg);
}

PlanState *
stand_in_for(PlanState *node, RowFeed feed, void *arg)
{
	StandIn *stand_in = palloc(sizeof(StandIn));

	*stand_in = (StandIn){.base.ps = {.type = T_ResultState,
									  .plan = (Plan *) makeNode(Result),
									  .state = node->state,
									  .ExecProcNode = exec_stand_in,
									  .lefttree = node},
						  .feed = feed,
						  .arg = arg};
	return &stand_in->base.ps;
}
