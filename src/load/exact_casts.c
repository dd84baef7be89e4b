/*
 * exact_casts.c
 *		Whether a value survives the cast to the target's column.
 *
 * An INSERT rounds 10.49 to an integer, and cuts a timestamp to a date, without a word.  A value
 * survives if it can be cast, and casting it back gives an equal one.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "errors/catch.h"
#include "values/number/number.h"
#include "values/number/powers.h"
#include "load/exact_casts.h"

struct CastTest
{
	ExprContext *context;
	ExprState *there;
	ExprState *back;   /* NULL if only an error can spoil a value */
	FmgrInfo *equals;  /* of the source's type */
	bool is_built_in;  /* no user's code runs, so an error can be caught */
	List *constraints; /* DomainConstraintStates */
	bool drops_date;   /* which no cast could bring back */
	const char *type_name;

	/* By scale: a number whose digits make less than this survives, and need not be tried. */
	int64 safe_below[MAX_DECIMAL_SCALE + 1];

	/* The value under test. */
	Datum value;
	NullableDatum cast;
	bool is_changed;
};

/* Each of these types holds every value of those before it. */
static int
integer_rank(Oid type)
{
	static const Oid types[] = {INT2OID, INT4OID, INT8OID, NUMERICOID};

	for (size_t i = 0; i < lengthof(types); i++)
		if (types[i] == type)
			return (int) i + 1;
	return 0;
}

static bool
keeps_every_value(Oid from, int32 from_typmod, Oid to, int32 to_typmod)
{
	if (to_typmod >= 0)
		return from == to && from_typmod == to_typmod;
	return from == to || to == TEXTOID || to == VARCHAROID ||
		   (integer_rank(from) > 0 && integer_rank(from) < integer_rank(to));
}

static void
find_safe_numbers(CastTest *test, Oid to, int32 to_typmod)
{
	DecimalShape shape = decimal_shape(to_typmod);

	if (to == INT2OID || to == INT4OID || to == INT8OID)
		test->safe_below[0] = PG_INT64_MAX >> (BITS_PER_BYTE * (sizeof(int64) - get_typlen(to)));
	if (to != NUMERICOID || shape.precision <= shape.scale)
		return;
	for (int scale = 0; scale <= Min(shape.scale, MAX_DECIMAL_SCALE); scale++)
		test->safe_below[scale] =
			(int64) powers_of_ten[Min(shape.precision - shape.scale + scale, MAX_DECIMAL_SCALE)];
}

static bool
is_safe_number(const CastTest *test, const ValueVector *vector, int row)
{
	int scale = vector->kind == VECTOR_DECIMAL ? vector->scales[row] : 0;
	int64 limit = scale != SCALE_BOXED ? test->safe_below[scale] : 0;

	return limit > 0 && vector->integers[row] < limit && vector->integers[row] > -limit;
}

static Node *
input_of_type(Oid type)
{
	CaseTestExpr *input = makeNode(CaseTestExpr);

	input->typeId = type;
	input->typeMod = -1;
	input->collation = get_typcollation(type);
	return (Node *) input;
}

/* NULL if the way back is not known, or would tell nothing. */
static Node *
cast_back(Oid from, Oid to)
{
	CoerceViaIO *through_text;

	/* A string that is too long is an error, but for spaces at its end.  Only a name is cut. */
	if (TypeCategory(to) == TYPCATEGORY_STRING && to != NAMEOID)
		return NULL;
	if ((to != FLOAT4OID && to != FLOAT8OID) || (from != NUMERICOID && from != FLOAT8OID))
		return coerce_to_target_type(NULL, input_of_type(to), to, from, -1, COERCION_EXPLICIT,
									 COERCE_IMPLICIT_CAST, -1);

	/* No float is exactly 0.1.  It has kept the number if it prints as that. */
	through_text = makeNode(CoerceViaIO);
	through_text->arg = (Expr *) input_of_type(to);
	through_text->resulttype = from;
	return (Node *) through_text;
}

static bool
is_users_function(Oid function_id, void *context)
{
	return function_id >= FirstNormalObjectId;
}

/* A domain's constraints are users' code too. */
static bool
runs_users_code(Node *node, void *context)
{
	return node != NULL &&
		   (IsA(node, CoerceToDomain) || check_functions_in_node(node, is_users_function, NULL) ||
			expression_tree_walker(node, runs_users_code, context));
}

static ExprState *
prepare(Node *cast)
{
	assign_expr_collations(NULL, cast);
	return ExecInitExpr(expression_planner((Expr *) cast), NULL);
}

static List *
constraints_of(Oid domain)
{
	DomainConstraintRef *reference = palloc(sizeof(DomainConstraintRef));

	InitDomainConstraintRef(domain, reference, CurrentMemoryContext, true);
	return reference->constraints;
}

CastTest *
cast_test_create(Form_pg_attribute from, Form_pg_attribute to, bool minds_domain)
{
	int32 from_typmod = from->atttypmod;
	int32 to_typmod = to->atttypmod;
	Oid from_type = getBaseTypeAndTypmod(from->atttypid, &from_typmod);
	Oid to_type = getBaseTypeAndTypmod(to->atttypid, &to_typmod);
	bool is_exact = keeps_every_value(from_type, from_typmod, to_type, to_typmod);
	TypeCacheEntry *source = lookup_type_cache(from_type, TYPECACHE_EQ_OPR_FINFO);
	CastTest *test = palloc0(sizeof(CastTest));
	Node *there = coerce_to_target_type(NULL, input_of_type(from_type), from_type, to_type,
										to_typmod, COERCION_ASSIGNMENT, COERCE_IMPLICIT_CAST, -1);
	Node *back = !is_exact && OidIsValid(source->eq_opr) ? cast_back(from_type, to_type) : NULL;

	if (minds_domain && to->atttypid != to_type && to->atttypid != from->atttypid)
		test->constraints = constraints_of(to->atttypid);
	if (is_exact && test->constraints == NIL)
		return NULL;

	if (integer_rank(from_type) > 0 && test->constraints == NIL)
		find_safe_numbers(test, to_type, to_typmod);
	test->drops_date = (from_type == TIMESTAMPOID || from_type == TIMESTAMPTZOID) &&
					   (to_type == TIMEOID || to_type == TIMETZOID);
	test->context = CreateStandaloneExprContext();
	test->is_built_in = from_type < FirstNormalObjectId && !runs_users_code(there, NULL) &&
						!runs_users_code(back, NULL);
	test->there = prepare(there);
	test->back = back != NULL ? prepare(back) : NULL;
	test->equals = &source->eq_opr_finfo;
	test->type_name = format_type_with_typemod(to->atttypid, to->atttypmod);
	return test;
}

static Datum
apply(CastTest *test, ExprState *cast, Datum value, bool *isnull)
{
	test->context->caseValue_datum = value;
	test->context->caseValue_isNull = false;
	return ExecEvalExpr(cast, test->context, isnull);
}

static void
cast_there_and_back(void *arg)
{
	CastTest *test = arg;
	Datum returned;

	test->cast.value = apply(test, test->there, test->value, &test->cast.isnull);
	test->is_changed = test->cast.isnull || test->drops_date;
	if (test->is_changed || test->back == NULL)
		return;
	returned = apply(test, test->back, test->cast.value, &test->is_changed);
	test->is_changed =
		test->is_changed ||
		!DatumGetBool(FunctionCall2Coll(test->equals, C_COLLATION_OID, test->value, returned));
}

/* The SQLSTATE with which the cast fails or changes the value, or 0. */
static int
try_cast(CastTest *test)
{
	ErrorData *error = NULL;

	if (test->is_built_in)
		error = catch_error(cast_there_and_back, test);
	else
		cast_there_and_back(test);

	if (error == NULL)
		return test->is_changed ? ERRCODE_ERROR_IN_ASSIGNMENT : 0;

	/* The server calls it unsupported to cast a numeric's NaN or infinity to an integer. */
	if (error->sqlerrcode == ERRCODE_FEATURE_NOT_SUPPORTED)
		return ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE;
	if (ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_DATA_EXCEPTION)
		ReThrowError(error);
	return error->sqlerrcode;
}

static bool
meets_constraints(CastTest *test)
{
	ListCell *cell;

	test->context->domainValue_datum = test->cast.value;
	test->context->domainValue_isNull = test->cast.isnull;
	foreach (cell, test->constraints)
	{
		const DomainConstraintState *constraint = lfirst(cell);

		if (constraint->constrainttype == DOM_CONSTRAINT_NOTNULL
				? test->cast.isnull
				: !ExecCheck(constraint->check_exprstate, test->context))
			return false;
	}
	return true;
}

static pg_noinline const RecordRefusal *
try_value(CastTest *test, const ValueVector *vector, int row)
{
	MemoryContext caller = MemoryContextSwitchTo(test->context->ecxt_per_tuple_memory);
	RecordRefusal *refusal;
	int sqlstate;

	test->value = vector->nulls[row] ? (Datum) 0 : vector_datum(vector, row);
	test->cast.isnull = true;
	sqlstate = vector->nulls[row] ? 0 : try_cast(test);
	if (sqlstate == 0 && !meets_constraints(test))
		sqlstate = ERRCODE_CHECK_VIOLATION;
	MemoryContextSwitchTo(caller);
	ResetExprContext(test->context);
	if (sqlstate == 0)
		return NULL;

	refusal = palloc(sizeof(RecordRefusal));
	*refusal = (RecordRefusal){
		.sqlstate = sqlstate,
		.reason = psprintf("not one that the target's type %s holds unchanged", test->type_name),
		.advice =
			"Give the target's column a type that holds it or, to have it rounded, give the "
			"source's column a scale or precision. To load the other rows, pass a table as rejects."};
	return refusal;
}

const RecordRefusal *
cast_test_run(CastTest *test, const ValueVector *vector, int row)
{
	return is_safe_number(test, vector, row) ? NULL : try_value(test, vector, row);
}
