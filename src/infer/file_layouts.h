/*
 * file_layouts.h
 *		The options that say where the table is, from a survey of the files.
 */
#ifndef INFER_FILE_LAYOUTS_H
#define INFER_FILE_LAYOUTS_H

#include "infer/column_search.h"

/*
 * Settles the search's settings, puts what a scan needs of them in the table's layout_options, and
 * says in a notice which lines are left out.  Fails where the files leave a doubt.
 */
extern void settle_file_layouts(ColumnSearch *search);

#endif
