/*
 * file_source.c
 *		Who may read a path, and the store that it is read from.
 *
 * A role may read anything if it has pg_read_server_files, and otherwise what lies under the roots
 * of a server that it may use.  Only the fixed prefix of a path is compared with the roots: a URL's
 * listing cannot leave that, and the local store is confined to it.
 */
#include "postgres.h"

#include "catalog/pg_authid.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"

#include "files/file_filters.h"
#include "files/markers.h"
#include "files/member_filters.h"
#include "files/pattern.h"
#include "files/file_source.h"
#include "options/call.h"
#include "store/http/remote.h"
#include "store/local/local.h"
#include "store/local/local_path.h"
#include "store/url.h"

static bool
may_read_anything(Oid role_id)
{
	return has_privs_of_role(role_id, ROLE_PG_READ_SERVER_FILES);
}

static bool
may_use_roots(const Settings *settings, Oid role_id)
{
	return settings->server.roots != NIL &&
		   DatumGetBool(DirectFunctionCall3(has_server_privilege_id_id, ObjectIdGetDatum(role_id),
											ObjectIdGetDatum(settings->server_id),
											CStringGetTextDatum("USAGE")));
}

static List *
prefixes_of(const List *patterns, PathKind kind, bool follow_links)
{
	List *prefixes = NIL;
	ListCell *cell;

	foreach (cell, patterns)
	{
		const char *prefix = ((PathPattern *) lfirst(cell))->prefix;

		prefixes = lappend(prefixes, kind == PATH_LOCAL ? local_path_resolve(prefix, follow_links)
														: pstrdup(prefix));
	}
	return prefixes;
}

/* The server's local roots, or its others, spelled like the prefixes that they are to hold. */
static List *
roots_of(const Settings *settings, bool local, bool follow_links)
{
	List *roots = NIL;
	ListCell *cell;

	foreach (cell, settings->server.roots)
	{
		if ((path_kind(lfirst(cell)) == PATH_LOCAL) != local)
			continue;

		const char *root = pattern_parse_folder("root", lfirst(cell));

		roots = lappend(roots, local ? local_path_resolve(root, follow_links) : pstrdup(root));
	}
	return roots;
}

static bool
local_roots_hold(const List *roots, const char *path)
{
	ListCell *cell;

	foreach (cell, roots)
	{
		if (path_is_within(path, lfirst(cell)))
			return true;
	}
	return false;
}

static bool
may_read(const Settings *settings, Oid role_id, const List *prefixes, bool follow_links)
{
	bool is_local = path_kind(linitial(prefixes)) == PATH_LOCAL;
	ListCell *cell;

	if (may_read_anything(role_id))
		return true;
	if (!may_use_roots(settings, role_id))
		return false;

	List *roots = roots_of(settings, is_local, follow_links);

	foreach (cell, prefixes)
	{
		CHECK_FOR_INTERRUPTS();
		if (!(is_local ? local_roots_hold : url_roots_hold)(roots, lfirst(cell)))
			return false;
	}
	return true;
}

void
file_source_refuse(const Settings *settings, Oid role_id)
{
	ereport(
		ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
		errmsg("permission denied to read \"%s\"", store_display_path(settings->path)),
		errdetail(
			"Role \"%s\" has neither the privileges of pg_read_server_files nor USAGE on a server whose roots hold this path.",
			GetUserNameFromId(role_id, false)),
		settings->call != NULL && settings->call->server == NULL
			? errhint("Name such a server in the call, as in server => 'landing'. An administrator "
					  "can create one with the option roots, and grant USAGE on it.")
			: errhint("An administrator can add the folder to the server's option roots, and grant "
					  "USAGE on the server."));
}

void
files_check_permission(const Settings *settings, Oid role_id)
{
	if (settings->path == NULL)
		return;

	List *prefixes = prefixes_of(pattern_parse(settings->path), path_kind(settings->path), false);

	if (path_kind(settings->path) == PATH_REMOTE)
		remote_check_url(linitial(prefixes), &settings->server);
	if (!may_read(settings, role_id, prefixes, false))
		file_source_refuse(settings, role_id);
}

void
files_check_options(const Settings *settings)
{
	ListCell *cell;

	if (settings->path != NULL)
		pattern_parse(settings->path);
	if (settings->base_path != NULL)
		pattern_parse_folder("basePath", settings->base_path);
	foreach (cell, settings->server.roots)
		pattern_parse_folder("root", lfirst(cell));
	remote_check_server(&settings->server);
	selection_create(settings);
	member_filter_create(settings, NULL);
	markers_check_option(settings);
}

/* Files are shown under the path as it was written, unless that takes a detour through "..". */
static void
straighten_prefixes(List *patterns, const List *resolved)
{
	ListCell *pattern_cell;
	ListCell *resolved_cell;

	forboth (pattern_cell, patterns, resolved_cell, resolved)
	{
		PathPattern *pattern = lfirst(pattern_cell);
		const char *prefix = lfirst(resolved_cell);

		if (strstr(psprintf("%s/", pattern->prefix), "/../") != NULL)
			pattern->prefix = strcmp(prefix, "/") == 0 ? "" : prefix;
	}
}

/* A path without wildcards may name a file, whose marker lies outside it. */
static List *
with_markers_beside(const Settings *settings, Oid owner_id, const List *patterns, List *bounds)
{
	ListCell *cell;

	if (settings->require_marker == NULL)
		return bounds;
	foreach (cell, patterns)
	{
		const PathPattern *pattern = lfirst(cell);
		List *marker;

		if (pattern->step_count > 0 || pattern->only_folders)
			continue;
		marker = list_make1(local_path_resolve(marker_beside(settings, pattern->prefix), true));
		if (may_read(settings, owner_id, marker, true))
			bounds = list_concat(bounds, marker);
	}
	return bounds;
}

FileSource *
file_source_try(const Settings *settings, const char *path, Oid owner_id, Oid user_id)
{
	PathKind kind = path_kind(path);
	List *patterns = pattern_parse(path);
	List *prefixes = prefixes_of(patterns, kind, true);

	if (!may_read(settings, owner_id, prefixes, true))
		return NULL;

	FileSource *source = palloc0(sizeof(FileSource));

	source->settings = settings;
	source->patterns = patterns;
	if (kind == PATH_LOCAL)
	{
		straighten_prefixes(patterns, prefixes);
		source->store =
			local_store_create(with_markers_beside(settings, owner_id, patterns, prefixes));
	}
	else
		source->store = remote_store_create(
			linitial(prefixes), &settings->server,
			credentials_for(settings->server_id, user_id, owner_id),
			may_read_anything(owner_id) ? NIL : roots_of(settings, false, false));
	return source;
}
