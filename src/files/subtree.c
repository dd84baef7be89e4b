/*
 * subtree.c
 *		A deep listing of an object store, which then answers for every folder under it.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "files/subtree.h"

struct Subtree
{
	List *files; /* StoreEntry pointers in path order, so that a folder's files are adjacent */
};

int
compare_entry_cells(const ListCell *a, const ListCell *b)
{
	CHECK_FOR_INTERRUPTS();
	return strcmp(((StoreEntry *) lfirst(a))->path, ((StoreEntry *) lfirst(b))->path);
}

Subtree *
subtree_create(List *entries)
{
	Subtree *subtree = palloc(sizeof(Subtree));

	list_sort(entries, compare_entry_cells);
	subtree->files = entries;
	return subtree;
}

/* The first file whose path is not before this one; NULL after the last. */
static ListCell *
seek(const Subtree *subtree, const char *path)
{
	int low = 0;
	int high = list_length(subtree->files);

	while (low < high)
	{
		int middle = low + (high - low) / 2;

		if (strcmp(((StoreEntry *) list_nth(subtree->files, middle))->path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < list_length(subtree->files) ? list_nth_cell(subtree->files, low) : NULL;
}

StoreEntry *
subtree_describe(const Subtree *subtree, const char *path)
{
	ListCell *cell = seek(subtree, path);

	return cell != NULL && strcmp(((StoreEntry *) lfirst(cell))->path, path) == 0 ? lfirst(cell)
																				  : NULL;
}

void
subtree_list(const Subtree *subtree, StoreListing *listing)
{
	char *start = psprintf("%s%s", listing->folder, listing->name_prefix);
	size_t start_len = strlen(start);
	ListCell *cell = seek(subtree, start);

	while (cell != NULL && strncmp(((StoreEntry *) lfirst(cell))->path, start, start_len) == 0)
	{
		StoreEntry *entry = lfirst(cell);
		const char *slash = strchr(entry->path + start_len, '/');

		CHECK_FOR_INTERRUPTS();
		if (slash == NULL)
			cell = lnext(subtree->files, cell);
		else
		{
			char *folder = pnstrdup(entry->path, slash - entry->path);

			entry = palloc(sizeof(StoreEntry));
			*entry = (StoreEntry){folder, 0, DT_NOBEGIN, "", true};
			cell = seek(subtree, psprintf("%s%c", folder, '/' + 1));
		}
		listing->entries = lappend(listing->entries, entry);
	}
}
