/*
 * curl_on_demand.c
 *		The functions of libcurl that the extension calls.  See on_demand.h.
 */
#include "postgres.h"

#include <curl/curl.h>

#include "on_demand.h"

#define LIBRARY "libcurl.so.4"

/* The last argument is a long, an offset or a pointer, each of which is passed as one word. */
#define VARIADIC_STAND_IN(type, name, Handle, Option)                                              \
	type(name)(Handle handle, Option option, ...)                                                  \
	{                                                                                              \
		va_list arguments;                                                                         \
		void *value;                                                                               \
                                                                                                   \
		va_start(arguments, option);                                                               \
		value = va_arg(arguments, void *);                                                         \
		va_end(arguments);                                                                         \
		CALL_ON_DEMAND(name, (handle, option, value));                                             \
	}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
STAND_IN(CURLcode, curl_global_init, (long flags), (flags))
STAND_IN(struct curl_slist *, curl_slist_append, (struct curl_slist *list, const char *text),
		 (list, text))
STAND_IN(void, curl_slist_free_all, (struct curl_slist *list), (list))
STAND_IN(time_t, curl_getdate, (const char *text, const time_t *unused), (text, unused))
STAND_IN(const char *, curl_easy_strerror, (CURLcode code), (code))
STAND_IN(CURLcode, curl_easy_pause, (CURL *handle, int flags), (handle, flags))
STAND_IN(CURL *, curl_easy_init, (void), ())
VARIADIC_STAND_IN(CURLcode, curl_easy_setopt, CURL *, CURLoption)
STAND_IN(void, curl_easy_cleanup, (CURL *handle), (handle))
VARIADIC_STAND_IN(CURLcode, curl_easy_getinfo, CURL *, CURLINFO)
STAND_IN(CURLM *, curl_multi_init, (void), ())
STAND_IN(CURLMcode, curl_multi_add_handle, (CURLM *multi, CURL *handle), (multi, handle))
STAND_IN(CURLMcode, curl_multi_remove_handle, (CURLM *multi, CURL *handle), (multi, handle))
STAND_IN(CURLMcode, curl_multi_cleanup, (CURLM *multi), (multi))
STAND_IN(CURLMsg *, curl_multi_info_read, (CURLM *multi, int *count), (multi, count))
STAND_IN(const char *, curl_multi_strerror, (CURLMcode code), (code))
STAND_IN(CURLMcode, curl_multi_socket_action, (CURLM *multi, curl_socket_t socket, int flags,
		 int *count), (multi, socket, flags, count))
VARIADIC_STAND_IN(CURLMcode, curl_multi_setopt, CURLM *, CURLMoption)
/* clang-format on */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
