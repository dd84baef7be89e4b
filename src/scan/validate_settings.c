/*
 * validate_settings.c
 *		Has each layer check the options that only it understands, before any scan needs them.
 */
#include "postgres.h"

#include "catalog/pg_foreign_table.h"
#include "catalog/pg_type.h"

#include "files/files.h"
#include "layout/footer.h"
#include "scan/validate_settings.h"
#include "stream/encoding.h"
#include "values/datetime/temporal.h"

void
validate_value_settings(const ValueSettings *values)
{
	temporal_create(DATEOID, -1, values);
	temporal_create(TIMESTAMPOID, -1, values);
	temporal_create(TIMESTAMPTZOID, -1, values);
}

void
validate_settings(const Settings *settings)
{
	validate_value_settings(&settings->values);
	if (settings->encoding)
		encoding_check_name(settings->encoding);
	if (settings->footer)
		footer_pattern_counts(settings->footer);
	files_check_options(settings);
}

Settings *
validated_settings(List *options, Oid server_id)
{
	Settings *settings;

	settings_of_one_object(options, ForeignTableRelationId);
	settings = settings_from_options(options, server_id);
	validate_settings(settings);
	return settings;
}
