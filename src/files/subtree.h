/*
 * subtree.h
 *		A deep listing of an object store, which then answers for every folder under it.
 */
#ifndef FILES_SUBTREE_H
#define FILES_SUBTREE_H

#include "store/backend.h"

typedef struct Subtree Subtree;

/* From the entries of a deep listing. */
extern Subtree *subtree_create(List *entries);

/* As StoreOps.describe and StoreOps.list would answer. */
extern StoreEntry *subtree_describe(const Subtree *subtree, const char *path);
extern void subtree_list(const Subtree *subtree, StoreListing *listing);

/* For list_sort: StoreEntry pointers by path, bytewise. */
extern int compare_entry_cells(const ListCell *a, const ListCell *b);

#endif
