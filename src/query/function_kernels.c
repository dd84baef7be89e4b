/*
 * function_kernels.c
 *		Finds the kernel of a function.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "query/function_kernels.h"

static Oid
function_of_cast(const CoerceViaIO *cast)
{
	Oid source = exprType((Node *) cast->arg);
	Oid function = InvalidOid;
	Oid parameter;
	bool is_varlena;

	if (cast->resulttype == TEXTOID || cast->resulttype == VARCHAROID)
		getTypeOutputInfo(source, &function, &is_varlena);
	else if (source == TEXTOID || source == VARCHAROID)
		getTypeInputInfo(cast->resulttype, &function, &parameter);
	return function;
}

Oid
called_function(Node *node, List **arguments)
{
	switch (nodeTag(node))
	{
		case T_FuncExpr:
			*arguments = ((FuncExpr *) node)->args;
			return ((FuncExpr *) node)->funcid;
		case T_OpExpr:
			*arguments = ((OpExpr *) node)->args;
			return get_opcode(((OpExpr *) node)->opno);
		case T_CoerceViaIO:
			*arguments = list_make1(((CoerceViaIO *) node)->arg);
			return function_of_cast((CoerceViaIO *) node);
		default:
			return InvalidOid;
	}
}

const KernelEntry *
kernel_for_function(Oid function)
{
	static const KernelEntry *const tables[] = {
		arithmetic_kernels, decimal_kernels, quotient_kernels, regex_kernels,
		calendar_kernels,   text_kernels,    text_cast_kernels};

	if (!OidIsValid(function))
		return NULL;
	for (size_t i = 0; i < lengthof(tables); i++)
		for (const KernelEntry *entry = tables[i]; entry->kernel != NULL; entry++)
			for (int j = 0; j < MAX_FUNCTIONS_PER_KERNEL; j++)
				if (entry->functions[j] == function)
					return entry;
	return NULL;
}
