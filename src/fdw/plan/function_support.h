/*
 * function_support.h
 *		Plans a call of csv_spark_read or csv_spark_parse in FROM as a foreign scan.
 */
#ifndef FDW_PLAN_FUNCTION_SUPPORT_H
#define FDW_PLAN_FUNCTION_SUPPORT_H

extern void function_support_install(void);

#endif
