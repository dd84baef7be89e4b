/*
 * urls.c
 *		Fuzzes URLs, with libcurl as the judge of where one leads.  The input is a URL, a line feed
 *		and a root.
 */
#include "postgres.h"

#include <curl/curl.h>

#include "harness/fuzz.h"
#include "store/http/remote.h"
#include "store/url.h"
#include "store/url_secrets.h"

/* The path after libcurl has resolved its dot segments; NULL if libcurl would send nothing. */
static char *
resolved_path(const Url *url)
{
	CURLU *handle = curl_url();
	char *part = NULL;
	char *path = NULL;

	if (curl_url_set(handle, CURLUPART_URL, url_format(url), 0) == CURLUE_OK)
	{
		require(curl_url_get(handle, CURLUPART_USER, &part, 0) == CURLUE_NO_USER);
		require(curl_url_get(handle, CURLUPART_PATH, &part, 0) == CURLUE_OK);
		path = pstrdup(part);
		curl_free(part);
	}
	curl_url_cleanup(handle);
	return path;
}

static void
check_http(Url url, const char *root)
{
	const char *text = url_format(&url);
	Url again;

	for (const char *at = text; *at; at++)
		require(*at > ' ' && *at <= '~' && *at != '#');
	require(url_parse(text, &again) == NULL && strcmp(url_format(&again), text) == 0);

	url.path = resolved_path(&url);
	if (url.path && !strstr(root, "/.") && !strstr(root, "%2") &&
		url_roots_hold(list_make1((void *) root), text))
		require(url_roots_hold(list_make1((void *) root), url_format(&url)));
}

static void
check_encoding(const char *text)
{
	StringInfoData encoded;

	initStringInfo(&encoded);
	url_append_encoded(&encoded, text, "/");
	require(url_decode(encoded.data, "") && strcmp(encoded.data, text) == 0);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = pnstrdup((const char *) data, Min(size, 512));
	char *root = text + strcspn(text, "\n");
	Url url;

	if (*root != '\0')
		*root++ = '\0';
	check_encoding(text);
	if (!strstr(url_strip_secrets(text), "SECRET") && !strstr(text, "SECRET") &&
		url_parse(text, &url) == NULL && url_is_http(&url))
	{
		url.query = "sig=SECRET";
		require(!strstr(url_strip_secrets(url_format(&url)), "SECRET"));
	}
	if (url_parse(text, &url) == NULL && url_is_http(&url))
		check_http(url, root);
	url_roots_hold(list_make1(root), text);
	remote_check_url(text, &(ServerSettings){0});
	return 0;
}
