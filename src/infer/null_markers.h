/*
 * null_markers.h
 *		Sets aside words such as NA, so that a column gets the type of its other values.
 */
#ifndef INFER_NULL_MARKERS_H
#define INFER_NULL_MARKERS_H

#include "infer/type.h"

/* If the field is a marker for a missing value, makes it one of the column's. */
extern bool null_markers_learn(TypeInference *inference, InferredType *inferred,
							   const Sample *sample, int row);

/* Those of the sample's rows that hold none of the column's markers. */
extern void null_markers_drop(const InferredType *inferred, const Sample *sample, Selection *kept);

extern bool null_markers_have(const InferredType *inferred, const char *word_in_any_case);

/* For a column of numbers: forgets the markers that are NaN to it, and tells if there were any. */
extern bool null_markers_take_nan(const ValueSettings *settings, InferredType *inferred);

/* The column's nullValues in the server's encoding; NULL if it needs none. */
extern char *null_markers_option(const ValueSettings *settings, const InferredType *inferred);

#endif
