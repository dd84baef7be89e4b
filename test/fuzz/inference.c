/*
 * inference.c
 *		Takes each line as a header name and as a value: the name must be safe unquoted, and the
 * type inferred from the values must read them all.
 */
#include "postgres.h"

#include "parser/parser.h"

#include "harness/fuzz.h"
#include "infer/naming.h"
#include "infer/type_result.h"
#include "scan/file_columns.h"

#define MAX_LINES 16

static void
check_name(HTAB *taken, const char *header)
{
	char *name = name_snake_case(header);
	CreateStmt *statement;

	if (name[0] == '\0')
		return;
	name = name_take_nearest(taken, name);

	PG_TRY();
	{
		List *parsed = raw_parser(psprintf("CREATE TABLE t (%s text)", name), RAW_PARSE_DEFAULT);

		statement = castNode(CreateStmt, linitial_node(RawStmt, parsed)->stmt);
	}
	PG_CATCH();
	{
		abort();
	}
	PG_END_TRY();
	if (strcmp(linitial_node(ColumnDef, statement->tableElts)->colname, name) != 0)
		abort();
}

static void
check_all_convert(Oid type, const ColumnSettings *column, const CsvField *values, int count)
{
	ValueSettings settings = partition_value_settings(&column->values);
	Converter *converter = converter_create(type, -1, &settings);
	ValueVector *vector = vector_create(type, 1);

	for (int i = 0; i < count; i++)
		require(convert_one(converter, values[i], SPELLING_POINT_ASSUMED, vector) == CONVERT_OK);
}

static void
check_type(const CsvField *values, int count)
{
	static const Selection only_row = {.count = 1};
	static const SourceFile file = {.entry.path = "/folder"};
	const Settings *settings = settings_from_options(NIL, InvalidOid);
	TypeInference *inference = type_inference_create(settings, true);
	Sample sample = {.input = {.selection = &only_row,
							   .spelling = SPELLING_POINT_ASSUMED,
							   .may_be_invalid = true},
					 .file = &file};
	InferredType inferred = {0};
	TypeResult result;

	do
	{
		inferred.unproven = false;
		for (int i = 0; i < count && inferred.kind != INFERRED_TEXT; i++)
		{
			sample.input.fields = &values[i];
			inferred_type_add(inference, &inferred, &sample);
		}
	} while (inferred.unproven);

	result = inferred_type_finish(settings, &inferred);
	if (strcmp(result.type, "text") != 0)
		check_all_convert(type_of_kind(inferred.kind),
						  settings_for_column(settings, result.options), values, count);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	HTAB *taken = name_set_create();
	char *rest = fuzz_string(data, size);
	CsvField values[MAX_LINES];
	int count = 0;

	while (rest != NULL && count < MAX_LINES)
	{
		char *line = strsep(&rest, "\n");
		size_t len = strlen(line);

		check_name(taken, line);
		values[count++] = (CsvField){fuzz_copy(line, len, CSV_PADDING), (uint32) len, 0};
	}
	check_type(values, count);
	return 0;
}
