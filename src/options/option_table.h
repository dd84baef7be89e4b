/*
 * option_table.h
 *		What each option is called, where it may be set, and what it holds.
 */
#ifndef OPTIONS_OPTION_TABLE_H
#define OPTIONS_OPTION_TABLE_H

#include "nodes/parsenodes.h"

#include "options/setting_types.h"

typedef enum OptionPlace
{
	ON_WRAPPER = 0,
	ON_SERVER = 0x1,
	ON_TABLE = 0x2,
	ON_COLUMN = 0x4,
	ON_MAPPING = 0x8
} OptionPlace;

/* The struct that an option's offset is counted in. */
typedef enum OptionHome
{
	IN_SETTINGS,
	IN_VALUES,
	IN_COLUMN,
	IN_CREDENTIALS,
	OPTION_HOME_COUNT
} OptionHome;

/* Each type names the C type of its field. */
typedef enum OptionType
{
	TYPE_BOOLEAN,    /* bool */
	TYPE_CHOICE,     /* Choice: a boolean that may be unset */
	TYPE_KEYWORD,    /* an enum */
	TYPE_INTEGER,    /* int */
	TYPE_COUNT,      /* int64 */
	TYPE_LIMIT,      /* RejectLimit */
	TYPE_SIZE,       /* int64, in bytes */
	TYPE_RATIO,      /* double */
	TYPE_INTERVAL,   /* Interval * */
	TYPE_SHARD,      /* int, with the count in the next field */
	TYPE_NAME,       /* char *, not empty, in the server's encoding */
	TYPE_TEXT,       /* char *, UTF-8 */
	TYPE_PATTERN,    /* char *, not empty, UTF-8 */
	TYPE_TEXT_ARRAY, /* List of char *, UTF-8 */
	TYPE_NAME_LIST,  /* List of char *, from text with commas */
	TYPE_CHARACTER,  /* Mark of at most one character */
	TYPE_PREFIX,     /* Mark of any length */
	TYPE_TERMINATOR, /* Mark, not empty */
	TYPE_SEPARATOR,  /* Mark, not empty, with backslash spellings */
	TYPE_WORD,       /* char * that is safe inside a host name */
	TYPE_URL,        /* char *, without credentials */
	TYPE_FILE,       /* char *, an absolute path */
	TYPE_SECRET,     /* char * that no message may show */
	TYPE_HEADERS,    /* List of DefElem, which no message may show */
	TYPE_IGNORED     /* an integer that has no field */
} OptionType;

typedef struct OptionKeyword
{
	const char *name;
	int value;
} OptionKeyword;

typedef struct OptionSpec
{
	const char *name;
	int places;
	OptionType type;
	OptionHome home;
	size_t offset;
	const char *safe_default; /* as a user would write it; NULL leaves the field zero */
	const char *spark_default;
	const char *alias;             /* gives way to the name, if an object sets both */
	const OptionKeyword *keywords; /* ends at a NULL name */
	int minimum;
	Oid guard; /* the role whose privileges it takes to set or drop the option, if any */
} OptionSpec;

/* Ends at a NULL name. */
extern const OptionSpec option_table[];

/* By name or alias, in any letter case.  NULL if there is none. */
extern const OptionSpec *option_find(const char *name);

/* Fails unless each name is an option of that place, and is given once. */
extern void option_check_names(List *options, OptionPlace place);

/* The DefElem that gives an option its value, or NULL. */
extern DefElem *option_in_list(const OptionSpec *spec, List *options);

/* Reads the text into the option's field of its home struct, or fails. */
extern void option_store(const OptionSpec *spec, const char *text, void *home);

/* How far a misspelling is from a word, ignoring letter case; INT_MAX if too far to suggest it. */
extern int spelling_distance(const char *given, const char *word);

#endif
