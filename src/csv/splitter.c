/*
 * splitter.c
 *		Drives a split: the kernel proposes records, and the scalar splitter reads the irregular.
 */
#include "csv/escape.h"
#include "csv/kernel.h"
#include "csv/repeats.h"
#include "csv/splitter.h"

/* With CSV_MAX_SPLIT_SIZE, these bound the memory and the time of one split. */
#define MAX_RECORDS (128 * 1024)
#define MAX_SPANS (512 * 1024)
#define MAX_SCALAR_BYTES (2 * CSV_MAX_SPLIT_SIZE)

/* Strides start short, because the rest of one is wasted when the scalar splitter disagrees. */
#define FIRST_STRIDE (4 * CHUNK_SIZE)
#define MAX_STRIDE (MAX_STRIDE_CHUNKS * CHUNK_SIZE)

_Static_assert(CHUNK_SIZE <= CSV_PADDING, "the kernels load a whole chunk at the text's last byte");

/* How far past maxRecordSize it takes to see that a record ends there. */
#define ENDING_ROOM 16

/* What a record that the kernel proposes must be like to be taken without a closer look. */
typedef struct Ordinary
{
	uint32_t width;
	uint32_t min_len;
	uint32_t lengths; /* how many there are, from min_len up */
	uint32_t crlf;    /* the two bytes that make one line end, or no two bytes */
	uint32_t ending;  /* its line end's first byte, plus 256 if it has two; 0: any will do */

	/* A closer look is also taken at one that starts as the header does. */
	uint64_t header_start;
	uint64_t header_mask;
} Ordinary;

struct CsvSplitter
{
	const Kernel *kernel; /* NULL under CSV_SIMD_OFF */
	CsvAllocator allocator;
	CsvBuffer records;
	CsvBuffer odd;
	CsvBuffer bitmaps;

	/* The current split. */
	CsvInput input;
	Syntax syntax;
	Ordinary ordinary;
	Index index;
	CsvBlock block;
	uint32_t kernel_limit; /* 0 if the kernel is not used */

	int record_limit;
	size_t scalar_bytes;
	Pattern pattern;
	RecordEnd ends[1 + MAX_STRIDE]; /* the one before a stride's, and those */
};

static size_t
least(size_t a, size_t b)
{
	return a < b ? a : b;
}

static const Kernel *
choose_kernel(CsvSimd simd)
{
#ifdef __x86_64__
	if (simd <= CSV_SIMD_AVX512 && csv_avx512_kernel.is_supported())
		return &csv_avx512_kernel;
	if (simd <= CSV_SIMD_AVX2 && csv_avx2_kernel.is_supported())
		return &csv_avx2_kernel;
#endif
	return simd == CSV_SIMD_OFF ? NULL : &csv_baseline_kernel;
}

const char *
csv_kernel_name(CsvSimd simd)
{
	const Kernel *kernel = choose_kernel(simd);

	return kernel != NULL ? kernel->name : "off";
}

CsvSplitter *
csv_splitter_create(CsvAllocator allocator, CsvSimd simd)
{
	CsvSplitter *splitter = allocator.resize(allocator.arg, NULL, sizeof(CsvSplitter));

	memset(splitter, 0, offsetof(CsvSplitter, ends));
	splitter->kernel = choose_kernel(simd);
	splitter->allocator = allocator;
	splitter->index.store.allocator = allocator;
	return splitter;
}

void
csv_splitter_free(CsvSplitter *splitter)
{
	CsvAllocator allocator = splitter->allocator;

	buffer_release(&splitter->records, &allocator);
	buffer_release(&splitter->odd, &allocator);
	buffer_release(&splitter->bitmaps, &allocator);
	buffer_release(&splitter->index.table.entries, &allocator);
	buffer_release(&splitter->index.shadow, &allocator);
	buffer_release(&splitter->index.store.spans, &allocator);
	buffer_release(&splitter->index.store.copies, &allocator);
	allocator.resize(allocator.arg, splitter, 0);
}

static Record *
reserve_records(CsvSplitter *splitter, int count)
{
	splitter->index.records =
		buffer_reserve(&splitter->records, &splitter->allocator,
					   (splitter->block.record_count + count) * sizeof(Record));
	return splitter->index.records + splitter->block.record_count;
}

static RecordText
source_at(CsvSplitter *splitter, size_t start)
{
	const CsvInput *input = &splitter->input;
	size_t reach = (size_t) splitter->syntax.shape.dialect.max_record_size + ENDING_ROOM;

	return (RecordText){
		.syntax = &splitter->syntax,
		.store = &splitter->index.store,
		.text = input->text,
		.start = input->text + start,
		.limit = input->text + start + least(input->len - start, reach),
		.ends_file = input->ends_file && input->len - start < reach,
		.check_interrupts = splitter->allocator.check_interrupts,
	};
}

static void
add_scalar_record(CsvSplitter *splitter, const Reading *reading, uint32_t first_span)
{
	CsvBlock *block = &splitter->block;

	*reserve_records(splitter, 1) = (Record){block->consumed, reading->end - splitter->input.text,
											 block->lines, ~reading->field_count, first_span};
	if (reading->oddity != CSV_OTHER_WIDTH || reading->field_count != splitter->syntax.shape.width)
	{
		CsvOddRecord *odd = buffer_reserve(&splitter->odd, &splitter->allocator,
										   (block->odd_count + 1) * sizeof(CsvOddRecord));

		odd[block->odd_count++] = (CsvOddRecord){block->record_count, reading->oddity,
												 reading->field_count, reading->faulty_field};
		block->odd = odd;
	}
	block->record_count++;
	block->scalar_records++;
}

static bool
holds_no_data(const CsvShape *shape, const Reading *reading)
{
	return reading->is_comment || reading->oddity == CSV_ONLY_SEPARATORS ||
		   reading->oddity == CSV_HEADER_COPY ||
		   (reading->oddity == CSV_BLANK && !shape->blank_is_data);
}

/* Takes the next record or comment with the scalar splitter.  False if it sets a stop instead. */
static bool
take_scalar_record(CsvSplitter *splitter)
{
	const Dialect *dialect = &splitter->syntax.shape.dialect;
	CsvBlock *block = &splitter->block;
	RecordText source = source_at(splitter, block->consumed);
	uint32_t first_span = splitter->index.store.span_count;
	BlockPlace start = current_place(block);
	Reading reading;

	if (dialect->recognize_escape)
		block->stop = csv_read_recognizing(&source, &reading, &block->hints);
	else
	{
		reading = csv_read_record(&source, &splitter->syntax.quoting);
		block->stop = reading.is_cut ? CSV_STOP_NEED_MORE : CSV_STOP_DONE;
	}
	if (block->stop == CSV_STOP_NEED_MORE
			? source.limit - source.start >= dialect->max_record_size + ENDING_ROOM
			: block->stop == CSV_STOP_DONE && reading.end - source.start > dialect->max_record_size)
		block->stop = CSV_STOP_TOO_LONG;
	if (block->stop != CSV_STOP_DONE)
		return false;

	if (!reading.is_comment)
		add_scalar_record(splitter, &reading, first_span);
	block->lines += csv_count_lines(&source, &reading);
	block->consumed = reading.next - source.text;
	splitter->scalar_bytes += reading.reached - source.start;
	if (splitter->syntax.shape.drops_repeats && holds_no_data(&splitter->syntax.shape, &reading))
		csv_drop_repeats(&splitter->pattern, &splitter->input, block, start);
	return true;
}

/* Whether the split goes on to another record.  If not, its stop is set. */
static bool
wants_record(CsvSplitter *splitter)
{
	const CsvInput *input = &splitter->input;
	CsvBlock *block = &splitter->block;

	if (block->stop != CSV_STOP_DONE || block->consumed >= input->start_limit ||
		(input->record_limit > 0 && block->record_count == input->record_limit))
		return false;
	if (block->consumed == input->len)
	{
		block->stop = input->ends_file ? CSV_STOP_DONE : CSV_STOP_NEED_MORE;
		return false;
	}
	if (block->consumed >= CSV_MAX_SPLIT_SIZE || block->record_count >= MAX_RECORDS ||
		splitter->index.store.span_count >= MAX_SPANS || splitter->scalar_bytes >= MAX_SCALAR_BYTES)
		block->stop = CSV_STOP_FULL;
	return block->stop == CSV_STOP_DONE;
}

static inline bool
is_crlf(const Ordinary *ordinary, const char *at)
{
	return (load_word(at) & 0xFFFF) == ordinary->crlf;
}

/*
 * Takes the records that end from end up to limit, as far as they are ordinary and, but for the
 * first, do not start as comments, blank lines and headers do.  Returns the first end that it left.
 */
static inline __attribute__((always_inline)) const RecordEnd *
take_records(CsvSplitter *splitter, const RecordEnd *end, const RecordEnd *limit,
			 bool minds_endings)
{
	const Ordinary ordinary = splitter->ordinary;
	const char *text = splitter->input.text;
	CsvBlock *block = &splitter->block;
	Record *record = reserve_records(splitter, (int) (limit - end));
	const uint32_t first_line = block->lines - end[-1].lines;
	uint32_t fields = end[-1].fields;
	uint32_t start = block->consumed;
	uint64_t first_bytes;

	do
	{
		uint32_t offset = end->offset;
		uint32_t has_two = minds_endings && is_crlf(&ordinary, text + offset);

		if (end->fields != (fields += ordinary.width))
			break;
		if (offset - start - ordinary.min_len >= ordinary.lengths)
			break;
		if (minds_endings && ordinary.ending != 0 &&
			((uint8_t) text[offset] | has_two << 8) != ordinary.ending)
			break;
		*record++ = (Record){
			.start = start, .end = offset, .line = first_line + end[-1].lines, .cursor = start};
		start = offset + 1 + has_two;
		first_bytes = load_word(text + start);
	} while (++end < limit &&
			 !(splitter->syntax.classes[first_bytes & 0xFF] & CLASS_STARTS_NO_DATA) &&
			 (first_bytes & ordinary.header_mask) != ordinary.header_start);

	block->record_count = (int) (record - splitter->index.records);
	block->lines = first_line + end[-1].lines;
	block->consumed = start;
	return end;
}

static __attribute__((noinline)) const RecordEnd *
take_ordinary_records(CsvSplitter *splitter, const RecordEnd *end, const RecordEnd *limit)
{
	if (splitter->index.may_have_cr || splitter->ordinary.ending != 0)
		return take_records(splitter, end, limit, true);
	return take_records(splitter, end, limit, false);
}

/* The limit of the proposed records that are wanted, given that the first is. */
static const RecordEnd *
limit_wanted(const CsvSplitter *splitter, const RecordEnd *end, const RecordEnd *limit)
{
	limit = end + least(limit - end, splitter->record_limit - splitter->block.record_count);
	while (limit - 1 > end && limit[-2].offset + 2 >= splitter->input.start_limit)
		limit--;
	return limit;
}

/*
 * Drops a proposed record that is empty or has only separators, if that may be done.  The first
 * record of a block is always listed, so that a block with dropped records is never empty.
 */
static bool
drop_filler(CsvSplitter *splitter, const RecordEnd *end, size_t next)
{
	const CsvShape *shape = &splitter->syntax.shape;
	CsvBlock *block = &splitter->block;
	BlockPlace start = current_place(block);
	uint32_t separators = end->fields - end[-1].fields - 1;

	if (end->offset - block->consumed != separators * shape->dialect.sep.len ||
		!shape->drops_repeats || shape->blank_is_data || block->record_count == 0 ||
		splitter->ordinary.ending != 0 || splitter->ordinary.lengths == 0 ||
		separators >= (shape->mark_fillers && !shape->dialect.backslash_escapes
						   ? splitter->ordinary.width
						   : 1))
		return false;

	block->dropped_records++;
	block->lines++;
	block->consumed = next;
	csv_drop_repeats(&splitter->pattern, &splitter->input, block, start);
	return true;
}

/* Takes a stride's records.  False if the split is over, or has left the kernel's track. */
static bool
take_stride(CsvSplitter *splitter, const RecordEnd *end, const RecordEnd *limit)
{
	const RecordEnd *wanted = end;

	while (end < limit)
	{
		RecordText source = source_at(splitter, splitter->block.consumed);
		const RecordEnd *left = end;

		if (end >= wanted)
			wanted = limit_wanted(splitter, end, limit);
		if (end->offset == splitter->block.consumed || !csv_starts_no_data(&source))
			left = take_ordinary_records(splitter, end, wanted);
		if (left == end)
		{
			size_t next = end->offset + 1 + is_crlf(&splitter->ordinary, source.text + end->offset);

			if (!(drop_filler(splitter, end, next) || take_scalar_record(splitter)) ||
				splitter->block.consumed != next)
				return false;
			left++;
		}
		if (!wants_record(splitter))
			return false;
		end = left;
	}
	return true;
}

/* Whether the scalar splitter would read the rest of the text only to find no line end in it. */
static bool
is_cut_off(const CsvSplitter *splitter, const KernelScan *scan, RecordEnd last_end)
{
	const CsvInput *input = &splitter->input;

	return !scan->met_trouble && !input->ends_file && splitter->kernel_limit == input->len &&
		   scan->at.offset >= input->len && scan->at.lines == last_end.lines &&
		   input->len - splitter->block.consumed < splitter->ordinary.lengths;
}

/* Takes records with the kernel for as long as it keeps in step with the scalar splitter. */
static void
run_kernel(CsvSplitter *splitter)
{
	uint32_t start = splitter->block.consumed;
	KernelScan scan = {.at.offset = start, .carries.field_start = (Mask) 1 << (start % CHUNK_SIZE)};
	RecordEnd *ends = splitter->ends;
	uint32_t stride = FIRST_STRIDE;

	ends[0] = scan.at;

	while (!scan.met_trouble && scan.at.offset < splitter->kernel_limit)
	{
		uint32_t limit =
			least(scan.at.offset - scan.at.offset % CHUNK_SIZE + stride, splitter->kernel_limit);
		int count = splitter->kernel->scan(&splitter->index, &scan, limit, ends + 1);

		if (!take_stride(splitter, ends + 1, ends + 1 + count))
			return;
		ends[0] = ends[count];

		/* The scalar splitter may give such a record up early, so its end is not worth finding. */
		if (scan.at.fields - ends[0].fields > splitter->ordinary.width)
			break;
		stride = least(2 * stride, MAX_STRIDE);
	}

	/* The next record is irregular, or has no line end that the kernel may look at. */
	if (is_cut_off(splitter, &scan, ends[0]))
		splitter->block.stop = CSV_STOP_NEED_MORE;
	else
		take_scalar_record(splitter);
}

static Ordinary
describe_ordinary(const Syntax *syntax, const KernelRules *rules)
{
	const CsvShape *shape = &syntax->shape;
	const Dialect *dialect = &shape->dialect;
	size_t max_len = least(dialect->max_record_size, CSV_MAX_SPLIT_SIZE);
	Ordinary ordinary = {
		.width = shape->width,
		.min_len = shape->mark_fillers ? (shape->width - 1) * dialect->sep.len + 1 : 1,
		.crlf = rules->has_cr ? (uint8_t) rules->cr | (uint8_t) rules->lf << 8 : 1 << 16,
		.header_start = 1, /* which nothing matches under an empty mask */
	};

	if (shape->blank_is_data)
		ordinary.min_len = 0;
	if (dialect->max_chars_per_column >= 0)
		max_len = least(max_len, dialect->max_chars_per_column);
	ordinary.lengths = max_len + 1 - least(ordinary.min_len, max_len + 1);
	if (syntax->ending.len > 0)
		ordinary.ending = (uint8_t) syntax->ending.text[0] | (syntax->ending.len - 1) << 8;
	if (shape->mark_fillers && shape->header_line.len > 0)
	{
		size_t len = least(shape->header_line.len, sizeof(uint64_t));
		char bytes[sizeof(uint64_t)] = {0};

		memcpy(bytes, shape->header_line.text, len);
		ordinary.header_start = load_word(bytes);
		ordinary.header_mask = ~UINT64_C(0) >> (64 - 8 * len);
	}
	return ordinary;
}

static void
prepare_kernel(CsvSplitter *splitter)
{
	const CsvShape *shape = &splitter->syntax.shape;
	const CsvInput *input = &splitter->input;
	Index *index = &splitter->index;
	size_t old_size = splitter->bitmaps.size;
	size_t lookahead;
	size_t words;

	splitter->kernel_limit = 0;
	if (splitter->kernel == NULL || shape->width == 0 ||
		shape->width > splitter->syntax.max_columns || input->len == 0 ||
		!csv_prepare_rules(&index->rules, &splitter->syntax))
		return;

	/* A separator's rest, and the byte that tells CR from CRLF, must lie within the text. */
	lookahead = index->rules.sep_len - 1;
	if (lookahead == 0 && input->text[input->len - 1] == index->rules.cr)
		lookahead = 1;
	splitter->kernel_limit = least(input->len - least(lookahead, input->len), CSV_MAX_SPLIT_SIZE);
	splitter->ordinary = describe_ordinary(&splitter->syntax, &index->rules);

	if (shape->blank_is_data && shape->dialect.line_sep.len == 0)
	{
		splitter->syntax.classes['\n'] &= ~CLASS_STARTS_NO_DATA;
		splitter->syntax.classes['\r'] &= ~CLASS_STARTS_NO_DATA;
	}

	/* Windows reach into words that no scan wrote.  Those bits decide nothing, but are defined. */
	words = splitter->kernel_limit / CHUNK_SIZE + 2;
	index->bounds =
		buffer_reserve(&splitter->bitmaps, &splitter->allocator, 2 * words * sizeof(Mask));
	memset((char *) index->bounds + old_size, 0, splitter->bitmaps.size - old_size);
	index->escaped = index->bounds + words;

	index->shadow_size = splitter->kernel_limit;
}

static void
start_split(CsvSplitter *splitter, const CsvShape *shape, CsvInput input)
{
	FieldStore *store = &splitter->index.store;

	splitter->input = input;
	splitter->block = (CsvBlock){.hints = shape->hints, .stop = CSV_STOP_DONE};

	splitter->record_limit =
		input.record_limit > 0 ? (int) least(input.record_limit, MAX_RECORDS) : MAX_RECORDS;
	splitter->scalar_bytes = 0;
	splitter->pattern = (Pattern){0};
	splitter->index.text = input.text;
	splitter->index.ascii_len = 0;
	splitter->index.was_surprised = splitter->index.may_have_cr = false;
	splitter->index.width = shape->width;
	splitter->index.table.batch = -1;

	/* Only a huge record makes this many copies, and the memory should go when the record does. */
	if (store->copies.size > 2 * (size_t) CSV_MAX_SPLIT_SIZE)
		buffer_release(&store->copies, &splitter->allocator);
	store->span_count = 0;
	store->copies_end = CSV_PADDING;

	csv_prepare_syntax(&splitter->syntax, shape);
	prepare_kernel(splitter);
}

/* Bits of the scalar splitter's records may be stale: at worst, fetches look in vain. */
static bool
has_escaped_bytes(const CsvSplitter *splitter)
{
	size_t bytes = (least(splitter->block.consumed, splitter->kernel_limit) + 7) / 8;
	const char *bitmap = (const char *) splitter->index.escaped;

	return bytes > 0 && (bitmap[0] != 0 || memcmp(bitmap, bitmap + 1, bytes - 1) != 0);
}

const CsvBlock *
csv_split(CsvSplitter *splitter, const CsvShape *shape, CsvInput input)
{
	CsvBlock *block = &splitter->block;
	size_t checked;

	start_split(splitter, shape, input);
	while (wants_record(splitter))
	{
		if (block->consumed < splitter->kernel_limit)
			run_kernel(splitter);
		else
			take_scalar_record(splitter);
	}
	splitter->index.has_escaped = has_escaped_bytes(splitter);
	splitter->index.is_regular = splitter->index.rules.is_plain && splitter->scalar_bytes == 0 &&
								 block->dropped_records == 0;
	checked = least(splitter->index.ascii_len, block->consumed);
	block->first_invalid = checked + csv_find_invalid(splitter->kernel, input.text + checked,
													  block->consumed - checked, &block->is_ascii);
	return block;
}

void
csv_fetch_fields(CsvSplitter *splitter, int field, int first, const uint16_t *rows, int count,
				 CsvField *out)
{
	Index *index = &splitter->index;

	if (count == 0)
		return;
	if (splitter->kernel_limit > 0 && field < splitter->syntax.shape.width)
		splitter->kernel->fetch(index, field, first, rows, count, out);
	else
	{
		for (int i = 0; i < count; i++)
			out[rows[i]] = csv_stored_field(index, &index->records[first + rows[i]], field);
	}

	/* With \N for NULL, an empty field is empty text. */
	for (int i = 0; splitter->syntax.shape.dialect.backslash_escapes && i < count; i++)
	{
		if (out[rows[i]].len == 0 && out[rows[i]].flags == 0)
			out[rows[i]].flags = CSV_FIELD_QUOTED;
	}
}

CsvField
csv_record_text(CsvSplitter *splitter, int record)
{
	const Syntax *syntax = &splitter->syntax;
	const char *text = splitter->input.text;
	const char *start = text + splitter->index.records[record].start;
	const char *end = text + splitter->index.records[record].end;

	/* Spark takes the record, under multiLine with its ending, and then strips one line end. */
	if (syntax->shape.dialect.lines == LINES_FIRST_ENDING &&
		starts_with_mark(end, text + splitter->block.consumed, syntax->ending))
		end += syntax->ending.len;
	if (syntax->shape.dialect.lines == LINES_FIRST_ENDING ||
		syntax->shape.dialect.controls_are_blank)
	{
		end -= end > start && end[-1] == '\n';
		end -= end > start && end[-1] == '\r';
	}
	return (CsvField){start, end - start, 0};
}

int64_t
csv_record_line(CsvSplitter *splitter, int record)
{
	return splitter->index.records[record].line;
}
