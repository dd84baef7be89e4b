/*
 * rescued_data.h
 *		The column _rescued_data: the fields of a record that no other column takes, as jsonb.
 */
#ifndef SCAN_RESCUED_DATA_H
#define SCAN_RESCUED_DATA_H

#include "scan/records.h"

typedef struct RescuedFields RescuedFields;

/* For one file.  fields is a list of integers, from 0. */
extern RescuedFields *rescued_fields_create(const Layout *layout, const List *fields);

/* Fills the vector for the selected rows of the scan's current batch. */
extern void rescued_data_fill(RescuedFields *rescued, RecordScan *records,
							  const Selection *selection, ValueVector *vector);

#endif
