/*
 * value_loss.h
 *		Finds the values that a type reads, but would change or mistake.
 */
#ifndef INFER_VALUE_LOSS_H
#define INFER_VALUE_LOSS_H

#include "infer/type.h"

#define ALL_FIT (-1)

/* A sample, read as the type inferred so far. */
typedef struct Fitting
{
	TypeInference *inference;
	InferredType *inferred;
	const Sample *sample;
	const ValueVector *vector;
} Fitting;

/* The first row whose value was read, but with a loss; else ALL_FIT.  Notes what the rest show. */
extern int first_loss(const Fitting *fitting);

/* Without a year in full, 10-11-12 could be anything; nor is 20250304 more than a number. */
extern bool has_full_year(CsvField field);

/* Could a column of this kind have the value, by its spelling alone?  Much quicker than converting. */
extern bool spelling_suits(const TypeInference *inference, InferredKind kind, CsvField field);

#endif
