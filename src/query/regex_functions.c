/*
 * regex_functions.c
 *		Kernels that replace and extract by a regular expression.
 *
 * A text that regex_search.h leaves undecided goes to the server's function.  If those are many, so does
 * the batch, since the server's results are then remembered.
 */
#include "postgres.h"

#include "fmgr.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"

#include "query/function_kernels.h"
#include "query/regex_search.h"
#include "values/text.h"

/* Trying each start is quadratic at worst, where the server's search is linear. */
#define STEPS_PER_BYTE 64
#define MAX_TEXT_BYTES (1024 * 1024)

#define MAX_UNDECIDED_SHARE 0.25

/* What a call keeps, for as long as its arguments after the first stay the same. */
typedef struct RegexCall
{
	MemoryContext memory;
	CsvField arguments[MAX_KERNEL_ARGUMENTS];
	int64 rows_seen;
	RegexSearch *search; /* NULL at first, and if the server must do it */
	bool is_global;
} RegexCall;

static bool
has_same_arguments(const RegexCall *regex, const KernelCall *call, int row)
{
	for (int i = 1; i < MAX_KERNEL_ARGUMENTS && call->args[i] != NULL; i++)
	{
		CsvField now = call->args[i]->texts[row];

		if (now.len != regex->arguments[i].len ||
			memcmp(now.text, regex->arguments[i].text, now.len) != 0)
			return false;
	}
	return true;
}

static RegexCall *
start_afresh(KernelCall *call, int row)
{
	MemoryContext memory = AllocSetContextCreate(call->memory, "CSV regex", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	RegexCall *regex = palloc0(sizeof(RegexCall));

	if (call->state != NULL)
		MemoryContextDelete(((RegexCall *) call->state)->memory);
	regex->memory = memory;
	for (int i = 1; i < MAX_KERNEL_ARGUMENTS; i++)
	{
		CsvField text = call->args[i] != NULL ? call->args[i]->texts[row] : empty_field();

		regex->arguments[i] = (CsvField){pnstrdup(text.text, text.len), text.len};
	}
	MemoryContextSwitchTo(caller);
	return call->state = regex;
}

static void
compile_call(RegexCall *regex, const KernelCall *call)
{
	MemoryContext caller = MemoryContextSwitchTo(regex->memory);
	const char *flags = regex->arguments[3].text;
	bool wants_groups =
		call->function == F_SUBSTRING_TEXT_TEXT || strchr(regex->arguments[2].text, '\\') != NULL;

	regex->is_global = strchr(flags, 'g') != NULL;
	if (strspn(flags, "gi") == strlen(flags))
		regex->search = regex_search_create(regex->arguments[1], strchr(flags, 'i') != NULL,
											call->collation, wants_groups);
	MemoryContextSwitchTo(caller);
}

/* NULL if the batch is the server's. */
static const RegexCall *
prepare_call(KernelCall *call, const Selection *rows)
{
	RegexCall *regex = call->state;

	for (int i = 1; i < MAX_KERNEL_ARGUMENTS; i++)
		if (call->args[i] != NULL && !call->is_constant[i])
			return NULL;
	if (regex == NULL || !has_same_arguments(regex, call, rows->rows[0]))
		regex = start_afresh(call, rows->rows[0]);
	if (regex->rows_seen < ROWS_BEFORE_COMPILING &&
		(regex->rows_seen += rows->count) >= ROWS_BEFORE_COMPILING)
		compile_call(regex, call);
	return regex->search != NULL ? regex : NULL;
}

static int
budget_for(CsvField text)
{
	return text.len <= MAX_TEXT_BYTES ? STEPS_PER_BYTE * ((int) text.len + 1) : -1;
}

static bool
ask_server(const KernelCall *call, const Selection *undecided, int row_count, ValueVector *out)
{
	LOCAL_FCINFO(arguments, MAX_KERNEL_ARGUMENTS);
	FmgrInfo function;

	if (undecided->count > MAX_UNDECIDED_SHARE * row_count)
		return false;
	fmgr_info(call->function, &function);
	for (int i = 0; i < undecided->count; i++)
	{
		int row = undecided->rows[i];
		Datum result;

		InitFunctionCallInfoData(*arguments, &function, function.fn_nargs, call->collation, NULL,
								 NULL);
		for (int place = 0; place < function.fn_nargs; place++)
			arguments->args[place] = (NullableDatum){vector_datum(call->args[place], row), false};
		result = FunctionCallInvoke(arguments);
		vector_store(out, row, result, arguments->isnull);
	}
	return true;
}

static inline CsvField
part_of(CsvField text, int start, int end)
{
	return (CsvField){text.text + start, end - start};
}

static bool
extract_matches(KernelCall *call, const Selection *rows, ValueVector *out)
{
	const RegexCall *regex = prepare_call(call, rows);
	Selection undecided = {0};
	RegexFinding finding = {0};
	int group;

	if (regex == NULL)
		return false;
	group = regex_search_has_groups(regex->search);
	for (int i = 0; i < rows->count; i++)
	{
		int row = rows->rows[i];
		CsvField text = call->args[0]->texts[row];
		int end = regex_search(regex->search, text, 0, &(int){budget_for(text)}, &finding);

		CHECK_FOR_INTERRUPTS();
		if (end == REGEX_UNDECIDED)
			undecided.rows[undecided.count++] = row;
		else if (end == REGEX_NO_MATCH)
			vector_store(out, row, 0, true);
		else
			out->texts[row] = part_of(text, finding.starts[group], finding.ends[group]);
	}
	return ask_server(call, &undecided, rows->count, out);
}

static inline void
append_part(StringInfo result, CsvField text, int start, int end)
{
	if (end > start)
		appendBinaryStringInfoNT(result, text.text + start, end - start);
}

/* \1 to \9 and \& stand for parts of the match, and \\ for a backslash.  Any other stays as it is. */
static void
append_replacement(StringInfo result, const char *replacement, CsvField text,
				   const RegexFinding *finding)
{
	for (const char *at = replacement; *at != '\0'; at++)
	{
		if (*at == '\\' && (at[1] == '&' || (at[1] >= '1' && at[1] <= '9')))
		{
			int group = *++at == '&' ? 0 : *at - '0';

			append_part(result, text, finding->starts[group], finding->ends[group]);
			continue;
		}
		at += *at == '\\' && at[1] == '\\';
		appendStringInfoCharMacro(result, *at);
	}
}

/* False if it is undecided. */
static bool
append_replaced(StringInfo result, const RegexCall *regex, CsvField text)
{
	RegexFinding finding = {0};
	int budget = budget_for(text);
	int copied = 0;
	int from = 0;
	int end;

	do
	{
		end = regex_search(regex->search, text, from, &budget, &finding);
		if (end < 0)
			break;
		append_part(result, text, copied, finding.starts[0]);
		append_replacement(result, regex->arguments[2].text, text, &finding);
		copied = end;
		from = end + (end == finding.starts[0]);
	} while (regex->is_global && (size_t) result->len <= MAX_BATCH_BYTES);
	append_part(result, text, copied, end == REGEX_UNDECIDED ? 0 : (int) text.len);
	return end != REGEX_UNDECIDED;
}

static bool
replace_by_regex(KernelCall *call, const Selection *rows, ValueVector *out)
{
	const RegexCall *regex = prepare_call(call, rows);
	Selection undecided = {0};
	int starts[MAX_BATCH_ROWS + 1] = {0};
	StringInfoData results;
	char *padded;

	if (regex == NULL)
		return false;
	initStringInfo(&results);
	for (int i = 0; i < rows->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (!append_replaced(&results, regex, call->args[0]->texts[rows->rows[i]]))
			undecided.rows[undecided.count++] = rows->rows[i];
		if ((size_t) results.len > MAX_BATCH_BYTES)
			return false;
		starts[i + 1] = results.len;
	}
	padded = memcpy(allocate_padded(results.len), results.data, results.len);
	for (int i = 0; i < rows->count; i++)
		out->texts[rows->rows[i]] = (CsvField){padded + starts[i], starts[i + 1] - starts[i]};
	return ask_server(call, &undecided, rows->count, out);
}

const KernelEntry regex_kernels[] = {
	{extract_matches, {F_SUBSTRING_TEXT_TEXT, F_REGEXP_SUBSTR_TEXT_TEXT}},
	{replace_by_regex, {F_REGEXP_REPLACE_TEXT_TEXT_TEXT, F_REGEXP_REPLACE_TEXT_TEXT_TEXT_TEXT}},
	{NULL},
};
