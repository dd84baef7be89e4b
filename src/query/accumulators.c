/*
 * accumulators.c
 *		Chooses the accumulator for an aggregate.
 *
 * The choice goes by the transition function, which fixes the form of the state: sum and avg of
 * numerics share one, as do the average, variance and standard deviation of floats.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/pg_locale.h"
#include "utils/syscache.h"

#include "compat.h"
#include "query/accumulators.h"

static const AccumulatorMethods *
methods_for_transition(Oid function)
{
	switch (function)
	{
		case F_INT8INC:
		case F_INT8INC_ANY:
			return &count_methods;
		case F_INT2_SUM:
		case F_INT4_SUM:
			return &integer_sum_methods;
		case F_INT2_AVG_ACCUM:
		case F_INT4_AVG_ACCUM:
			return &integer_average_methods;
		case F_INT8_AVG_ACCUM:
			return &bigint_sum_methods;
		case F_NUMERIC_AVG_ACCUM:
			return &numeric_sum_methods;
		case F_FLOAT4PL:
			return &real_sum_methods;
		case F_FLOAT8PL:
			return &double_sum_methods;
		case F_FLOAT4_ACCUM:
		case F_FLOAT8_ACCUM:
			return &float_moments_methods;
		case F_BOOLAND_STATEFUNC:
		case F_INT2SMALLER:
		case F_INT4SMALLER:
		case F_INT8SMALLER:
		case F_DATE_SMALLER:
		case F_TIMESTAMP_SMALLER:
		case F_TIMESTAMPTZ_SMALLER:
			return &integer_min_methods;
		case F_BOOLOR_STATEFUNC:
		case F_INT2LARGER:
		case F_INT4LARGER:
		case F_INT8LARGER:
		case F_DATE_LARGER:
		case F_TIMESTAMP_LARGER:
		case F_TIMESTAMPTZ_LARGER:
			return &integer_max_methods;
		case F_FLOAT4SMALLER:
		case F_FLOAT8SMALLER:
			return &float_min_methods;
		case F_FLOAT4LARGER:
		case F_FLOAT8LARGER:
			return &float_max_methods;
		case F_NUMERIC_SMALLER:
			return &numeric_min_methods;
		case F_NUMERIC_LARGER:
			return &numeric_max_methods;
		case F_TEXT_SMALLER:
			return &text_min_methods;
		case F_TEXT_LARGER:
			return &text_max_methods;
		default:
			return NULL;
	}
}

static Oid
argument_type(const Aggref *aggregate)
{
	if (aggregate->args == NIL)
		return InvalidOid;
	return getBaseType(exprType((Node *) linitial_node(TargetEntry, aggregate->args)->expr));
}

/*
 * Is the state just the first value, combined with each later one by a plain function?  Of the
 * polymorphic ones, only those of min and max are sure to run outside an Agg node.
 */
static bool
is_reduction(const Aggref *aggregate, HeapTuple tuple)
{
	Form_pg_aggregate form = (Form_pg_aggregate) GETSTRUCT(tuple);

	return heap_attisnull(tuple, Anum_pg_aggregate_agginitval, NULL) &&
		   func_strict(form->aggtransfn) &&
		   (OidIsValid(form->aggsortop) || form->aggtranstype == argument_type(aggregate)) &&
		   getBaseType(aggregate->aggtranstype) == argument_type(aggregate);
}

/* Only the server's own aggregates qualify: another may start from a different state. */
static const AccumulatorMethods *
methods_for(const Aggref *aggregate, Oid *transition)
{
	const AccumulatorMethods *methods;
	HeapTuple tuple;

	if (aggregate->aggfnoid >= FirstGenbkiObjectId || aggregate->aggkind != AGGKIND_NORMAL ||
		aggregate->aggdistinct || aggregate->aggorder || list_length(aggregate->args) > 1)
		return NULL;

	tuple = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate->aggfnoid));
	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for aggregate %u", aggregate->aggfnoid);
	*transition = ((Form_pg_aggregate) GETSTRUCT(tuple))->aggtransfn;
	methods = methods_for_transition(*transition);
	if (methods == NULL && is_reduction(aggregate, tuple))
		methods = &reduce_methods;
	ReleaseSysCache(tuple);
	return methods;
}

bool
accumulator_is_supported(const Aggref *aggregate)
{
	Oid transition;

	return methods_for(aggregate, &transition) != NULL;
}

static Accumulator *
create(const AccumulatorMethods *methods, Oid type, MemoryContext state_context)
{
	Accumulator *accumulator = palloc0(sizeof(Accumulator));

	accumulator->methods = methods;
	accumulator->context = state_context;
	accumulator->type = type;
	if (OidIsValid(type))
		get_typlenbyval(type, &accumulator->type_length, &accumulator->by_value);
	return accumulator;
}

Accumulator *
accumulator_create(const Aggref *aggregate, MemoryContext state_context)
{
	Oid transition = InvalidOid;
	const AccumulatorMethods *methods = methods_for(aggregate, &transition);
	Accumulator *accumulator = create(methods, argument_type(aggregate), state_context);

	accumulator->collation = aggregate->inputcollid;
	accumulator->orders_by_bytes =
		OidIsValid(accumulator->collation) && compat_collation_is_c(accumulator->collation);
	fmgr_info(transition, &accumulator->transition);
	return accumulator;
}

Accumulator *
accumulator_create_first(Oid type, MemoryContext state_context)
{
	return create(&first_methods, getBaseType(type), state_context);
}
