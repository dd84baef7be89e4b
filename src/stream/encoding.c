/*
 * encoding.c
 *		Which encoding a file is in: the option's name, and byte order marks.
 */
#include "postgres.h"

#include <iconv.h>
#include <unicode/ucnv.h>

#include "stream/encoding.h"

typedef struct UnicodeForm
{
	const char *name;
	const char *family; /* the name without a byte order */
	const char *mark;
	int mark_len;
	int unit_size;
} UnicodeForm;

enum
{
	FORM_UTF8,
	FORM_UTF32BE,
	FORM_UTF32LE, /* before UTF-16LE, whose mark starts this one's */
	FORM_UTF16BE,
	FORM_UTF16LE,
	FORM_COUNT
};

static const UnicodeForm forms[FORM_COUNT] = {
	[FORM_UTF8] = {"UTF-8", "UTF-8", "\xEF\xBB\xBF", 3, 1},
	[FORM_UTF32BE] = {"UTF-32BE", "UTF-32", "\0\0\xFE\xFF", 4, 4},
	[FORM_UTF32LE] = {"UTF-32LE", "UTF-32", "\xFF\xFE\0\0", 4, 4},
	[FORM_UTF16BE] = {"UTF-16BE", "UTF-16", "\xFE\xFF", 2, 2},
	[FORM_UTF16LE] = {"UTF-16LE", "UTF-16", "\xFF\xFE", 2, 2}};

/*
 * The names that iconv lacks, or does not take as Java and Python mean them.  A row also holds for
 * the names that ICU lists as aliases of its own.
 */
static const struct
{
	const char *alias;
	const char *name;
} respellings[] = {
	{"utf-8-sig", "UTF-8"},
	{"UnicodeBig", "UTF-16"},
	{"UnicodeLittle", "UTF-16LE"},
	{"MacRoman", "MACINTOSH"},
	{"MacCentralEurope", "MAC-CENTRALEUROPE"},
	{"MacIceland", "MAC-IS"},
	{"MacUkraine", "MAC-UK"},
	{"KOI8-R", "KOI8-R"},
	{"windows-874", "CP874"},
	{"windows-949", "CP949"},
	{"mswin-936", "GBK"},
	/* iconv's own Shift_JIS turns the backslash into a yen sign, and lacks Windows' additions. */
	{"Shift_JIS", "CP932"}};

/* ICU's main name for an encoding, or else the name itself. */
static const char *
icu_name(const char *name)
{
	UErrorCode status = U_ZERO_ERROR;
	const char *main_name = ucnv_getAlias(name, 0, &status);

	return main_name != NULL ? main_name : name;
}

static bool
iconv_knows(const char *name)
{
	/* After a slash come instructions to drop or approximate characters; "" is the locale's. */
	if (name[0] == '\0' || !isalnum((unsigned char) name[0]) || strpbrk(name, "/,") != NULL)
		return false;

	iconv_t converter = iconv_open("UTF-8", name);

	return converter != (iconv_t) -1 && iconv_close(converter) == 0;
}

/* The form of that name, or the big-endian one of that family. */
static const UnicodeForm *
form_named(const char *name)
{
	for (int i = 0; i < FORM_COUNT; i++)
	{
		if (strcmp(name, forms[i].name) == 0 || strcmp(name, forms[i].family) == 0)
			return &forms[i];
	}
	return NULL;
}

/* A name that iconv takes, in the spelling of forms[] if it is one of those; else NULL. */
static const char *
find_name(const char *name)
{
	UErrorCode status = U_ZERO_ERROR;
	const char *main_name = icu_name(name);

	if (form_named(main_name) != NULL)
		return main_name;
	for (size_t i = 0; i < lengthof(respellings); i++)
	{
		if (ucnv_compareNames(main_name, icu_name(respellings[i].alias)) == 0)
			return respellings[i].name;
	}
	if (iconv_knows(name))
		return name;
	for (int i = 0; i < ucnv_countAliases(name, &status); i++)
	{
		const char *alias = ucnv_getAlias(name, i, &status);

		if (iconv_knows(alias))
			return alias;
	}
	return NULL;
}

static const char *
standard_name(const char *name)
{
	const char *found = name == NULL ? "UTF-8" : find_name(name);

	/* Java puts "x-" before the names that IANA has not registered. */
	if (found == NULL && pg_strncasecmp(name, "x-", 2) == 0)
		found = find_name(name + 2);
	if (found != NULL)
		return found;
	ereport(
		ERROR, errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
		errmsg("invalid value for option \"encoding\": \"%s\"", name),
		errhint(
			"Name an encoding that \"iconv -l\" lists, such as UTF-8, UTF-16, ISO-8859-1 or windows-1252."));
}

void
encoding_check_name(const char *name)
{
	standard_name(name);
}

/* Spark heeds only the given encoding's mark, and drops UTF-8's under any 8-bit encoding. */
static bool
mark_applies(const Settings *settings, const UnicodeForm *marked, const char *name)
{
	const UnicodeForm *named = form_named(name);

	if (settings->mark_decides_encoding)
		return true;
	if (named == NULL)
		return marked == &forms[FORM_UTF8];
	return marked == named || strcmp(name, marked->family) == 0;
}

/* Separators, digits and line ends are ASCII, so their zero bytes show the byte order. */
static bool
looks_little_endian(const char *head, size_t len, int unit_size)
{
	int evidence = 0;

	for (size_t i = 0; i + unit_size <= Min(len, ENCODING_HEAD_SIZE); i += unit_size)
		evidence += (head[i + unit_size - 1] == '\0') - (head[i] == '\0');
	return evidence > 0;
}

FileEncoding
encoding_of_file(const Settings *settings, const char *head, size_t len)
{
	const char *name = standard_name(settings->encoding);
	const UnicodeForm *form = form_named(name);
	int mark_len = 0;

	for (const UnicodeForm *marked = forms; marked < forms + FORM_COUNT && mark_len == 0; marked++)
	{
		if (len < (size_t) marked->mark_len || memcmp(head, marked->mark, marked->mark_len) != 0 ||
			!mark_applies(settings, marked, name))
			continue;
		mark_len = marked->mark_len;
		if (form != NULL || settings->mark_decides_encoding)
			form = marked;
	}
	if (form == NULL)
		return (FileEncoding){settings->encoding, name, 1, mark_len};

	if (mark_len == 0 && settings->mark_decides_encoding && strcmp(name, form->name) != 0 &&
		looks_little_endian(head, len, form->unit_size))
		form++;
	return (FileEncoding){form->name, form == &forms[FORM_UTF8] ? NULL : form->name,
						  form->unit_size, mark_len};
}
