/*
 * rescued_data.c
 *		The column _rescued_data: the fields of a record that no other column takes, as jsonb.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/jsonb.h"

#include "scan/rescued_data.h"

typedef struct RescuedField
{
	char *key;
	int field;
	bool is_named;
} RescuedField;

struct RescuedFields
{
	int count;
	RescuedField *fields; /* in the order in which jsonb keeps keys */
	JsonbPair *pairs;     /* of the row in hand */
};

static int
compare_keys(const void *left, const void *right)
{
	const char *a = ((const RescuedField *) left)->key;
	const char *b = ((const RescuedField *) right)->key;

	return strlen(a) != strlen(b) ? (int) strlen(a) - (int) strlen(b) : strcmp(a, b);
}

static int
compare_keys_and_fields(const void *left, const void *right)
{
	int order = compare_keys(left, right);

	return order != 0
			   ? order
			   : ((const RescuedField *) left)->field - ((const RescuedField *) right)->field;
}

/* A field without a name, or with that of an earlier one, is called as Spark would call it. */
static void
make_keys_distinct(RescuedFields *rescued)
{
	size_t size = rescued->count * sizeof(RescuedField);
	RescuedField *given;

	qsort(rescued->fields, rescued->count, sizeof(RescuedField), compare_keys_and_fields);
	given = memcpy(palloc(size), rescued->fields, size);
	for (int i = 0; i < rescued->count; i++)
	{
		RescuedField *field = &rescued->fields[i];

		if (field->is_named && (i == 0 || compare_keys(&given[i - 1], field) != 0))
			continue;
		field->key = psprintf("_c%d", field->field);
		while (bsearch(field, given, rescued->count, sizeof(RescuedField), compare_keys) != NULL)
			field->key = psprintf("%s_", field->key);
	}
	qsort(rescued->fields, rescued->count, sizeof(RescuedField), compare_keys);
}

RescuedFields *
rescued_fields_create(const Layout *layout, const List *fields)
{
	RescuedFields *rescued = palloc(sizeof(RescuedFields));

	rescued->count = list_length(fields);
	rescued->fields = palloc(rescued->count * sizeof(RescuedField));
	rescued->pairs = palloc(rescued->count * sizeof(JsonbPair));
	for (int i = 0; i < rescued->count; i++)
	{
		int field = list_nth_int(fields, i);
		const char *name =
			layout->has_header && field < layout->field_count ? layout->names[field] : "";

		rescued->fields[i] =
			(RescuedField){text_for_server(name, strlen(name)), field, name[0] != '\0'};
	}
	make_keys_distinct(rescued);
	return rescued;
}

static JsonbValue
json_string(char *text)
{
	return (JsonbValue){.type = jbvString, .val.string = {.len = (int) strlen(text), .val = text}};
}

/* Fills in the pairs for the one selected row, and returns their number. */
static int
collect_pairs(RescuedFields *rescued, RecordScan *records, const Selection *only_row)
{
	CsvField fetched[MAX_BATCH_ROWS];
	const CsvField *value = &fetched[only_row->rows[0]];
	int count = 0;

	for (int i = 0; i < rescued->count; i++)
	{
		const RescuedField *field = &rescued->fields[i];

		records_fetch(records, field->field, only_row, fetched);

		bool is_null = value->len == 0 && !(value->flags & CSV_FIELD_QUOTED);

		/* A spare separator at the line's end is no field. */
		if ((value->flags & CSV_FIELD_ABSENT) || (is_null && !field->is_named))
			continue;
		rescued->pairs[count++] =
			(JsonbPair){.key = json_string(field->key),
						.value = is_null ? (JsonbValue){.type = jbvNull}
										 : json_string(text_for_server(value->text, value->len))};
	}
	return count;
}

void
rescued_data_fill(RescuedFields *rescued, RecordScan *records, const Selection *selection,
				  ValueVector *vector)
{
	JsonbValue object = {.type = jbvObject, .val.object.pairs = rescued->pairs};
	Selection only_row = {.count = 1};

	vector_reset(vector);
	for (int i = 0; i < selection->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		only_row.rows[0] = selection->rows[i];
		object.val.object.nPairs = collect_pairs(rescued, records, &only_row);
		if (object.val.object.nPairs == 0)
			vector_store(vector, selection->rows[i], (Datum) 0, true);
		else
			vector_store(vector, selection->rows[i], PointerGetDatum(JsonbValueToJsonb(&object)),
						 false);
	}
}
