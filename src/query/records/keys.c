/*
 * keys.c
 *		Hashes and compares the keys of rows, by any hashable equality operator.
 *
 * Values with the same bytes are equal, and nearly all that have the same hash do have the same
 * bytes.  So only the few others (1.0 and 1.00, 0 and -0) are shown to the operator's function.
 *
 * As in the server, the hash has no random seed, so that a query's rows keep their order.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "fmgr.h"
#include "utils/datum.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "query/compare.h"
#include "query/number_words.h"
#include "query/records/keys.h"
#include "query/row_program.h"
#include "query/selection.h"
#include "query/text_words.h"

/* Any numbers whose bits have no pattern would do.  These are the golden ratio and pi. */
#define MULTIPLIER UINT64CONST(0x9E3779B97F4A7C15)
#define SEED UINT64CONST(0x243F6A8885A308D3)

typedef enum KeyMethod
{
	KEY_BYTES, /* values with other bytes are never equal */
	KEY_FLOAT,
	KEY_DECIMAL,
	KEY_FILLED_TEXT, /* char(n) */
	KEY_FUNCTIONS
} KeyMethod;

typedef struct Key
{
	KeyMethod method;
	int16 type_length;
	bool by_value;
	bool has_one_type; /* on both sides, as far as the bytes go */
	Oid collation;
	FmgrInfo equality;
	FmgrInfo hash[2];  /* by KeySide */
	ValueVector *kept; /* room for the records' values */
} Key;

struct Keys
{
	int count;
	Key each[FLEXIBLE_ARRAY_MEMBER];
};

static KeyMethod
choose_method(Oid function, Oid collation, Oid sought_type, Oid kept_type)
{
	VectorKind kind = vector_kind_of(kept_type);
	Oid unfilled = comparison_without_fill(function);
	Comparison comparison;

	/* A type of the user's may borrow the operators of one of the server's. */
	if (kind != vector_kind_of(sought_type) || (kind == VECTOR_DATUM && kept_type != UUIDOID) ||
		!comparison_for_function(OidIsValid(unfilled) ? unfilled : function, collation,
								 &comparison))
		return KEY_FUNCTIONS;
	switch (comparison.method)
	{
		case COMPARE_INTEGERS:
		case COMPARE_UUIDS:
			return KEY_BYTES;
		case COMPARE_BYTES:
			return OidIsValid(unfilled) ? KEY_FILLED_TEXT : KEY_BYTES;
		case COMPARE_FLOATS:
			return KEY_FLOAT;
		case COMPARE_DECIMALS:
			return KEY_DECIMAL;
		default:
			return KEY_FUNCTIONS;
	}
}

static void
prepare_key(Key *key, Oid operator_id, Oid collation, Oid sought_type, Oid kept_type)
{
	Oid function = get_opcode(operator_id);
	Oid hash_functions[2];

	check_right_to_execute(function, OBJECT_FUNCTION);
	key->method = choose_method(function, collation, sought_type, kept_type);
	key->has_one_type = key->method != KEY_FUNCTIONS || sought_type == kept_type;
	if (key->method == KEY_BYTES)
		return;
	if (!get_op_hash_functions(operator_id, &hash_functions[KEYS_SOUGHT],
							   &hash_functions[KEYS_KEPT]))
		elog(ERROR, "could not find hash function for hash operator %u", operator_id);
	fmgr_info(hash_functions[KEYS_SOUGHT], &key->hash[KEYS_SOUGHT]);
	fmgr_info(hash_functions[KEYS_KEPT], &key->hash[KEYS_KEPT]);
	fmgr_info(function, &key->equality);
	key->collation = collation;
	key->kept = vector_create(kept_type, MAX_BATCH_ROWS);
}

static Keys *
allocate_keys(int count, List *types)
{
	Keys *keys = palloc0(offsetof(Keys, each) + count * sizeof(Key));

	keys->count = count;
	for (int i = 0; i < count; i++)
	{
		keys->each[i].has_one_type = true;
		get_typlenbyval(list_nth_oid(types, i), &keys->each[i].type_length,
						&keys->each[i].by_value);
	}
	return keys;
}

Keys *
keys_create(List *operators, List *collations, List *sought_types, List *kept_types)
{
	Keys *keys = allocate_keys(list_length(operators), kept_types);

	for (int i = 0; i < keys->count; i++)
		prepare_key(&keys->each[i], list_nth_oid(operators, i), list_nth_oid(collations, i),
					list_nth_oid(sought_types, i), list_nth_oid(kept_types, i));
	return keys;
}

Keys *
keys_by_bytes(List *types)
{
	return allocate_keys(list_length(types), types);
}

int
keys_count(const Keys *keys)
{
	return keys->count;
}

const Selection *
rows_with_keys(const Keys *keys, const ValueVector *const *columns, const Selection *rows,
			   Selection *room)
{
	for (int i = 0; i < keys->count; i++)
		rows = rows_with_values(columns[i], rows, room);
	return rows;
}

bool
keys_are_leakproof(const Keys *keys)
{
	for (int i = 0; i < keys->count; i++)
		if (keys->each[i].method == KEY_FUNCTIONS)
			return false;
	return true;
}

static inline uint64
mix(uint64 hash, uint64 word)
{
	uint128 product = (uint128) (hash ^ word) * MULTIPLIER;

	return (uint64) product ^ (uint64) (product >> 64);
}

/* The last word may overlap the one before. */
static inline uint64
mix_long(uint64 hash, const char *bytes, Size length)
{
	hash += length;
	for (Size at = 0; at + sizeof(uint64) < length; at += sizeof(uint64))
		hash = mix(hash, load_word(bytes + at));
	return mix(hash, load_word(bytes + length - sizeof(uint64)));
}

/* Up to 16 bytes of padded text, in one multiplication and without a branch. */
static inline uint64
mix_short_text(uint64 hash, const char *text, Size length)
{
	uint64 second = load_text_word(text + sizeof(uint64), length - Min(length, sizeof(uint64)));
	uint128 product = (uint128) (hash ^ load_text_word(text, length)) * (second ^ MULTIPLIER);

	return (uint64) product ^ (uint64) (product >> 64);
}

static pg_attribute_always_inline uint64
mix_text(uint64 hash, CsvField text)
{
	if (text.len <= 16)
		return mix_short_text(hash, text.text, text.len);
	if (text.len <= 32)
		return mix_short_text(mix_short_text(hash, text.text, 16), text.text + 16, text.len - 16);
	return mix_long(hash, text.text, text.len);
}

static uint64
mix_reference(uint64 hash, Datum value, int16 type_length)
{
	Size size = datumGetSize(value, false, type_length);
	uint64 word = 0;

	if (size > sizeof(word))
		return mix_long(hash, DatumGetPointer(value), size);
	memcpy(&word, DatumGetPointer(value), size);
	return mix(hash, word);
}

static uint64
mix_unusual(Key *key, KeySide side, uint64 hash, const ValueVector *values, int row)
{
	if (values->nulls[row])
		return mix(hash, 0);
	if (key->method == KEY_FUNCTIONS)
		return mix(hash, DatumGetUInt32(FunctionCall1Coll(&key->hash[side], key->collation,
														  vector_datum(values, row))));
	if (values->kind == VECTOR_DECIMAL && values->scales[row] != SCALE_BOXED)
		return mix(hash, values->integers[row]);
	return mix_reference(hash, values->datums[row], key->type_length);
}

/* The first key has a loop of its own, which need not read the hashes. */
#define HASH_ROWS(expression)                                                                      \
	for (int i = 0; i < count; i++)                                                                \
	{                                                                                              \
		int row = rows->rows[i];                                                                   \
		uint64 hash = is_first ? SEED : hashes[row];                                               \
                                                                                                   \
		hashes[row] = (expression);                                                                \
	}

static pg_attribute_always_inline void
hash_column(Key *key, KeySide side, bool is_first, ValueVector values, const Selection *rows,
			uint64 *hashes)
{
	int count = rows->count;

	if (key->method == KEY_BYTES && key->by_value)
		HASH_ROWS(mix(hash, values.integers[row]))
	else if (key->method == KEY_BYTES && values.kind == VECTOR_TEXT)
		HASH_ROWS(mix_text(hash, values.texts[row]))
	else if (key->method == KEY_FILLED_TEXT)
		HASH_ROWS(mix_text(hash, text_without_fill(values.texts[row])))
	else if (key->method == KEY_FLOAT)
		HASH_ROWS(mix(hash, float_word(values.floats[row])))
	else if (key->method == KEY_DECIMAL)
		HASH_ROWS(mix(hash, decimal_word(&values, row)))
	else
		HASH_ROWS(mix_unusual(key, side, hash, &values, row))
}

void
keys_hash(Keys *keys, KeySide side, const ValueVector *const *columns, const Selection *rows,
		  uint64 *hashes)
{
	if (keys->count == 0 && rows->count > 0)
		memset(hashes, 0, (rows->rows[rows->count - 1] + 1) * sizeof(uint64));
	else if (keys->count > 0)
		hash_column(&keys->each[0], side, true, *columns[0], rows, hashes);
	for (int i = 1; i < keys->count; i++)
		hash_column(&keys->each[i], side, false, *columns[i], rows, hashes);
}

static bool
values_are_equal(Key *key, const ValueVector *sought, int row)
{
	if (sought->nulls[row] || key->kept->nulls[row])
		return sought->nulls[row] && key->kept->nulls[row];
	if (key->method == KEY_DECIMAL)
		return compare_values(&(Comparison){.method = COMPARE_DECIMALS}, sought, row, key->kept,
							  row) == 0;
	if (key->method == KEY_FILLED_TEXT)
	{
		CsvField left = text_without_fill(sought->texts[row]);
		CsvField right = text_without_fill(key->kept->texts[row]);

		return left.len == right.len && memcmp(left.text, right.text, left.len) == 0;
	}
	return DatumGetBool(FunctionCall2Coll(&key->equality, key->collation, vector_datum(sought, row),
										  vector_datum(key->kept, row)));
}

void
keys_match(Keys *keys, const ValueVector *const *columns, const RecordLayout *layout,
		   char *const *records, Selection *rows, Selection *others)
{
	bool is_other[MAX_BATCH_ROWS];
	bool has_others = false;

	for (int k = 0; k < keys->count; k++)
	{
		Key *key = &keys->each[k];
		bool differs[MAX_BATCH_ROWS];
		Selection doubtful;

		if (!key->has_one_type)
			doubtful = *rows;
		else if (records_differ(layout, k, records, columns[k], rows, differs))
			select_marked(rows, differs, true, &doubtful);
		else
			continue;

		if (!has_others)
			memset(is_other, false, sizeof(is_other));
		has_others = true;
		if (key->method != KEY_BYTES)
			records_read(layout, k, records, &doubtful, key->kept);
		for (int i = 0; i < doubtful.count; i++)
			is_other[doubtful.rows[i]] |=
				key->method == KEY_BYTES || !values_are_equal(key, columns[k], doubtful.rows[i]);
	}

	others->count = 0;
	if (has_others)
	{
		select_marked(rows, is_other, true, others);
		select_marked(rows, is_other, false, rows);
	}
}
