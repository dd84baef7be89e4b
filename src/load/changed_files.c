/*
 * changed_files.c
 *		What on_change makes of other content under a path that has an entry.
 */
#include "postgres.h"

#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "files/pattern.h"
#include "load/changed_files.h"
#include "load/earlier_rows.h"
#include "load/loaded_contents.h"
#include "load/one_file.h"

void
refuse_truncated(const Load *load, const NewFile *file)
{
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("file \"%s\" was loaded before \"%s\" was truncated", file->entry.file_path,
				   RelationGetRelationName(load->transfer->target)),
			errdetail("The table, or a partition of it, may have lost the file's rows."),
			errhint("To load every file again, make sure that the table is empty, and use %s  "
					"To do without these files, move them out of the source's path.",
					ledger_forget_command(load->ledger, NULL)));
}

static char *
hint_without_replace(const Load *load, const NewFile *file)
{
	return psprintf(
		"Pass on_change => 'append' %s. If it corrects the earlier file, delete those rows, and use %s",
		load->transfer->key != NIL ? "to insert or update its rows and delete none"
								   : "if it is another file of the same name",
		ledger_forget_command(load->ledger, file->earlier->file_path));
}

static void
refuse_change(const Load *load, const NewFile *file, bool can_replace)
{
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("file \"%s\" has changed since it was loaded into \"%s\"", file->entry.file_path,
			   RelationGetRelationName(load->transfer->target)),
		errdetail("%s%s",
				  file->earlier->digest != NULL
					  ? "Its content is not the same."
					  : "Its size, time or ETag is not the same, and version 1.0 kept no digest.",
				  can_replace ? ""
							  : " Its earlier rows can be replaced only if they were loaded "
								"with a _file_path column."),
		can_replace ? errhint("Pass on_change => 'replace' if it corrects the earlier file, or "
							  "on_change => 'append' if it is another file of the same name.")
					: errhint("%s", hint_without_replace(load, file)));
}

/* To append a file that has only been touched would double its rows. */
static void
refuse_possible_touch(const Load *load, const NewFile *file)
{
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("cannot tell whether file \"%s\" has changed since it was loaded into \"%s\"",
			   file->entry.file_path, RelationGetRelationName(load->transfer->target)),
		errdetail("Its time or ETag is new but its size is not, and version 1.0 kept no digest."),
		errhint("Rename it if it is another file, and else move it out of the source's path."));
}

/*
 * A skipped copy has no rows of its own to replace, so a correction of it would stand beside the
 * original's.  If the two have one name, they are likely the same file, under a moved mount point.
 */
static void
check_change_of_copy(const Load *load, const NewFile *file)
{
	const LedgerEntry *original = contents_find_original(load, file->earlier);

	if (original == NULL || load->on_change == ON_CHANGE_APPEND ||
		(load->on_change == ON_CHANGE_REPLACE &&
		 strcmp(path_last_segment(original->file_path), path_last_segment(file->entry.file_path)) !=
			 0))
		return;
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("file \"%s\" has changed since it was skipped as a duplicate",
				   file->entry.file_path),
			errdetail("Its earlier content was loaded %s, and those rows would stay.",
					  contents_describe_holder(load, original)),
			errhint("%s", hint_without_replace(load, file)));
}

void
apply_on_change(const Load *load, NewFile *file)
{
	const LedgerEntry *earlier = file->earlier;
	bool can_replace = earlier->rows == 0 || (earlier->tagged && load->transfer->tags_rows);

	if (earlier->rows == 0 && earlier->rejected == 0)
	{
		if (earlier->skipped)
			check_change_of_copy(load, file);
		return;
	}
	file->replaces = earlier->forgotten || (load->on_change == ON_CHANGE_REPLACE && can_replace);
	if (!file->replaces && earlier->truncated)
		refuse_truncated(load, file);
	if (!file->replaces && load->on_change != ON_CHANGE_APPEND)
		refuse_change(load, file, can_replace);
	if (!file->replaces && earlier->digest == NULL &&
		earlier->identity.size == stored_file_of(file->listed)->entry.size)
		refuse_possible_touch(load, file);
	ledger_require_visible(load->ledger, earlier);
}

/* Only a load into the table that has the entry can replace its rows, and keep that entry true. */
static void
check_entry_of_relative(const Load *load, NewFile *file, const LedgerEntry *entry)
{
	const char *relative = get_rel_name(entry->target_id);

	if (entry->forgotten && target_has_rows_of(load, entry))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("file \"%s\" still has the rows that it gave \"%s\"", entry->file_path,
					   relative),
				errhint("To replace them, load it into that table, or use %s",
						ledger_forget_command(load->ledger, entry->file_path)));
	if (entry->forgotten || entry->truncated || load->on_change == ON_CHANGE_APPEND)
		return;

	/* The same content is for on_duplicate. */
	if (!file->is_digested)
		digest_file(load, file);
	if (contents_find(load, file) == NULL)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("file \"%s\" has changed since it was loaded into \"%s\"", entry->file_path,
				   relative),
			errhint("If it corrects the earlier file, load it into that table with on_change => "
					"'replace'. Pass on_change => 'append' if it is another file of the same "
					"name."));
}

void
check_path_among_relatives(const Load *load, NewFile *file)
{
	ListCell *cell;

	if (file->replaces)
		return;
	foreach (cell, load->relatives)
	{
		const LedgerEntry *entry = ledger_find(lfirst(cell), file->entry.file_path);

		if (entry != NULL && entry->rows > 0)
			check_entry_of_relative(load, file, entry);
	}
}
