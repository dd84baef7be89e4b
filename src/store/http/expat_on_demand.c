/*
 * expat_on_demand.c
 *		The functions of expat that the extension calls.  See on_demand.h.
 */
#include "postgres.h"

#include <expat.h>

#include "on_demand.h"

#define LIBRARY "libexpat.so.1"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
STAND_IN(XML_Parser, XML_ParserCreate, (const XML_Char *encoding), (encoding))
STAND_IN(void, XML_SetElementHandler, (XML_Parser parser, XML_StartElementHandler start,
		 XML_EndElementHandler end), (parser, start, end))
STAND_IN(void, XML_SetCharacterDataHandler, (XML_Parser parser, XML_CharacterDataHandler handler),
		 (parser, handler))
STAND_IN(void, XML_SetUserData, (XML_Parser parser, void *data), (parser, data))
STAND_IN(enum XML_Status, XML_Parse, (XML_Parser parser, const char *text, int len, int is_final),
		 (parser, text, len, is_final))
STAND_IN(enum XML_Status, XML_StopParser, (XML_Parser parser, XML_Bool resumable), (parser,
		 resumable))
STAND_IN(void, XML_ParserFree, (XML_Parser parser), (parser))
/* clang-format on */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
