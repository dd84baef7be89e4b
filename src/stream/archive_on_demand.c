/*
 * archive_on_demand.c
 *		The functions of libarchive that the extension calls.  See on_demand.h.
 */
#include "postgres.h"

#include <archive.h>
#include <archive_entry.h>

#include "on_demand.h"

#define LIBRARY "libarchive.so.13"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
STAND_IN(struct archive *, archive_read_new, (void), ())
STAND_IN(int, archive_read_support_format_zip_streamable, (struct archive *archive), (archive))
STAND_IN(int, archive_read_support_format_zip_seekable, (struct archive *archive), (archive))
STAND_IN(int, archive_read_support_format_tar, (struct archive *archive), (archive))
STAND_IN(int, archive_read_set_format_option, (struct archive *archive, const char *format,
		 const char *option, const char *value), (archive, format, option, value))
STAND_IN(int, archive_read_set_seek_callback, (struct archive *archive,
		 archive_seek_callback *seeker), (archive, seeker))
STAND_IN(int, archive_read_open, (struct archive *archive, void *data,
		 archive_open_callback *opener, archive_read_callback *reader,
		 archive_close_callback *closer), (archive, data, opener, reader, closer))
STAND_IN(int, archive_read_next_header, (struct archive *archive, struct archive_entry **entry),
		 (archive, entry))
STAND_IN(la_ssize_t, archive_read_data, (struct archive *archive, void *data, size_t size),
		 (archive, data, size))
STAND_IN(int, archive_read_data_skip, (struct archive *archive), (archive))
STAND_IN(la_int64_t, archive_read_header_position, (struct archive *archive), (archive))
STAND_IN(la_int64_t, archive_filter_bytes, (struct archive *archive, int filter), (archive, filter))
STAND_IN(int, archive_read_free, (struct archive *archive), (archive))
STAND_IN(const char *, archive_error_string, (struct archive *archive), (archive))
STAND_IN(mode_t, archive_entry_filetype, (struct archive_entry *entry), (entry))
STAND_IN(const char *, archive_entry_pathname, (struct archive_entry *entry), (entry))
STAND_IN(const char *, archive_entry_hardlink, (struct archive_entry *entry), (entry))
STAND_IN(la_int64_t, archive_entry_size, (struct archive_entry *entry), (entry))
STAND_IN(int, archive_entry_size_is_set, (struct archive_entry *entry), (entry))
STAND_IN(int, archive_entry_is_encrypted, (struct archive_entry *entry), (entry))
/* clang-format on */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
