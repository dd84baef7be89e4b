/*
 * secret_reader.h
 *		The text of a server's credentialsFile, or the output of its credentialsCommand.
 *
 * Failures are raised with SQLSTATE 28000, show none of the text, and leave nothing behind.
 */
#ifndef STORE_HTTP_SECRET_READER_H
#define STORE_HTTP_SECRET_READER_H

extern char *secret_from_file(const char *path);

/* Can be cancelled, and gets csv_spark_fdw.remote_timeout to finish. */
extern char *secret_from_command(const char *command);

#endif
