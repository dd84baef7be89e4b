/*
 * timeout.h
 *		The setting csv_spark_fdw.remote_timeout: how long a server may stay silent.
 */
#ifndef STORE_HTTP_TIMEOUT_H
#define STORE_HTTP_TIMEOUT_H

#define REMOTE_DEFAULT_TIMEOUT_MS 20000

extern int remote_timeout_ms;

#endif
