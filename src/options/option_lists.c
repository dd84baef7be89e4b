/*
 * option_lists.c
 *		Lists of DefElems, as the catalogs and a function's arguments give options.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"

#include "options/option_lists.h"
#include "options/option_table.h"

DefElem *
make_option(const char *name, const char *value)
{
	return makeDefElem(pstrdup(name), (Node *) makeString(pstrdup(value)), -1);
}

static List *
options_without(List *options, const char *name)
{
	return list_delete_ptr(list_copy(options), option_in_list(option_find(name), options));
}

List *
options_with(List *options, const char *name, const char *value)
{
	return lappend(options_without(options, name), make_option(name, value));
}

List *
options_with_path(List *options, const char *path)
{
	return lcons(make_option("path", path), options_without(options, "path"));
}
