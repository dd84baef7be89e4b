/*
 * timeout.c
 *		The setting csv_spark_fdw.remote_timeout.
 */
#include "postgres.h"

#include "store/http/timeout.h"

int remote_timeout_ms = REMOTE_DEFAULT_TIMEOUT_MS;
