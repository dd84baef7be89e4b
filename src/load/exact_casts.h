/*
 * exact_casts.h
 *		Whether a value survives the cast to the target's column.
 */
#ifndef LOAD_EXACT_CASTS_H
#define LOAD_EXACT_CASTS_H

#include "access/tupdesc.h"

#include "scan/reader_request.h"

typedef struct CastTest CastTest;

/*
 * NULL if every value survives.  The types must have an assignment cast.  With minds_domain, a value
 * must also meet the constraints of the target column's domain.
 */
extern CastTest *cast_test_create(Form_pg_attribute from, Form_pg_attribute to, bool minds_domain);

/* NULL if the value survives. */
extern const RecordRefusal *cast_test_run(CastTest *test, const ValueVector *vector, int row);

#endif
