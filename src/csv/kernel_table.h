/*
 * kernel_table.h
 *		Fetches fields eight at a time, from a table of where each starts.  For AVX-512 alone.
 *
 * Only there does listing a batch's bounds cost less than searching the bitmap for a field or two
 * of each record.  It takes a block of the plain rules that the kernel read whole, so that every
 * record has the same number of entries.
 */

#define GROUP_SIZE 8

/* An entry is the offset after a bound, with this bit if a quote stands there. */
#define ENTRY_QUOTED 0x80000000U

/* In cycles: listing a chunk's bounds; what a look-up saves, and more for a search and each chunk of it. */
#define LISTING_COST 4
#define LOOK_UP_SAVING 5
#define SKIPPING_SAVING 4

#define MAX_TABLE_ENTRIES ((size_t) 1024 * 1024)

/* Writes junk after the entries.  It always writes the usual number, so that its branch is predicted. */
KERNEL_INLINE void
list_chunk(Mask bounds, Mask before_quotes, uint32_t offset, int usual, uint32_t *out)
{
	const Mask ones = UINT64_C(0x0101010101010101);
	const Words afters = UINT64_C(0x0807060504030201) + (Words){0, 1, 2, 3, 4, 5, 6, 7} * 8 * ones;
	const int count = __builtin_popcountll(bounds);
	__m512i places =
		_mm512_mask_mov_epi8((__m512i) afters, before_quotes, (__m512i) (afters | 0x80 * ones));

	places = _mm512_mask_compress_epi8(places, bounds, places);
	for (int done = HALF_COUNT;; done += HALF_COUNT, out += HALF_COUNT)
	{
		Halves entries = (Halves) _mm512_cvtepi8_epi32(_mm512_castsi512_si128(places));

		entries = (entries & (ENTRY_QUOTED | 0x7F)) + offset;
		memcpy(out, &entries, sizeof(entries));
		if (CSV_LIKELY(done >= (count > usual ? count : usual)))
			break;
		places = _mm512_alignr_epi32(places, places, 4);
	}
}

static KERNEL_TARGET __attribute__((noinline)) void
fill_table(Index *index, int first, int count)
{
	const char *text = index->text;
	const Mask *bounds = index->bounds;
	const char quote = index->rules.quote;
	const uint32_t from = index->records.starts[first];
	const uint32_t to = index->records.ends[first + count - 1];
	const size_t entries = (size_t) count * index->width;
	const int usual = (int) (entries * CHUNK_SIZE / (to - from + 1));
	uint32_t *out = buffer_reserve(&index->table.entries, &index->store.allocator,
								   (1 + entries + (size_t) 2 * CHUNK_SIZE) * sizeof(uint32_t));
	Mask valid = ALL_BITS << from % CHUNK_SIZE;

	index->table.first = first;
	index->table.count = count;
	*out++ = from | (text[from] == quote ? ENTRY_QUOTED : 0);
	for (uint32_t offset = from - from % CHUNK_SIZE; offset <= to; offset += CHUNK_SIZE)
	{
		Mask mask = bounds[offset / CHUNK_SIZE] & valid;

		list_chunk(mask, chunk_equal(chunk_load(text + offset + 1), quote), offset, usual, out);
		out += __builtin_popcountll(mask);
		valid = ALL_BITS;
	}
}

/* Whether the table covers these rows, now or already.  Batches tend to be fetched from alike. */
KERNEL_INLINE bool
prepare_table(Index *index, int field, int batch, const uint16_t *rows, size_t count)
{
	StartTable *table = &index->table;
	const int first = batch + rows[0];
	const int span = rows[count - 1] - rows[0] + 1;
	const size_t entries = (size_t) span * index->width;
	const size_t chunks =
		(index->records.ends[first + span - 1] - index->records.starts[first]) / CHUNK_SIZE;
	size_t skipped;

	if (batch != table->batch)
		*table = (StartTable){table->entries, .batch = batch, .paid_before = table->pays};
	skipped = field >= table->next_field ? field - table->next_field : field;
	table->next_field = field + 1;
	table->savings +=
		count * LOOK_UP_SAVING +
		(count * (skipped > 0) + count * skipped * chunks / entries) * SKIPPING_SAVING;
	table->pays |= table->savings >= chunks * LISTING_COST;

	if (first >= table->first && first + span <= table->first + table->count)
		return true;
	if (entries > MAX_TABLE_ENTRIES || !(table->pays || table->paid_before))
		return false;
	fill_table(index, first, span);
	return true;
}

/* Stores the fields of a group, given as their texts and the words of their lengths and flags. */
KERNEL_INLINE void
store_group(Words texts, Words tails, const uint16_t *rows, CsvField *out)
{
	const Words low_picks = {0, 8, 1, 9, 2, 10, 3, 11};
	const __m512i fields[2] = {
		_mm512_permutex2var_epi64((__m512i) texts, (__m512i) low_picks, (__m512i) tails),
		_mm512_permutex2var_epi64((__m512i) texts, (__m512i) (low_picks + 4), (__m512i) tails)};

	_Static_assert(sizeof(fields) == GROUP_SIZE * sizeof(CsvField), "a field is two words");
	if (CSV_LIKELY(rows[GROUP_SIZE - 1] - rows[0] == GROUP_SIZE - 1))
	{
		CsvField *group = &out[rows[0]];

		_mm512_storeu_si512(group, fields[0]);
		_mm512_storeu_si512(group + GROUP_SIZE / 2, fields[1]);
		return;
	}
#pragma GCC unroll 8
	for (int i = 0; i < GROUP_SIZE; i++)
		memcpy(&out[rows[i]], (const CsvField *) fields + i, sizeof(CsvField));
}

/* The entry of a field in each of a group's rows, and the next.  A gather instruction is slower. */
KERNEL_INLINE Words
load_pairs(const uint32_t *entries, ptrdiff_t origin, ptrdiff_t width, const uint16_t *rows)
{
	Words pairs = {0};

#pragma GCC unroll 8
	for (int i = 0; i < GROUP_SIZE; i++)
		pairs = (Words) _mm512_mask_set1_epi64(
			(__m512i) pairs, 1 << i, (int64_t) load_word(&entries[origin + rows[i] * width]));
	return pairs;
}

/* For at least a group of rows.  Returns whether any field is quoted. */
static KERNEL_TARGET __attribute__((noinline)) bool
look_up_fields(const Index *index, int field, int batch, const uint16_t *rows, int count,
			   CsvField *out)
{
	const uint16_t *last = rows + count - GROUP_SIZE;
	const void *entries = index->table.entries.data;
	const int width = index->width;
	const int origin = (batch - index->table.first) * width + field;
	const uintptr_t text = (uintptr_t) index->text;
	Words any_quoted = {0};

	/* The last group may overlap the one before it. */
	for (;; rows = rows + GROUP_SIZE < last ? rows + GROUP_SIZE : last)
	{
		Words pairs = load_pairs(entries, origin, width, rows);
		Words is_quoted = pairs >> 31 & 1;
		Words starts = pairs & (ENTRY_QUOTED - 1);
		Words lengths = (pairs << 1 >> 33) - starts - 1 - 2 * is_quoted;

		store_group(text + starts + is_quoted, lengths | is_quoted * CSV_FIELD_QUOTED << 32, rows,
					out);
		any_quoted |= is_quoted;
		if (rows == last)
			return or_of_words(any_quoted) != 0;
	}
}

static KERNEL_TARGET void
fetch_with_table(Index *index, int field, int batch, const uint16_t *rows, int count, CsvField *out)
{
	/* A record's first field does not start just after the bound of a CRLF. */
	if (count < GROUP_SIZE || !index->is_regular || (field == 0 && index->may_have_cr) ||
		!prepare_table(index, field, batch, rows, count))
		kernel_fetch(index, field, batch, rows, count, out);
	else if (look_up_fields(index, field, batch, rows, count, out))
		unescape_fields(index, rows, rows + count, out);
}
