/*
 * settings.h
 *		Options, resolved against their defaults into plain structs.
 *
 * The "defaults" option only picks a column of the option table.  Each behaviour in which the two
 * sets differ is a field of them, whether or not an option sets it, so no other code asks which set
 * was chosen.  Text that is compared with file contents is UTF-8; other text is in the server's
 * encoding.
 */
#ifndef OPTIONS_SETTINGS_H
#define OPTIONS_SETTINGS_H

#include "options/setting_types.h"

/* The settings of a foreign table.  Reads only the catalogs. */
extern Settings *settings_for_table(Oid table_id);

/* The settings that a table with these DefElems would have.  server_id may be InvalidOid. */
extern Settings *settings_from_options(List *options, Oid server_id);

/*
 * What one catalog object's DefElems say by themselves, for the validator, which cannot see the
 * objects around it.  Fails on a bad name or value, but on nothing that another object could put
 * right: what is unset is zero, and values have Spark's laxer rules unless defaults is 'safe'.
 */
extern Settings *settings_of_one_object(List *options, Oid catalog);

/* The table's value settings, overridden by a column's DefElems. */
extern ColumnSettings *settings_for_column(const Settings *settings, List *column_options);

/* From the mapping of the user, else PUBLIC's, else the owner's.  All NULL without any. */
extern Credentials *credentials_for(Oid server_id, Oid user_id, Oid owner_id);

/* Was this option, under any of its names, set on the table or its server? */
extern bool settings_has_option(const Settings *settings, const char *name);

/* Reads an option's text with a type's input function, whose errors then name the option. */
extern Datum option_call_input(const char *name, Oid function, const char *text, Oid parameter);

/*
 * A statement for a hint, semicolon included, that gives the table (or, unless column_name is NULL,
 * that column) this option: with ADD or SET, and under the spelling that the catalog needs.  Where
 * a function was given the options, it is the call to repeat, and where there is no table yet, a
 * phrase such as "the option name 'value'".  Reads well after "Use ".
 */
extern char *settings_alter_command(const Settings *settings, const char *column_name,
									const char *name, const char *value);

typedef struct ColumnChange
{
	const char *column_name;
	const char *option;
	const char *value;
} ColumnChange;

/* The same for several ColumnChanges at once, and for a column's type. */
extern char *settings_alter_columns(const Settings *settings, List *changes);
extern char *settings_alter_type(const Settings *settings, const char *column_name,
								 const char *type);

/*
 * A sentence, with a leading space, to end the hint of an error that Spark's defaults would not
 * have raised.  It names defaults 'spark'.  Empty if those are in force already.
 */
extern const char *settings_spark_advice(const Settings *settings);

#endif
