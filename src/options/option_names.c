/*
 * option_names.c
 *		Finds options by name, and says what was probably meant by a name that is wrong.
 */
#include "postgres.h"

#include <limits.h>

#include "lib/stringinfo.h"
#include "utils/formatting.h"
#include "utils/varlena.h"

#include "options/option_table.h"

/* Longer text is no misspelling of any word of ours. */
#define MAX_MISSPELLING_LENGTH 64

/* What COPY, file_fdw, pandas and DuckDB call our options, where no spelling would find them. */
static const struct
{
	const char *theirs;
	const char *ours;
} foreign_names[] = {
	{"filename", "path"},          {"url", "path"},           {"location", "path"},
	{"null", "nullValue"},         {"nullstr", "nullValue"},  {"na_values", "nullValues"},
	{"skip", "skipRows"},          {"separator", "sep"},      {"delim", "sep"},
	{"decimal", "locale"},         {"thousands", "locale"},   {"dayfirst", "dateFormat"},
	{"on_error", "mode"},          {"ignore_errors", "mode"}, {"on_bad_lines", "mode"},
	{"column_name", "columnName"}, {"codec", "compression"},  {"username", "user"},
};

/* Options of other readers whose job is done here by something that is no option. */
static const struct
{
	const char *name;
	const char *hint;
} other_means[] = {
	{"format", "Leave it out: the format is always CSV."},
	{"badRecordsPath", "csv_spark_rejects() lists a table's malformed records, and "
					   "csv_spark_load() keeps them in the table that its argument rejects names."},
	{"mergeSchema", "Inference always unites the columns of all files. When files change later, "
					"csv_spark_evolve() gives the statements that make the table fit them."},
	{"rescuedDataColumn", "Declare a column _rescued_data jsonb, which gets the fields that no "
						  "other column takes."},
};

const OptionSpec *
option_find(const char *name)
{
	char initial = (char) pg_ascii_tolower((unsigned char) name[0]);

	for (const OptionSpec *spec = option_table; spec->name; spec++)
	{
		if (spec->name[0] == initial && pg_strcasecmp(spec->name, name) == 0)
			return spec;
		if (spec->alias && pg_strcasecmp(spec->alias, name) == 0)
			return spec;
	}
	return NULL;
}

DefElem *
option_in_list(const OptionSpec *spec, List *options)
{
	DefElem *by_alias = NULL;
	ListCell *cell;

	foreach (cell, options)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		if (pg_strcasecmp(option->defname, spec->name) == 0)
			return option;
		if (spec->alias && pg_strcasecmp(option->defname, spec->alias) == 0)
			by_alias = option;
	}
	return by_alias;
}

int
spelling_distance(const char *given, const char *word)
{
	int given_len = (int) strnlen(given, MAX_MISSPELLING_LENGTH + 1);
	int word_len = (int) strlen(word);

	if (given_len > MAX_MISSPELLING_LENGTH)
		return INT_MAX;

	char *lower_given = asc_tolower(given, given_len);
	char *lower_word = asc_tolower(word, word_len);
	int distance = varstr_levenshtein(lower_given, given_len, lower_word, word_len, 1, 1, 1, true);
	int tolerance = Max(given_len / 2, 2);

	/* Letters were only left out, as in "gz", "bz2" and "drop": better than any slip. */
	if (given_len >= 2 && lower_given[0] == lower_word[0] && distance == word_len - given_len)
		return distance;
	if (distance <= tolerance && distance < word_len)
		return MAX_MISSPELLING_LENGTH + distance;

	/* A part of the word, such as "corruptRecord", ranks after every near miss. */
	if (given_len >= 3 && strstr(lower_word, lower_given))
		return 2 * MAX_MISSPELLING_LENGTH + distance;
	return INT_MAX;
}

/* Prefers an option of this place to an equally close one of another. */
static const OptionSpec *
closest_option(const char *name, OptionPlace place)
{
	const OptionSpec *closest = NULL;
	int least = INT_MAX;

	for (size_t i = 0; i < lengthof(foreign_names); i++)
		if (pg_strcasecmp(foreign_names[i].theirs, name) == 0)
			return option_find(foreign_names[i].ours);

	for (const OptionSpec *spec = option_table; spec->name; spec++)
	{
		int distance = spelling_distance(name, spec->name);
		int alias_distance = spec->alias ? spelling_distance(name, spec->alias) : INT_MAX;

		distance = Min(distance, alias_distance);
		if (distance < least || (distance == least && closest && !(closest->places & place)))
		{
			closest = spec;
			least = distance;
		}
	}
	return closest;
}

static const char *
describe_places(int places)
{
	switch (places)
	{
		case ON_WRAPPER:
			return "the foreign-data wrapper";
		case ON_SERVER:
			return "a server";
		case ON_TABLE:
			return "a foreign table";
		case ON_COLUMN:
			return "a column";
		case ON_MAPPING:
			return "a user mapping";
		case ON_SERVER | ON_TABLE:
			return "a foreign table or its server";
		default:
			return "a column, a foreign table or its server";
	}
}

static const char *
hint_for_unknown(const char *name, OptionPlace place)
{
	const OptionSpec *closest = closest_option(name, place);
	StringInfoData names;

	for (size_t i = 0; i < lengthof(other_means); i++)
		if (pg_strcasecmp(other_means[i].name, name) == 0)
			return other_means[i].hint;
	if (closest && (closest->places & place))
		return psprintf("Perhaps you meant the option \"%s\".", closest->name);
	if (closest)
		return psprintf("Perhaps you meant the option \"%s\", which is set on %s.", closest->name,
						describe_places(closest->places));

	initStringInfo(&names);
	for (const OptionSpec *spec = option_table; spec->name; spec++)
		if (spec->places & place)
			appendStringInfo(&names, "%s%s", names.len > 0 ? ", " : "", spec->name);
	if (names.len == 0)
		return "The foreign-data wrapper itself has no options.";
	return psprintf("The options of %s are: %s.", describe_places(place), names.data);
}

static void
check_place(const char *name, OptionPlace place)
{
	const OptionSpec *spec = option_find(name);

	if (spec == NULL)
		ereport(ERROR, errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
				errmsg("invalid option \"%s\"", name),
				errhint("%s", hint_for_unknown(name, place)));
	if (!(spec->places & place))
		ereport(ERROR, errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
				errmsg("option \"%s\" cannot be set on %s", spec->name, describe_places(place)),
				spec->type == TYPE_SECRET
					? errdetail("Every role can read the options of servers, tables and columns.")
					: 0,
				errhint("Set it on %s.", describe_places(spec->places)));
}

void
option_check_names(List *options, OptionPlace place)
{
	for (int i = 0; i < list_length(options); i++)
	{
		const char *name = list_nth_node(DefElem, options, i)->defname;

		check_place(name, place);

		/* The server's own check for duplicates is exact, and so misses a quoted "inferSchema". */
		for (int j = 0; j < i; j++)
		{
			const char *earlier = list_nth_node(DefElem, options, j)->defname;

			if (pg_strcasecmp(earlier, name) == 0)
				ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
						errmsg("option \"%s\" provided more than once", option_find(name)->name),
						errdetail("It is spelled both \"%s\" and \"%s\".", earlier, name),
						errhint("To change it, use SET \"%s\".", earlier));
		}
	}
}
