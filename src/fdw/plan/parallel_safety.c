/*
 * parallel_safety.c
 *		May a table be read in a parallel worker?
 *
 * The server looks at the query's own expressions, and rules out temporary tables.  A scan also
 * runs input functions, domain checks, CHECK constraints and generation expressions, of any
 * column, since some modes judge whole records.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/typcache.h"

#include "fdw/plan/parallel_safety.h"

static bool type_is_safe(Oid type);

static bool
function_is_not_safe(Oid function, void *context)
{
	return func_parallel(function) != PROPARALLEL_SAFE;
}

/* The planner's is_parallel_safe would not look, where the query itself has nothing unsafe. */
static bool
expression_is_not_safe(Node *node, void *context)
{
	if (node == NULL)
		return false;
	return IsA(node, CoerceToDomain) ||
		   check_functions_in_node(node, function_is_not_safe, context) ||
		   expression_tree_walker(node, expression_is_not_safe, context);
}

static bool
attributes_are_safe(TupleDesc desc)
{
	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(desc, i);

		if (!attribute->attisdropped && !type_is_safe(attribute->atttypid))
			return false;
	}
	return true;
}

static bool
type_is_safe(Oid type)
{
	Oid input_function;
	Oid parameter;

	check_stack_depth();
	switch (get_typtype(type))
	{
		case TYPTYPE_DOMAIN:
			/* The planner takes every domain check for parallel restricted. */
			return !DomainHasConstraints(type) && type_is_safe(getBaseType(type));
		case TYPTYPE_COMPOSITE:
			return attributes_are_safe(lookup_rowtype_tupdesc_copy(type, -1));
		case TYPTYPE_RANGE:
			return type_is_safe(get_range_subtype(type));
		case TYPTYPE_MULTIRANGE:
			return type_is_safe(get_multirange_range(type));
		default:
			if (type_is_array(type))
				return type_is_safe(get_element_type(type));
			getTypeInputInfo(type, &input_function, &parameter);
			return !function_is_not_safe(input_function, NULL);
	}
}

static bool
expressions_are_safe(TupleDesc desc)
{
	const TupleConstr *constraints = desc->constr;

	for (int i = 0; constraints != NULL && i < constraints->num_defval; i++)
	{
		if (TupleDescAttr(desc, constraints->defval[i].adnum - 1)->attgenerated &&
			expression_is_not_safe(stringToNode(constraints->defval[i].adbin), NULL))
			return false;
	}
	for (int i = 0; constraints != NULL && i < constraints->num_check; i++)
	{
		if (expression_is_not_safe(stringToNode(constraints->check[i].ccbin), NULL))
			return false;
	}
	return true;
}

bool
row_type_is_parallel_safe(TupleDesc desc)
{
	return attributes_are_safe(desc) && expressions_are_safe(desc);
}

bool
scan_is_parallel_safe(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry)
{
	Relation relation = table_open(entry->relid, NoLock);
	bool is_safe = row_type_is_parallel_safe(RelationGetDescr(relation));

	table_close(relation, NoLock);
	return is_safe;
}
