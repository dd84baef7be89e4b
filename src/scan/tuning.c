/*
 * tuning.c
 *		The settings csv_spark_fdw.simd and csv_spark_fdw.work_unit_size.
 */
#include "postgres.h"

#include "csv/block.h"
#include "scan/tuning.h"

int scan_simd = CSV_SIMD_AUTO;
int scan_work_unit_size = DEFAULT_WORK_UNIT_SIZE;
