/*
 * regex_functions.c
 *		Kernels that replace and extract by a regular expression.
 *
 * A text that regex_search.h leaves undecided goes to the server's function.
 */
#include "postgres.h"

#include "fmgr.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"

#include "compat.h"
#include "query/function_kernels.h"
#include "query/regex_search.h"
#include "values/text.h"

/* Trying each start is quadratic at worst, where the server's search is linear. */
#define STEPS_PER_BYTE 64
#define MAX_TEXT_BYTES (1024 * 1024)

typedef enum Outcome
{
	OUTCOME_TEXT,
	OUTCOME_NULL,
	OUTCOME_UNDECIDED
} Outcome;

/* What a call keeps, for as long as its arguments after the first stay the same. */
typedef struct RegexCall
{
	MemoryContext memory;
	CsvField arguments[MAX_KERNEL_ARGUMENTS];
	int64 rows_seen;
	RegexSearch *search; /* NULL at first, and if the server must do it */
	bool is_global;
	FmgrInfo function;
	MemoryContext scratch; /* for its calls */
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

	fmgr_info(call->function, &regex->function);
	regex->scratch = AllocSetContextCreate(regex->memory, "CSV regex call", ALLOCSET_SMALL_SIZES);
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

/* What the server's function allocates on the way is not left in a memo. */
static Outcome
append_servers(StringInfo result, const KernelCall *call, int row)
{
	RegexCall *regex = call->state;
	MemoryContext caller = MemoryContextSwitchTo(regex->scratch);
	LOCAL_FCINFO(arguments, MAX_KERNEL_ARGUMENTS);
	Datum value;
	text *string;

	MemoryContextReset(regex->scratch);
	InitFunctionCallInfoData(*arguments, &regex->function, regex->function.fn_nargs,
							 call->collation, NULL, NULL);
	for (int place = 0; place < regex->function.fn_nargs; place++)
		arguments->args[place] = (NullableDatum){vector_datum(call->args[place], row), false};
	value = FunctionCallInvoke(arguments);
	MemoryContextSwitchTo(caller);
	if (arguments->isnull)
		return OUTCOME_NULL;
	string = DatumGetTextPP(value);
	appendBinaryStringInfoNT(result, VARDATA_ANY(string), (int) VARSIZE_ANY_EXHDR(string));
	return OUTCOME_TEXT;
}

static inline void
append_part(StringInfo result, CsvField text, int start, int end)
{
	if (end > start)
		appendBinaryStringInfoNT(result, text.text + start, end - start);
}

static Outcome
append_match(StringInfo result, const RegexCall *regex, CsvField text)
{
	RegexFinding finding = {0};
	int group = regex_search_has_groups(regex->search);
	int end = regex_search(regex->search, text, 0, &(int){budget_for(text)}, &finding);

	if (end < 0)
		return end == REGEX_UNDECIDED ? OUTCOME_UNDECIDED : OUTCOME_NULL;
	append_part(result, text, finding.starts[group], finding.ends[group]);
	return OUTCOME_TEXT;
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

static Outcome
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
	append_part(result, text, copied, (int) text.len);
	return end == REGEX_UNDECIDED ? OUTCOME_UNDECIDED : OUTCOME_TEXT;
}

static pg_attribute_always_inline bool
compute_texts(Outcome (*append)(StringInfo, const RegexCall *, CsvField), KernelCall *call,
			  const Selection *rows, ValueVector *out)
{
	const RegexCall *regex = prepare_call(call, rows);
	int starts[MAX_BATCH_ROWS + 1] = {0};
	StringInfoData results;
	char *padded;

	if (regex == NULL)
		return false;
	initStringInfo(&results);
	for (int i = 0; i < rows->count; i++)
	{
		int row = rows->rows[i];
		Outcome outcome = append(&results, regex, call->args[0]->texts[row]);

		CHECK_FOR_INTERRUPTS();
		if (outcome == OUTCOME_UNDECIDED)
		{
			results.len = starts[i];
			outcome = append_servers(&results, call, row);
		}
		if ((size_t) results.len > MAX_BATCH_BYTES)
			return false;
		out->nulls[row] = outcome == OUTCOME_NULL;
		out->has_nulls |= out->nulls[row];
		starts[i + 1] = results.len;
	}
	padded = memcpy(allocate_padded(results.len), results.data, results.len);
	pfree(results.data);
	for (int i = 0; i < rows->count; i++)
		out->texts[rows->rows[i]] = (CsvField){padded + starts[i], starts[i + 1] - starts[i]};
	return true;
}

DEFINE_KERNEL(extract_matches, compute_texts, append_match)
DEFINE_KERNEL(replace_matches, compute_texts, append_replaced)

const KernelEntry regex_kernels[] = {
	{extract_matches, {F_SUBSTRING_TEXT_TEXT, F_REGEXP_SUBSTR_TEXT_TEXT}, .is_memoized = true},
	{replace_matches,
	 {F_REGEXP_REPLACE_TEXT_TEXT_TEXT, F_REGEXP_REPLACE_TEXT_TEXT_TEXT_TEXT},
	 .is_memoized = true},
	{NULL},
};
