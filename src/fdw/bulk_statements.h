/*
 * bulk_statements.h
 *		Lets the statements that fill a table from our scans and operators write it in batches.
 */
#ifndef FDW_BULK_STATEMENTS_H
#define FDW_BULK_STATEMENTS_H

extern void bulk_statements_install(void);

#endif
