/*
 * partitions.c
 *		key=value folders, as Hive and Spark write them.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "files/partitions.h"
#include "store/url.h"

#define NULL_PARTITION "__HIVE_DEFAULT_PARTITION__"

/* Spark takes each %XX as a character; Arrow, DuckDB and Polars write one for each UTF-8 byte. */
static char *
unescape(const char *text, bool as_bytes)
{
	char *result = palloc(strlen(text) + 1);
	unsigned char *end = (unsigned char *) result;

	while (*text != '\0')
	{
		int byte = url_escaped_byte(text);

		if (byte <= 0)
		{
			*end++ = *text++;
			continue;
		}
		if (as_bytes)
			*end++ = byte;
		else
			end += pg_utf_mblen(unicode_to_utf8(byte, end));
		text += strlen("%XX");
	}
	*end = '\0';
	return result;
}

static char *
decode(const char *text, bool escapes_are_utf8)
{
	if (escapes_are_utf8)
	{
		char *decoded = unescape(text, true);

		if (pg_verify_mbstr(PG_UTF8, decoded, strlen(decoded), true))
			return decoded;
	}
	return store_escape_invalid(unescape(text, false), PG_UTF8);
}

bool
name_is_partition(const char *name)
{
	return name[0] != '=' && strchr(name, '=') != NULL;
}

Partitions
partitions_extend(Partitions outer, const char *name, bool escapes_are_utf8)
{
	if (!name_is_partition(name))
		return outer;

	const char *value = strchr(name, '=') + 1;
	Partitions result = {palloc((outer.count + 1) * sizeof(PartitionValue)), outer.count + 1};

	for (int i = 0; i < outer.count; i++)
		result.values[i] = outer.values[i];
	result.values[outer.count] = (PartitionValue){
		.key = decode(pnstrdup(name, value - 1 - name), escapes_are_utf8),
		.value = strcmp(value, NULL_PARTITION) == 0 ? NULL : decode(value, escapes_are_utf8)};
	return result;
}

Partitions
partitions_skip(Partitions partitions, int count)
{
	if (count >= partitions.count)
		return (Partitions){NULL, 0};
	return (Partitions){partitions.values + count, partitions.count - count};
}

bool
partitions_start_with(Partitions whole, Partitions start)
{
	if (start.count > whole.count)
		return false;
	for (int i = 0; i < start.count; i++)
	{
		if (pg_strcasecmp(whole.values[i].key, start.values[i].key) != 0)
			return false;
	}
	return true;
}

bool
partitions_have_same_keys(Partitions a, Partitions b)
{
	return a.count == b.count && (a.values == b.values || partitions_start_with(a, b));
}

bool
partitions_repeat_key(Partitions partitions)
{
	for (int i = 1; i < partitions.count; i++)
	{
		for (int outer = 0; outer < i; outer++)
		{
			if (pg_strcasecmp(partitions.values[outer].key, partitions.values[i].key) == 0)
				return true;
		}
	}
	return false;
}
