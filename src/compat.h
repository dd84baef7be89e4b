/*
 * compat.h
 *		Every difference between PostgreSQL 15 and 18 that the extension meets.
 */
#ifndef CSV_SPARK_COMPAT_H
#define CSV_SPARK_COMPAT_H

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#endif
