/*
 * value_lists.c
 *		The measure that keeps all of a group's values, and gives them as a sorted array.
 *
 * It takes arrays too: of one value for a row, and of many for a part of a group.
 */
#include "postgres.h"

#include "utils/array.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/sortsupport.h"

#include "query/group/measure.h"

#define FIRST_CAPACITY 4

typedef struct ValueList
{
	NullableDatum *values;
	Size count;
	Size capacity;
} ValueList;

struct ListElements
{
	Oid type;
	int16 length;
	bool by_value;
	char alignment;
	SortSupportData order;
};

void
value_list_prepare(Measure *measure, Oid array_type)
{
	ListElements *elements = measure->elements = palloc0(sizeof(ListElements));

	elements->type = get_element_type(array_type);
	get_typlenbyvalalign(elements->type, &elements->length, &elements->by_value,
						 &elements->alignment);
	elements->order = (SortSupportData){.ssup_cxt = CurrentMemoryContext,
										.ssup_collation = measure->collation,
										.ssup_nulls_first = measure->order->nulls_first};
	PrepareSortSupportFromOrderingOp(measure->order->sortop, &elements->order);
}

static void
list_step(Measure *measure, void *state, const ValueVector *arrays, int row)
{
	const ListElements *elements = measure->elements;
	ValueList *list = state;
	MemoryContext caller;
	Datum *values;
	bool *nulls;
	int count;

	deconstruct_array(DatumGetArrayTypeP(arrays->datums[row]), elements->type, elements->length,
					  elements->by_value, elements->alignment, &values, &nulls, &count);
	caller = MemoryContextSwitchTo(measure->context);
	if (list->count + count > list->capacity)
	{
		list->capacity = Max(2 * list->count + count, FIRST_CAPACITY);
		list->values =
			list->values != NULL
				? repalloc_huge(list->values, list->capacity * sizeof(NullableDatum))
				: palloc_extended(list->capacity * sizeof(NullableDatum), MCXT_ALLOC_HUGE);
	}
	for (int i = 0; i < count; i++)
		list->values[list->count++] = (NullableDatum){
			nulls[i] ? 0 : datumCopy(values[i], elements->by_value, elements->length), nulls[i]};
	MemoryContextSwitchTo(caller);
}

static int
compare_elements(const void *first, const void *second, void *order)
{
	const NullableDatum *a = first;
	const NullableDatum *b = second;

	return ApplySortComparator(a->value, a->isnull, b->value, b->isnull, order);
}

static ArrayType *
sorted_array(ListElements *elements, const ValueList *list)
{
	Datum *values = palloc(list->count * sizeof(Datum));
	bool *nulls = palloc(list->count);

	qsort_interruptible(list->values, list->count, sizeof(NullableDatum), compare_elements,
						&elements->order);
	for (Size i = 0; i < list->count; i++)
	{
		values[i] = list->values[i].value;
		nulls[i] = list->values[i].isnull;
	}
	return construct_md_array(values, nulls, 1, (int[]){(int) list->count}, (int[]){1},
							  elements->type, elements->length, elements->by_value,
							  elements->alignment);
}

static void
list_emit_step(const Measure *measure, const void *state, ValueVector *const *out, int row)
{
	const ValueList *list = state;

	vector_store(*out, row,
				 list->count > 0 ? PointerGetDatum(sorted_array(measure->elements, list)) : 0,
				 list->count == 0);
}

DEFINE_ADD(add_to_lists, ValueList, 1, list_step)
DEFINE_EMIT(emit_lists, list_emit_step)

const MeasureMethods value_list_measure = {sizeof(ValueList), 1, add_to_lists, emit_lists};
