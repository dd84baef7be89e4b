/*
 * call_settings.c
 *		From the arguments of a function that reads files to settings.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "options/option_lists.h"
#include "options/option_table.h"
#include "scan/call_settings.h"
#include "scan/table_access.h"
#include "scan/validate_settings.h"
#include "values/text.h"

static char *
scalar_text(const char *name, JsonbValue *value)
{
	if (value->type == jbvString)
		return pnstrdup(value->val.string.val, value->val.string.len);
	if (value->type != jbvBool && value->type != jbvNumeric)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("option \"%s\" must be a string, a number or a boolean", name)));
	return JsonbToCString(NULL, &JsonbValueToJsonb(value)->root, 0);
}

static char *
option_text(const char *name, JsonbValue *value)
{
	List *elements = NIL;

	if (value->type != jbvBinary || !JsonContainerIsArray(value->val.binary.data))
		return scalar_text(name, value);

	for (uint32 i = 0; i < JsonContainerSize(value->val.binary.data); i++)
		elements = lappend(
			elements, scalar_text(name, getIthJsonbValueFromContainer(value->val.binary.data, i)));
	return text_array_literal(elements);
}

List *
options_from_json(Jsonb *json)
{
	JsonbIterator *iterator = JsonbIteratorInit(&json->root);
	JsonbIteratorToken token;
	JsonbValue value;
	List *options = NIL;
	char *name = NULL;

	if (!JB_ROOT_IS_OBJECT(json))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("options must be a JSON object"),
				 errhint("Write them as in '{\"header\": true, \"inferSchema\": true}'.")));

	while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
	{
		if (token == WJB_KEY)
			name = pnstrdup(value.val.string.val, value.val.string.len);
		else if (token == WJB_VALUE)
			options = lappend(options, make_option(name, option_text(name, &value)));
	}
	if (option_in_list(option_find("path"), options) != NULL)
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
				errmsg("option \"path\" cannot be given to a function"),
				errhint("An argument of the function says what to read."));
	return options;
}

Settings *
settings_of_call(const char *function, const NullableDatum *arguments)
{
	const char *path = TextDatumGetCString(arguments[0].value);
	ReadCall *call = palloc0(sizeof(ReadCall));
	Oid server_id = InvalidOid;
	Settings *settings;

	call->function = function;
	if (!arguments[1].isnull)
		call->options = options_from_json(DatumGetJsonbP(arguments[1].value));
	if (!arguments[2].isnull)
	{
		call->server = pstrdup(NameStr(*DatumGetName(arguments[2].value)));
		server_id = usable_server(call->server);
	}
	settings = validated_settings(options_with_path(call->options, path), server_id);
	call->path = store_display_path(path);
	settings->call = call;
	return settings;
}
