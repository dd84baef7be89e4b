/*
 * member_filters.h
 *		Which members of an archive count.  A name here is a member's path within the archive.
 */
#ifndef FILES_MEMBER_FILTERS_H
#define FILES_MEMBER_FILTERS_H

#include "options/settings.h"

typedef struct MemberFilter MemberFilter;

/* Takes just the given member, if that is not NULL.  An invalid memberFilter is an error. */
extern MemberFilter *member_filter_create(const Settings *settings, const char *member);

/* What packing tools and file managers add, and nobody means to read. */
extern bool member_is_clutter(const char *name);

/* Is it hidden, or in a hidden folder, as it would be once unpacked?  The filter may ask for it. */
extern bool member_is_hidden(const MemberFilter *filter, const char *name);

/* inner_archive is the name of the member that it lies in, or "". */
extern bool member_filter_takes(const MemberFilter *filter, const char *inner_archive,
								const char *name);

#endif
