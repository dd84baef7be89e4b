/*
 * loaded_contents.c
 *		Which contents the target holds, under whatever path.
 *
 * A table from digests to those who hold them.  Whether a holder still counts is asked of the fates of
 * the load's files, so nothing here needs undoing when a subtransaction fails.
 */
#include "postgres.h"

#include "catalog/partition.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "files/pattern.h"
#include "load/earlier_rows.h"
#include "load/loaded_contents.h"

typedef struct Holder
{
	const LedgerEntry *entry;
	const NewFile *loaded;   /* NULL unless this load gives the entry */
	const NewFile *replacer; /* NULL unless this load is to delete the entry's rows */
} Holder;

typedef struct Content
{
	Digest key;
	List *holders;
} Content;

static List *
holders_of(const Load *load, const Digest *key)
{
	const Content *content = hash_search(load->contents, key, HASH_FIND, NULL);

	return content != NULL ? content->holders : NIL;
}

static void
add_holder(Load *load, const Digest *key, Holder holder)
{
	MemoryContext caller = MemoryContextSwitchTo(load->context);
	bool found;
	Content *content = hash_search(load->contents, key, HASH_ENTER, &found);

	content->holders = lappend(found ? content->holders : NIL,
							   memcpy(palloc(sizeof(Holder)), &holder, sizeof(Holder)));
	MemoryContextSwitchTo(caller);
}

/*
 * Version 1.0 kept no digests.  Its files are known again by their name, size and time, which a moved
 * mount point keeps, and which they have in a partition and in its parent alike.
 */
static Digest
key_without_digest(const LedgerEntry *entry)
{
	const FileIdentity *identity = &entry->identity;

	return digest_of_string(psprintf("%s/" INT64_FORMAT "/" INT64_FORMAT "/%s",
									 path_last_segment(entry->file_path), identity->size,
									 identity->modified, identity->etag ? identity->etag : ""));
}

static void
add_entry(Load *load, const LedgerEntry *entry)
{
	ListCell *cell;

	/* Of a partitioned table, only one partition may have been truncated. */
	if ((entry->forgotten && entry->rows == 0) ||
		(entry->truncated && get_rel_relkind(entry->target_id) != RELKIND_PARTITIONED_TABLE))
		return;
	contents_add_size(load, entry->identity.size);
	foreach (cell, entry->loaded_digests)
		add_holder(load, lfirst(cell), (Holder){entry});
	if (entry->digest == NULL && entry->rows > 0)
	{
		Digest key = key_without_digest(entry);

		add_holder(load, &key, (Holder){entry});
	}
}

static void
add_entries(Load *load, const Ledger *ledger)
{
	for (int i = 0; i < ledger->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		add_entry(load, &ledger->entries[i]);
	}
}

void
contents_gather(Load *load)
{
	HASHCTL digests = {
		.keysize = sizeof(Digest), .entrysize = sizeof(Content), .hcxt = load->context};
	HASHCTL sizes = {.keysize = sizeof(int64), .entrysize = sizeof(int64), .hcxt = load->context};
	Oid target_id = load->ledger->target_id;
	List *relatives = list_copy_tail(load->target_tables, 1);
	int flags = HASH_ELEM | HASH_BLOBS | HASH_CONTEXT;
	ListCell *cell;

	load->contents = hash_create("csv_spark_fdw contents", 256, &digests, flags);
	load->sizes = hash_create("csv_spark_fdw sizes", 256, &sizes, flags);
	add_entries(load, load->ledger);

	if (get_rel_relispartition(target_id))
		relatives = list_concat(relatives, get_partition_ancestors(target_id));
	foreach (cell, relatives)
	{
		Ledger *ledger =
			ledger_read(RelationGetRelid(load->ledger->table.relation), lfirst_oid(cell));

		add_entries(load, ledger);
		ledger_close(ledger);
		if (ledger->count > 0)
			load->relatives = lappend(load->relatives, ledger);
	}
}

bool
contents_are_empty(const Load *load)
{
	return hash_get_num_entries(load->contents) == 0;
}

bool
contents_know_size(const Load *load, int64 size)
{
	return hash_search(load->sizes, &size, HASH_FIND, NULL) != NULL;
}

void
contents_add_size(Load *load, int64 size)
{
	hash_search(load->sizes, &size, HASH_ENTER, NULL);
}

void
contents_add_file(Load *load, const NewFile *file)
{
	add_holder(load, &file->digest, (Holder){&file->entry, .loaded = file});
}

static void
note_replacer(const Load *load, const Digest *key, const NewFile *file)
{
	ListCell *cell;

	foreach (cell, holders_of(load, key))
		if (((Holder *) lfirst(cell))->entry == file->earlier)
			((Holder *) lfirst(cell))->replacer = file;
}

void
contents_note_replacement(Load *load, const NewFile *file)
{
	Digest key = key_without_digest(file->earlier);
	ListCell *cell;

	note_replacer(load, &key, file);
	foreach (cell, file->earlier->loaded_digests)
		note_replacer(load, lfirst(cell), file);
}

/* A DELETE by path also takes the rows that a load into a table above or below has left. */
static bool
has_deleted_rows_of(const Load *load, const NewFile *file, const LedgerEntry *entry)
{
	return file != NULL && file->has_deleted && file->earlier->rows > 0 &&
		   load->transfer->tags_rows && entry->tagged &&
		   strcmp(file->earlier->file_path, entry->file_path) == 0;
}

static bool
still_holds(const Load *load, const Holder *holder, const NewFile *asker)
{
	const LedgerEntry *entry = holder->entry;

	if (holder->loaded != NULL)
		return holder->loaded->fate == FILE_LOADED;
	if ((holder->replacer != NULL && holder->replacer->has_deleted) ||
		has_deleted_rows_of(load, asker, entry))
		return false;

	/* Forgetting deletes nothing.  Rows under the asker's own path may be those it has just given. */
	return !entry->forgotten ||
		   ((asker == NULL || strcmp(asker->entry.file_path, entry->file_path) != 0) &&
			target_has_rows_of(load, entry));
}

/* The asker may be NULL. */
static const LedgerEntry *
find_holder(const Load *load, const Digest *key, const NewFile *asker)
{
	ListCell *cell;

	foreach (cell, holders_of(load, key))
	{
		const Holder *holder = lfirst(cell);

		if (still_holds(load, holder, asker))
			return holder->entry;
	}
	return NULL;
}

const LedgerEntry *
contents_find(const Load *load, const NewFile *file)
{
	Digest key = key_without_digest(file->whole != NULL ? file->whole : &file->entry);
	const LedgerEntry *entry = file->is_digested ? find_holder(load, &file->digest, file) : NULL;

	return entry != NULL ? entry : find_holder(load, &key, file);
}

const LedgerEntry *
contents_find_original(const Load *load, const LedgerEntry *skipped)
{
	Digest key = key_without_digest(skipped);
	const LedgerEntry *entry =
		skipped->digest != NULL ? find_holder(load, skipped->digest, NULL) : NULL;

	return entry != NULL ? entry : find_holder(load, &key, NULL);
}

char *
contents_describe_holder(const Load *load, const LedgerEntry *holder)
{
	const char *table = get_rel_name(holder->target_id);

	if (holder->target_id != load->ledger->target_id &&
		pg_class_aclcheck(holder->target_id, GetUserId(), ACL_INSERT) != ACLCHECK_OK)
		return psprintf("into \"%s\"", table);
	return psprintf("into \"%s\" from \"%s\"%s", table, holder->file_path,
					holder->forgotten   ? ", which is forgotten but still has its rows"
					: holder->truncated ? ", before a truncation"
										: "");
}
