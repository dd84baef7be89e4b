/*
 * secret_lists.c
 *		Names and values from a text that no error may quote, as the server's own parsers would.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/jsonb.h"

#include "errors/catch.h"
#include "options/option_lists.h"
#include "options/secret_lists.h"

#define NAME_CHARACTERS                                                                            \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!#$%&'*+-.^_`|~"

#define HEADERS_FORM                                                                               \
	"Use 'Name: value', or for several an array of those or a JSON object, such as '{\"X-Api-Key\": \"key\"}'."

/* These would change which bytes come back, or from where, or would spoil a signature. */
static const char *const reserved_names[] = {"host",
											 "range",
											 "x-ms-range",
											 "accept-encoding",
											 "transfer-encoding",
											 "connection",
											 "upgrade",
											 "te",
											 "expect",
											 "date",
											 "x-ms-date",
											 "x-amz-date",
											 "x-amz-content-sha256"};
static const char *const reserved_starts[] = {"if-", "content-", "x-http-method"};

typedef struct Parse
{
	const char *text;
	List *pairs;
	bool is_valid;
} Parse;

static void
parse_object(void *arg)
{
	Parse *parse = arg;
	Jsonb *object = DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(parse->text)));
	JsonbIterator *iterator = JsonbIteratorInit(&object->root);
	JsonbValue name;
	JsonbValue value;

	parse->is_valid = JsonbIteratorNext(&iterator, &name, true) == WJB_BEGIN_OBJECT;
	while (parse->is_valid && JsonbIteratorNext(&iterator, &name, true) == WJB_KEY)
	{
		JsonbIteratorNext(&iterator, &value, true);
		if (value.type != jbvNull)
			parse->pairs = lappend(
				parse->pairs,
				make_option(pnstrdup(name.val.string.val, name.val.string.len),
							value.type == jbvString
								? pnstrdup(value.val.string.val, value.val.string.len)
								: JsonbToCString(NULL, &JsonbValueToJsonb(&value)->root, 0)));
	}
}

bool
secret_members(const char *json, List **members)
{
	Parse parse = {json};
	bool is_valid = !catch_error(parse_object, &parse) && parse.is_valid;

	*members = parse.pairs;
	return is_valid;
}

static DefElem *
split_line(const char *line)
{
	size_t length = strcspn(line, ":");

	return make_option(pnstrdup(line, length), line + length + (line[length] == ':'));
}

static void
parse_array(void *arg)
{
	Parse *parse = arg;
	Datum array = OidInputFunctionCall(F_ARRAY_IN, pstrdup(parse->text), TEXTOID, -1);
	Datum *lines;
	int count;

	deconstruct_array(DatumGetArrayTypeP(array), TEXTOID, -1, false, TYPALIGN_INT, &lines, NULL,
					  &count);
	for (int i = 0; i < count; i++)
		parse->pairs = lappend(parse->pairs, split_line(TextDatumGetCString(lines[i])));
}

bool
headers_have(const List *headers, const char *name)
{
	ListCell *cell;

	foreach (cell, headers)
		if (pg_strcasecmp(lfirst_node(DefElem, cell)->defname, name) == 0)
			return true;
	return false;
}

static bool
is_reserved(const char *name)
{
	for (size_t i = 0; i < lengthof(reserved_names); i++)
		if (pg_strcasecmp(name, reserved_names[i]) == 0)
			return true;
	for (size_t i = 0; i < lengthof(reserved_starts); i++)
		if (pg_strncasecmp(name, reserved_starts[i], strlen(reserved_starts[i])) == 0)
			return true;
	return false;
}

static const char *
add_header(List **headers, char *name, const char *value)
{
	size_t length;

	value += strspn(value, " ");
	for (length = strlen(value); length > 0 && value[length - 1] == ' ';)
		length--;
	for (const char *at = value; *at; at++)
		if ((unsigned char) *at < ' ' || *at == '\x7f')
			return "Remove the line break or other control character from it. " HEADERS_FORM;
	if (*name == '\0' || name[strspn(name, NAME_CHARACTERS)] != '\0' || length == 0)
		return HEADERS_FORM;
	if (is_reserved(name))
		return psprintf("Leave out \"%s\", which only the wrapper may set.", name);
	if (headers_have(*headers, name))
		return "Give each header once.";
	*headers = lappend(*headers, make_option(name, pnstrdup(value, length)));
	return NULL;
}

const char *
headers_parse(const char *text, List **headers)
{
	Parse parse = {text};
	const char *problem = NULL;

	if (text[strspn(text, " \t\r\n")] != '{')
		parse.pairs = list_make1(split_line(text));
	else if (!secret_members(text, &parse.pairs) && catch_error(parse_array, &parse))
		return HEADERS_FORM;

	*headers = NIL;
	for (int i = 0; i < list_length(parse.pairs) && !problem; i++)
	{
		DefElem *pair = list_nth(parse.pairs, i);

		problem = add_header(headers, pair->defname, defGetString(pair));
	}
	return problem;
}
