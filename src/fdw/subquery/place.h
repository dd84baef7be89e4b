/*
 * place.h
 *		Replaces the subqueries of one expression, where that makes it fail no sooner.
 */
#ifndef FDW_SUBQUERY_PLACE_H
#define FDW_SUBQUERY_PLACE_H

#include "fdw/subquery/subquery_join.h"

/* An expression that is computed for the rows of a join tree. */
typedef struct ExprPlace
{
	PlannerInfo *root;
	const OuterTable *sole_table; /* NULL unless the query level has such a one */
	List *conditions;             /* all of the level's */
	Node *tree;                   /* grows by a join for each subquery that is replaced */
	Relids tables;       /* for all of whose rows the server would compute the expression */
	bool is_conditional; /* it might skip the part at hand */
	bool null_is_false;  /* for that part */
} ExprPlace;

/* Takes an expression or a list, and returns what is to be computed above the tree as it then is. */
extern void *replace_in_value(ExprPlace *place, void *value);

/* The same, in place, for what only matters where it is true. */
extern void replace_in_test(ExprPlace *place, Expr **test);

/* For a whole condition of the tree's.  Returns NULL if a join does all that it did. */
extern Node *replace_in_condition(ExprPlace *place, Node *condition);

/* If the rel is the grouping of a correlated subquery, its column that says that it failed; or NULL. */
extern Var *failure_column_of(PlannerInfo *root, const RelOptInfo *rel);

#endif
