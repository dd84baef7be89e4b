/*
 * memory.h
 *		A store of one file, whose bytes are in memory.
 */
#ifndef STORE_MEMORY_H
#define STORE_MEMORY_H

#include "store/backend.h"

/* Neither the path nor the bytes are copied. */
extern Store *memory_store_create(const char *path, const char *bytes, size_t size);

#endif
