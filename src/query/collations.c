/*
 * collations.c
 *		What kernels may assume of a collation.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"

#include "query/collations.h"

bool
collation_finds_by_bytes(Oid collation)
{
	/* In other encodings, one character's bytes can appear across the border of two others. */
	return (GetDatabaseEncoding() == PG_UTF8 || pg_database_encoding_max_length() == 1) &&
		   OidIsValid(collation) && get_collation_isdeterministic(collation);
}

bool
collation_has_ascii_cases(Oid collation)
{
	static const char lower[] = "abcdefghijklmnopqrstuvwxyz";
	static const char upper[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

	return OidIsValid(collation) &&
		   strcmp(str_tolower(upper, strlen(upper), collation), lower) == 0 &&
		   strcmp(str_toupper(lower, strlen(lower), collation), upper) == 0;
}
