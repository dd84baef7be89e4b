/*
 * digest.c
 *		A digest of a file's text: XXH3, of 128 bits.
 *
 * The ledger stores these, so the function must never change.
 */
#include "postgres.h"

/* The state then lies in our memory, and no library is needed at run time. */
#define XXH_INLINE_ALL
#define XXH_NO_INLINE_HINTS 1 /* forced inlining fails under -Og */
#include <xxhash.h>

#include "stream/digest.h"

struct Digester
{
	XXH3_state_t state;
	const SourceFile *file;
	int64 length; /* of the text so far */
	bool is_complete;
};

Digester *
digester_create(void)
{
	size_t alignment = __alignof__(Digester);

	return (Digester *) TYPEALIGN(alignment, palloc0(sizeof(Digester) + alignment));
}

void
digester_start(Digester *digester, const SourceFile *file)
{
	XXH3_128bits_reset(&digester->state);
	digester->file = file;
	digester->length = 0;
	digester->is_complete = false;
}

void
digester_offer(Digester *digester, const SourceFile *file, int64 offset, const char *text,
			   size_t len, bool ends_file)
{
	int64 known = digester->length - offset;

	if (file != digester->file || known < 0 || known > (int64) len)
		return;
	XXH3_128bits_update(&digester->state, text + known, len - known);
	digester->length = offset + (int64) len;
	digester->is_complete |= ends_file;
}

/* The same on every machine. */
static Digest
digest_from_hash(XXH128_hash_t hash)
{
	XXH128_canonical_t canonical;
	Digest digest;

	XXH128_canonicalFromHash(&canonical, hash);
	memcpy(digest.bytes, canonical.digest, sizeof(digest.bytes));
	return digest;
}

bool
digester_result(const Digester *digester, Digest *digest)
{
	*digest = digest_from_hash(XXH3_128bits_digest(&digester->state));
	return digester->is_complete;
}

Digest
digest_of_bytes(const char *bytes, size_t len)
{
	return digest_from_hash(XXH3_128bits(bytes, len));
}

Digest
digest_of_string(const char *string)
{
	return digest_of_bytes(string, strlen(string));
}
