/*
 * tuning.h
 *		The settings csv_spark_fdw.simd and csv_spark_fdw.work_unit_size.
 */
#ifndef SCAN_TUNING_H
#define SCAN_TUNING_H

#define DEFAULT_WORK_UNIT_SIZE 262144

extern int scan_simd;           /* a CsvSimd */
extern int scan_work_unit_size; /* in bytes */

#endif
