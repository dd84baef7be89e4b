/*
 * url_secrets.h
 *		A URL as it may be shown.
 */
#ifndef STORE_URL_SECRETS_H
#define STORE_URL_SECRETS_H

/*
 * The URL without its password, signature or token.  Those that differ in the rest of their query
 * still differ.  Never fails, whatever the text.
 */
extern char *url_strip_secrets(const char *url);

#endif
