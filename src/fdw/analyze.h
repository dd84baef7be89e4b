/*
 * analyze.h
 *		ANALYZE: a random sample of a table's rows.
 */
#ifndef FDW_ANALYZE_H
#define FDW_ANALYZE_H

#include "foreign/fdwapi.h"

extern bool analyze_foreign_table(Relation relation, AcquireSampleRowsFunc *sampler,
								  BlockNumber *pages);

#endif
