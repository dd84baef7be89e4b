/*
 * kernel_template.h
 *		The one kernel, which each instruction set's file compiles over its own primitives.
 *
 * That file defines KERNEL_TARGET, the attribute that enables its instructions; the type Lanes, a
 * register for the compiler's own vector operations; and the type Chunk, which holds 64 bytes.  It
 * then includes this header, and defines the primitives.
 */
#ifndef CSV_KERNEL_TEMPLATE_H
#define CSV_KERNEL_TEMPLATE_H

#include "csv/kernel.h"

#define KERNEL_INLINE static inline KERNEL_TARGET __attribute__((always_inline))

typedef uint8_t UnsignedLanes __attribute__((vector_size(sizeof(Lanes))));
typedef uint32_t Halves __attribute__((vector_size(sizeof(Lanes))));
typedef uint64_t Words __attribute__((vector_size(sizeof(Lanes))));

#define HALF_COUNT (sizeof(Halves) / sizeof(uint32_t))
#define WORD_COUNT (sizeof(Words) / sizeof(Mask))

KERNEL_INLINE Chunk chunk_load(const char *text);
KERNEL_INLINE Mask chunk_equal(Chunk chunk, char byte);

/* Compares signed bytes. */
KERNEL_INLINE Mask chunk_below(Chunk chunk, int8_t byte);
KERNEL_INLINE bool chunk_has(Chunk chunk, char byte);

/* Whether every byte is from 1 to 127. */
KERNEL_INLINE bool chunk_is_ascii_text(Chunk chunk);

/* Compares unsigned bytes. */
KERNEL_INLINE Lanes least_bytes(Lanes left, Lanes right);

/* The highest bit of each word, the first word's lowest. */
KERNEL_INLINE Mask top_bits(Words words);

/* Each bit becomes the parity of the bits up to and including it. */
KERNEL_INLINE Mask prefix_xor(Mask mask);

/* The position of the set bit that has n below it. */
KERNEL_INLINE int nth_bit(Mask mask, int n);

/* As pick_and_list_ends, if the instruction set has a quicker way for this stride; else 0. */
KERNEL_INLINE size_t list_ends_at_once(const Mask *bounds, const Mask *breaks, size_t count,
									   RecordEnd *at, EndList *ends, size_t place);

/* As csv_unescape_field. */
KERNEL_INLINE CsvField unescape_field(Index *index, CsvField field);

#include "csv/kernel_expected.h"
#include "csv/kernel_fetch.h"
#include "csv/kernel_scan.h"
#include "csv/kernel_take.h"
#include "csv/kernel_utf8.h"

#endif
