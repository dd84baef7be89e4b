/*
 * arithmetic.c
 *		Kernels for integers and floats.
 *
 * Each family of types has one loop, which is inlined into a kernel for each operation.  The loops
 * gather their failures in a flag instead of leaving early, which keeps them free of branches.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "fmgr.h"
#include "utils/fmgroids.h"

#include "query/arithmetic.h"
#include "query/function_kernels.h"

static pg_attribute_always_inline bool
integer_loop(Operation operation, KernelCall *call, const Selection *rows, ValueVector *out)
{
	const int64 *lefts = call->args[0]->integers;
	const int64 *rights = call->args[1] ? call->args[1]->integers : lefts;
	int64 *results = out->integers;
	int64 highest = out->type == INT2OID   ? PG_INT16_MAX
					: out->type == INT4OID ? PG_INT32_MAX
										   : PG_INT64_MAX;
	uint64 magnitudes = 0;
	bool failed = false;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		int64 result = 0;

		failed |= integer_operation_fails(operation, lefts[row], rights[row], &result);
		magnitudes |= result < 0 ? ~result : result;
		results[row] = result;
	}
	return !failed && magnitudes <= (uint64) highest;
}

/*
 * A double has over twice a real's digits, so rounding its sum, product or quotient again gives
 * just what arithmetic on reals would.
 */
static pg_attribute_always_inline bool
float_loop(Operation operation, KernelCall *call, const Selection *rows, ValueVector *out)
{
	const double *lefts = call->args[0]->floats;
	const double *rights = call->args[1] ? call->args[1]->floats : lefts;
	double *results = out->floats;
	bool is_real = out->type == FLOAT4OID;
	bool failed = false;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		double a = lefts[row];
		double b = rights[row];
		double result = operation == OP_ADD        ? a + b
						: operation == OP_SUBTRACT ? a - b
						: operation == OP_MULTIPLY ? a * b
						: operation == OP_DIVIDE   ? a / b
						: operation == OP_NEGATE   ? -a
						: operation == OP_ABSOLUTE ? fabs(a)
												   : a;

		if (is_real)
			result = (float) result;

		/* An operand that is NaN or infinite raises no error, unless it is divided by zero. */
		failed |= !isfinite(result) & (isfinite(a) != 0) & (isfinite(b) != 0);
		if (operation == OP_DIVIDE)
			failed |= b == 0;
		if (operation == OP_MULTIPLY || operation == OP_DIVIDE || operation == OP_CAST)
			failed |= (result == 0) & (a != 0) & (b != 0);
		results[row] = result;
	}
	return !failed;
}

DEFINE_KERNEL(add_integers, integer_loop, OP_ADD)
DEFINE_KERNEL(subtract_integers, integer_loop, OP_SUBTRACT)
DEFINE_KERNEL(multiply_integers, integer_loop, OP_MULTIPLY)
DEFINE_KERNEL(divide_integers, integer_loop, OP_DIVIDE)
DEFINE_KERNEL(modulo_integers, integer_loop, OP_MODULO)
DEFINE_KERNEL(negate_integers, integer_loop, OP_NEGATE)
DEFINE_KERNEL(absolute_integers, integer_loop, OP_ABSOLUTE)
DEFINE_KERNEL(cast_integers, integer_loop, OP_CAST)
DEFINE_KERNEL(add_floats, float_loop, OP_ADD)
DEFINE_KERNEL(subtract_floats, float_loop, OP_SUBTRACT)
DEFINE_KERNEL(multiply_floats, float_loop, OP_MULTIPLY)
DEFINE_KERNEL(divide_floats, float_loop, OP_DIVIDE)
DEFINE_KERNEL(negate_floats, float_loop, OP_NEGATE)
DEFINE_KERNEL(absolute_floats, float_loop, OP_ABSOLUTE)
DEFINE_KERNEL(cast_floats, float_loop, OP_CAST)

static bool
integers_to_floats(KernelCall *call, const Selection *rows, ValueVector *out)
{
	const int64 *values = call->args[0]->integers;
	double *results = out->floats;
	bool is_real = out->type == FLOAT4OID;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];

		results[row] = is_real ? (float) values[row] : (double) values[row];
	}
	return true;
}

/*
 * For a function that takes less time than a memo's look-up, or whose inputs seldom repeat.  Its
 * arguments and result must be of types that a vector holds just as a Datum does.
 */
static bool
call_server(KernelCall *call, const Selection *rows, ValueVector *out)
{
	LOCAL_FCINFO(fcinfo, MAX_KERNEL_ARGUMENTS);
	FmgrInfo function;

	fmgr_info(call->function, &function);
	InitFunctionCallInfoData(*fcinfo, &function, function.fn_nargs, InvalidOid, NULL, NULL);
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];

		for (int arg = 0; arg < function.fn_nargs; arg++)
			fcinfo->args[arg] = (NullableDatum){call->args[arg]->datums[row], false};
		out->datums[row] = FunctionCallInvoke(fcinfo);
		if (fcinfo->isnull)
			return false;
	}
	return true;
}

const KernelEntry arithmetic_kernels[] = {
	{add_integers,
	 {F_INT2PL, F_INT24PL, F_INT28PL, F_INT42PL, F_INT4PL, F_INT48PL, F_INT82PL, F_INT84PL,
	  F_INT8PL}},
	{subtract_integers,
	 {F_INT2MI, F_INT24MI, F_INT28MI, F_INT42MI, F_INT4MI, F_INT48MI, F_INT82MI, F_INT84MI,
	  F_INT8MI}},
	{multiply_integers,
	 {F_INT2MUL, F_INT24MUL, F_INT28MUL, F_INT42MUL, F_INT4MUL, F_INT48MUL, F_INT82MUL, F_INT84MUL,
	  F_INT8MUL}},
	{divide_integers,
	 {F_INT2DIV, F_INT24DIV, F_INT28DIV, F_INT42DIV, F_INT4DIV, F_INT48DIV, F_INT82DIV, F_INT84DIV,
	  F_INT8DIV}},
	{modulo_integers,
	 {F_INT2MOD, F_INT4MOD, F_INT8MOD, F_MOD_INT2_INT2, F_MOD_INT4_INT4, F_MOD_INT8_INT8}},
	{negate_integers, {F_INT2UM, F_INT4UM, F_INT8UM}},
	{absolute_integers, {F_ABS_INT2, F_ABS_INT4, F_ABS_INT8}},
	{cast_integers,
	 {F_INT2_INT4, F_INT2_INT8, F_INT4_INT2, F_INT4_INT8, F_INT8_INT2, F_INT8_INT4, F_INT4_BOOL}},
	{add_floats, {F_FLOAT4PL, F_FLOAT48PL, F_FLOAT84PL, F_FLOAT8PL}},
	{subtract_floats, {F_FLOAT4MI, F_FLOAT48MI, F_FLOAT84MI, F_FLOAT8MI}},
	{multiply_floats, {F_FLOAT4MUL, F_FLOAT48MUL, F_FLOAT84MUL, F_FLOAT8MUL}},
	{divide_floats, {F_FLOAT4DIV, F_FLOAT48DIV, F_FLOAT84DIV, F_FLOAT8DIV}},
	{negate_floats, {F_FLOAT4UM, F_FLOAT8UM}},
	{absolute_floats, {F_ABS_FLOAT4, F_ABS_FLOAT8}},
	{cast_floats, {F_FLOAT4_FLOAT8, F_FLOAT8_FLOAT4}},
	{integers_to_floats,
	 {F_FLOAT4_INT2, F_FLOAT4_INT4, F_FLOAT4_INT8, F_FLOAT8_INT2, F_FLOAT8_INT4, F_FLOAT8_INT8}},
	{call_server, {F_INT2_FLOAT8, F_INT4_FLOAT8, F_INT8_FLOAT8}},
	{call_server, {F_INT4AND, F_INT8AND, F_INT4OR, F_INT8OR, F_INT4SHR, F_INT8SHR}},
	{call_server,
	 {F_FLOOR_FLOAT8, F_CEIL_FLOAT8, F_CEILING_FLOAT8, F_ROUND_FLOAT8, F_TRUNC_FLOAT8,
	  F_SIGN_FLOAT8}},
	{call_server,
	 {F_SQRT_FLOAT8, F_POWER_FLOAT8_FLOAT8, F_POW_FLOAT8_FLOAT8, F_DPOW, F_EXP_FLOAT8, F_LN_FLOAT8,
	  F_LOG_FLOAT8, F_LOG10_FLOAT8}},
	{call_server, {F_RADIANS, F_DEGREES, F_SIN, F_COS, F_TAN, F_ASIN, F_ACOS, F_ATAN, F_ATAN2}},
	{call_server,
	 {F_WIDTH_BUCKET_FLOAT8_FLOAT8_FLOAT8_INT4, F_TO_TIMESTAMP_FLOAT8, F_TIME_TIMESTAMP,
	  F_DATE_BIN_INTERVAL_TIMESTAMP_TIMESTAMP, F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ}},
	{NULL},
};
