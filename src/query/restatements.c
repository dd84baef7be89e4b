/*
 * restatements.c
 *		Expressions that have no vector form, said in others that have one.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "query/function_kernels.h"
#include "query/restatements.h"

#define MAX_REPEATED_CALLS 4

/* Each part is a pass over the batch, and has vectors of its own. */
#define MAX_PARTS 16

static bool
is_dear(Node *node, void *calls)
{
	List *arguments;
	Oid function;

	if (node == NULL || IsA(node, Var) || IsA(node, Const) || IsA(node, Param))
		return false;
	if (!IsA(node, List) && !IsA(node, RelabelType))
	{
		function = called_function(node, &arguments);
		if (kernel_for_function(function) == NULL || ++*(int *) calls > MAX_REPEATED_CALLS)
			return true;
	}
	return expression_tree_walker(node, is_dear, calls);
}

bool
is_cheap_to_repeat(Expr *expr)
{
	int calls = 0;

	return !is_dear((Node *) expr, &calls);
}

Expr *
make_test_call(Oid operator, Expr * left, Expr *right, Oid collation)
{
	Expr *call = make_opclause(operator, BOOLOID, false, left, right, InvalidOid, collation);

	set_opfuncid((OpExpr *) call);
	return call;
}

Expr *
make_is_null(Expr *operand)
{
	NullTest *test = makeNode(NullTest);

	test->arg = operand;
	test->nulltesttype = IS_NULL;
	test->location = -1;
	return (Expr *) test;
}

static Expr *
make_text(const char *text)
{
	return (Expr *) makeConst(TEXTOID, -1, DEFAULT_COLLATION_OID, -1, CStringGetTextDatum(text),
							  false, false);
}

static bool
is_known_value(Node *node)
{
	return IsA(node, Const) && !((Const *) node)->constisnull;
}

static Expr *
join_tests(BoolExprType type, List *tests)
{
	return list_length(tests) == 1 ? linitial(tests) : makeBoolExpr(type, tests, -1);
}

/* Right for an equality that is NULL only where an operand is, as those with a vector form are. */
static Expr *
restate_distinct(DistinctExpr *distinct)
{
	Expr *left = linitial(distinct->args);
	Expr *right = lsecond(distinct->args);
	BooleanTest *differs = makeNode(BooleanTest);
	Expr *both_null = make_andclause(list_make2(make_is_null(left), make_is_null(right)));

	if (!is_cheap_to_repeat(left) || !is_cheap_to_repeat(right))
		return NULL;
	differs->arg = make_test_call(distinct->opno, left, right, distinct->inputcollid);
	differs->booltesttype = IS_NOT_TRUE;
	differs->location = -1;
	return make_andclause(list_make2(differs, make_notclause(both_null)));
}

/* LIKE ANY, > ALL and their kin, over a short array. */
static Expr *
restate_array_test(ScalarArrayOpExpr *test)
{
	Const *constant = lsecond(test->args);
	List *parts = NIL;
	ArrayType *array;
	ArrayIterator iterator;
	int count;
	int16 length;
	bool by_value;
	Datum value;
	bool isnull;

	if (!is_known_value((Node *) constant) || !is_cheap_to_repeat(linitial(test->args)))
		return NULL;
	array = DatumGetArrayTypeP(constant->constvalue);
	count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	if (count == 0 || count > MAX_PARTS)
		return NULL;

	get_typlenbyval(ARR_ELEMTYPE(array), &length, &by_value);
	iterator = array_create_iterator(array, 0, NULL);
	while (array_iterate(iterator, &value, &isnull))
	{
		Const *element = makeConst(ARR_ELEMTYPE(array), -1, constant->constcollid, length, value,
								   isnull, by_value);

		parts = lappend(parts, make_test_call(test->opno, linitial(test->args), (Expr *) element,
											  test->inputcollid));
	}
	return join_tests(test->useOr ? OR_EXPR : AND_EXPR, parts);
}

/*
 * Moves past one alternative of a regular expression, and gives its LIKE pattern.  NULL unless it
 * has only plain characters, dots, ".*", ".+" and anchors.
 */
static char *
take_alternative(const char **regex)
{
	const char *at = *regex + (**regex == '^');
	bool is_anchored = false;
	StringInfoData pattern;

	initStringInfo(&pattern);
	if (**regex != '^')
		appendStringInfoChar(&pattern, '%');
	for (; *at != '\0' && *at != '|'; at++)
	{
		if (is_anchored || strchr("^[]()*+?{}", *at) != NULL)
			return NULL;
		if (*at == '$')
			is_anchored = true;
		else if (*at == '.' && (at[1] == '*' || at[1] == '+'))
			appendStringInfoString(&pattern, *++at == '*' ? "%" : "_%");
		else if (*at == '.')
			appendStringInfoChar(&pattern, '_');
		else if (*at != '\\' || (*++at != '\0' && strchr("\\^$.|[]()*+?{}-/", *at) != NULL))
			appendStringInfo(&pattern, strchr("%_\\", *at) != NULL ? "\\%c" : "%c", *at);
		else
			return NULL;
	}
	if (!is_anchored)
		appendStringInfoChar(&pattern, '%');
	*regex = at;
	return pattern.data;
}

/* Not for ~*, whose idea of case is not ILIKE's. */
static Expr *
restate_regex(OpExpr *match)
{
	Oid function = get_opcode(match->opno);
	List *parts = NIL;
	const char *regex;
	Expr *any;

	if ((function != F_TEXTREGEXEQ && function != F_TEXTREGEXNE) ||
		!is_known_value(lsecond(match->args)) || !is_cheap_to_repeat(linitial(match->args)))
		return NULL;
	regex = TextDatumGetCString(lsecond_node(Const, match->args)->constvalue);
	do
	{
		char *pattern = take_alternative(&regex);

		if (pattern == NULL || list_length(parts) == MAX_PARTS)
			return NULL;
		parts = lappend(parts, make_test_call(OID_TEXT_LIKE_OP, linitial(match->args),
											  make_text(pattern), match->inputcollid));
	} while (*regex++ == '|');
	any = join_tests(OR_EXPR, parts);
	return function == F_TEXTREGEXEQ ? any : make_notclause(any);
}

Expr *
restate_condition(Expr *expr)
{
	if (IsA(expr, DistinctExpr))
		return restate_distinct((DistinctExpr *) expr);
	if (IsA(expr, ScalarArrayOpExpr))
		return restate_array_test((ScalarArrayOpExpr *) expr);
	return IsA(expr, OpExpr) ? restate_regex((OpExpr *) expr) : NULL;
}

static Expr *
make_text_call(Oid function, Expr *left, Expr *right)
{
	return (Expr *) makeFuncExpr(function, TEXTOID, list_make2(left, right), DEFAULT_COLLATION_OID,
								 DEFAULT_COLLATION_OID, COERCE_EXPLICIT_CALL);
}

/* As its type's output function writes it.  NULL unless that is free, or has a kernel. */
static Expr *
as_text(Expr *value)
{
	Oid type = exprType((Node *) value);
	CoerceViaIO *cast = makeNode(CoerceViaIO);
	List *arguments;

	if (type == TEXTOID || type == VARCHAROID || type == BPCHAROID)
		return (Expr *) makeRelabelType(value, TEXTOID, -1, DEFAULT_COLLATION_OID,
										COERCE_IMPLICIT_CAST);
	if (type == UNKNOWNOID && IsA(value, Const))
		return is_known_value((Node *) value)
				   ? make_text(DatumGetCString(((Const *) value)->constvalue))
				   : (Expr *) makeNullConst(TEXTOID, -1, DEFAULT_COLLATION_OID);
	cast->arg = value;
	cast->resulttype = TEXTOID;
	cast->resultcollid = DEFAULT_COLLATION_OID;
	cast->location = -1;
	return kernel_for_function(called_function((Node *) cast, &arguments)) ? (Expr *) cast : NULL;
}

/* concat_ws puts its separator before each part that is not NULL, and then cuts the first off. */
Expr *
restate_concatenation(Expr *expr)
{
	FuncExpr *call = (FuncExpr *) expr;
	Const *separator = NULL;
	Expr *whole = NULL;
	ListCell *cell;

	if (!IsA(expr, FuncExpr) || (call->funcid != F_CONCAT && call->funcid != F_CONCAT_WS) ||
		call->funcvariadic || list_length(call->args) > MAX_PARTS)
		return expr;
	if (call->funcid == F_CONCAT_WS && !is_known_value((Node *) (separator = linitial(call->args))))
		return expr;

	for_each_from (cell, call->args, separator != NULL)
	{
		Expr *part = as_text(lfirst(cell));
		CoalesceExpr *or_empty = makeNode(CoalesceExpr);

		if (part == NULL)
			return expr;
		if (separator != NULL)
			part = make_text_call(F_TEXTCAT, (Expr *) separator, part);
		or_empty->coalescetype = TEXTOID;
		or_empty->coalescecollid = DEFAULT_COLLATION_OID;
		or_empty->args = list_make2(part, make_text(""));
		or_empty->location = -1;
		whole = whole ? make_text_call(F_TEXTCAT, whole, (Expr *) or_empty) : (Expr *) or_empty;
	}
	if (separator == NULL)
		return whole;

	int32 start = DatumGetInt32(DirectFunctionCall1(textlen, separator->constvalue)) + 1;

	return make_text_call(F_SUBSTR_TEXT_INT4, whole,
						  (Expr *) makeConst(INT4OID, -1, InvalidOid, sizeof(int32),
											 Int32GetDatum(start), false, true));
}
