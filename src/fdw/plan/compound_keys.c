/*
 * compound_keys.c
 *		Keeps a join on several columns from being estimated at nothing.
 *
 * The server multiplies the columns' selectivities, as if every combination of their values
 * occurred.  It knows better only where a foreign key is declared, which files cannot have.  So
 * where the smaller table has too few rows for that many combinations, the planner is told that the
 * columns are a foreign key to it.  It uses foreign keys for nothing but estimates.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/planmain.h"
#include "utils/selfuncs.h"

#include "fdw/plan/compound_keys.h"

typedef struct KeySearch
{
	PlannerInfo *root;
	ForeignKeyOptInfo *key;
	double combinations;
} KeySearch;

static Var *
column_of(Node *expr, Index relid)
{
	while (expr != NULL && IsA(expr, RelabelType))
		expr = (Node *) ((RelabelType *) expr)->arg;
	return expr != NULL && IsA(expr, Var) && ((Var *) expr)->varno == (int) relid ? (Var *) expr
																				  : NULL;
}

static double
count_distinct(PlannerInfo *root, Var *column)
{
	VariableStatData variable;
	bool is_default;
	double count;

	examine_variable(root, (Node *) column, 0, &variable);
	count = get_variable_numdistinct(&variable, &is_default);
	ReleaseVariableStats(variable);
	return count;
}

static void
add_pair(KeySearch *search, Var *referencing, Var *referenced, Oid operator)
{
	ForeignKeyOptInfo *key = search->key;

	if (referencing == NULL || referenced == NULL || key->nkeys == INDEX_MAX_KEYS)
		return;
	key->conkey[key->nkeys] = referencing->varattno;
	key->confkey[key->nkeys] = referenced->varattno;
	key->conpfeqop[key->nkeys++] = operator;
	search->combinations *=
		Max(count_distinct(search->root, referencing), count_distinct(search->root, referenced));
}

/* The equalities of inner joins and semijoins. */
static void
add_equivalent_columns(KeySearch *search, const EquivalenceClass *class)
{
	Var *referencing = NULL;
	Var *referenced = NULL;
	ListCell *cell;

	if (class->ec_has_const || class->ec_sources == NIL)
		return;
	foreach (cell, class->ec_members)
	{
		Node *member = (Node *) lfirst_node(EquivalenceMember, cell)->em_expr;

		referencing = referencing ? referencing : column_of(member, search->key->con_relid);
		referenced = referenced ? referenced : column_of(member, search->key->ref_relid);
	}
	if (is_opclause(linitial_node(RestrictInfo, class->ec_sources)->clause))
		add_pair(search, referencing, referenced,
				 ((OpExpr *) linitial_node(RestrictInfo, class->ec_sources)->clause)->opno);
}

/* Those of outer joins and antijoins. */
static void
add_compared_columns(KeySearch *search, const RestrictInfo *restriction)
{
	const OpExpr *equality = (OpExpr *) restriction->clause;

	if (restriction->mergeopfamilies == NIL)
		return;
	for (int side = 0; side < 2; side++)
		add_pair(search, column_of(list_nth(equality->args, side), search->key->con_relid),
				 column_of(list_nth(equality->args, 1 - side), search->key->ref_relid),
				 equality->opno);
}

static void
declare_key(PlannerInfo *root, const RelOptInfo *larger, const RelOptInfo *smaller)
{
	KeySearch search = {root, makeNode(ForeignKeyOptInfo), 1};
	List *declared = root->fkey_list;
	ListCell *cell;

	search.key->con_relid = larger->relid;
	search.key->ref_relid = smaller->relid;
	foreach (cell, root->eq_classes)
		add_equivalent_columns(&search, lfirst(cell));
	foreach (cell, larger->joininfo)
		add_compared_columns(&search, lfirst(cell));
	if (search.key->nkeys < 2 || search.combinations <= smaller->tuples)
		return;

	/* A second key on the same conditions, as from the other table's turn, is ignored. */
	root->fkey_list = list_make1(search.key);
	match_foreign_keys_to_quals(root);
	root->fkey_list = list_concat(declared, root->fkey_list);
}

void
compound_keys_declare(PlannerInfo *root, RelOptInfo *rel)
{
	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		const RelOptInfo *other = root->simple_rel_array[i];

		if (other == NULL || other == rel || other->reloptkind != RELOPT_BASEREL)
			continue;
		if (other->tuples > rel->tuples)
			declare_key(root, other, rel);
		else
			declare_key(root, rel, other);
	}
}
