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

_Static_assert(CHUNK_SIZE <= CSV_PADDING, "the kernels load a whole chunk at the text's last byte");

/* How far past maxRecordSize it takes to see that a record ends there. */
#define ENDING_ROOM 16

#define RECORD_ARRAYS (sizeof(Records) / sizeof(uint32_t *))

struct CsvSplitter
{
	const Kernel *kernel; /* NULL under CSV_SIMD_OFF */
	CsvAllocator allocator;
	CsvBuffer records;
	size_t record_capacity;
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
	EndList ends;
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
	splitter->index.ends = &splitter->ends;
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

/* Makes room for so many more. */
static void
reserve_records(CsvSplitter *splitter, size_t count)
{
	size_t used = splitter->block.record_count;
	size_t before = splitter->record_capacity;
	size_t capacity;
	uint32_t *all;

	if (used + count + LIST_SLACK <= before)
		return;
	all = buffer_reserve(&splitter->records, &splitter->allocator,
						 (used + count + LIST_SLACK) * RECORD_ARRAYS * sizeof(uint32_t));
	capacity = splitter->record_capacity =
		splitter->records.size / (RECORD_ARRAYS * sizeof(uint32_t));
	for (size_t i = RECORD_ARRAYS - 1; i > 0; i--)
		memmove(all + i * capacity, all + i * before, used * sizeof(uint32_t));
	splitter->index.records = (Records){all, all + capacity, all + 2 * capacity,
										(int32_t *) all + 3 * capacity, all + 4 * capacity};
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
	Records record;

	reserve_records(splitter, 1);
	record = records_from(splitter->index.records, block->record_count);
	*record.starts = block->consumed;
	*record.ends = reading->end - splitter->input.text;
	*record.lines = block->lines;
	*record.cursor_fields = ~reading->field_count;
	*record.cursors = first_span;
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

/* Where the next record starts, after the listed end at this place. */
static size_t
start_after(const CsvSplitter *splitter, int place)
{
	size_t offset = splitter->ends.offsets[place];

	return offset + 1 +
		   ((load_word(splitter->input.text + offset) & 0xFFFF) == splitter->ordinary.crlf);
}

/*
 * Takes the records that end from this place up to limit, as far as they are ordinary and, but for the
 * first, do not start as comments, blank lines and headers do.  Returns the first place that it left.
 */
static int
take_ordinary_records(CsvSplitter *splitter, int place, int limit)
{
	CsvBlock *block = &splitter->block;
	const EndList *ends = &splitter->ends;
	Taken taken;

	/* That is the usual reason for taking none, and is not worth the kernel's start. */
	if (ends->fields[place] - ends->fields[place - 1] != splitter->ordinary.width)
		return place;
	reserve_records(splitter, limit - place);
	taken = splitter->kernel->take(
		&splitter->index, &splitter->ordinary,
		(Proposals){place, limit - place, block->record_count, block->consumed, block->lines});
	if (taken.proposals == 0)
		return place;
	limit = place + taken.proposals;
	block->record_count += taken.records;
	block->dropped_records += taken.proposals - taken.records;
	block->lines += ends->lines[limit - 1] - ends->lines[place - 1];
	block->consumed = start_after(splitter, limit - 1);
	return limit;
}

/* The limit of the proposed records that are wanted, given that the first is. */
static int
limit_wanted(const CsvSplitter *splitter, int place, int limit)
{
	limit =
		place + (int) least(limit - place, splitter->record_limit - splitter->block.record_count);
	while (limit - 1 > place &&
		   splitter->ends.offsets[limit - 2] + 2 >= splitter->input.start_limit)
		limit--;
	return limit;
}

/*
 * Drops a proposed record that is empty or has only separators, if that may be done.  The first
 * record of a block is always listed, so that a block with dropped records is never empty.
 */
static bool
drop_filler(CsvSplitter *splitter, int place, size_t next)
{
	const CsvShape *shape = &splitter->syntax.shape;
	CsvBlock *block = &splitter->block;
	BlockPlace start = current_place(block);
	uint32_t separators = splitter->ends.fields[place] - splitter->ends.fields[place - 1] - 1;

	if (splitter->ends.offsets[place] - block->consumed != separators * shape->dialect.sep.len ||
		!splitter->ordinary.drops_fillers || block->record_count == 0 ||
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
take_stride(CsvSplitter *splitter, int count)
{
	int wanted = 0;

	for (int place = 1, left; place <= count; place = left)
	{
		RecordText source = source_at(splitter, splitter->block.consumed);

		left = place;
		if (place >= wanted)
			wanted = limit_wanted(splitter, place, 1 + count);
		if (splitter->ends.offsets[place] == splitter->block.consumed ||
			!csv_starts_no_data(&source))
			left = take_ordinary_records(splitter, place, wanted);
		if (left == place)
		{
			size_t next = start_after(splitter, place);

			if (!(drop_filler(splitter, place, next) || take_scalar_record(splitter)) ||
				splitter->block.consumed != next)
				return false;
			left++;
		}
		if (!wants_record(splitter))
			return false;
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
	const EndList *ends = &splitter->ends;
	RecordEnd last_end = scan.at;
	uint32_t stride = FIRST_STRIDE;

	while (!scan.met_trouble && scan.at.offset < splitter->kernel_limit)
	{
		uint32_t limit =
			least(scan.at.offset - scan.at.offset % CHUNK_SIZE + stride, splitter->kernel_limit);
		int count = splitter->kernel->scan(&splitter->index, &scan, limit);

		set_end(&splitter->ends, 0, last_end);
		if (!take_stride(splitter, count))
			return;
		last_end = (RecordEnd){ends->offsets[count], ends->fields[count], ends->lines[count]};

		/* The scalar splitter may give such a record up early, so its end is not worth finding. */
		if (scan.at.fields - last_end.fields > splitter->ordinary.width)
			break;
		stride = least(2 * stride, MAX_STRIDE);
	}

	/* The next record is irregular, or has no line end that the kernel may look at. */
	if (is_cut_off(splitter, &scan, last_end))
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
		.comment = dialect->comment.len > 0 ? (uint8_t) dialect->comment.text[0] : 1 << 8,
		.may_be_blank = shape->width == 1 || is_space_byte(rules->sep[0]) ||
						(rules->has_quote && is_space_byte(rules->quote)),
		.header_head = 1, /* which nothing matches under an empty mask */
	};

	if (shape->blank_is_data)
		ordinary.min_len = 0;
	if (dialect->max_chars_per_column >= 0)
		max_len = least(max_len, dialect->max_chars_per_column);
	ordinary.lengths = max_len + 1 - least(ordinary.min_len, max_len + 1);
	if (syntax->ending.len > 0)
		ordinary.ending = (uint8_t) syntax->ending.text[0] | (syntax->ending.len - 1) << 8;
	ordinary.drops_fillers = shape->drops_repeats && !shape->blank_is_data &&
							 ordinary.ending == 0 && ordinary.lengths > 0;
	if (shape->mark_fillers && shape->header_line.len > 0)
	{
		size_t len = least(shape->header_line.len, sizeof(uint32_t));

		if (memchr(shape->header_line.text, rules->lf, shape->header_line.len) == NULL &&
			memchr(shape->header_line.text, rules->cr, shape->header_line.len) == NULL)
			ordinary.header_len = shape->header_line.len;
		ordinary.header_head = 0;
		memcpy(&ordinary.header_head, shape->header_line.text, len);
		ordinary.header_mask = UINT32_MAX >> (32 - 8 * len);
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
	splitter->index.has_escaped = false;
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
			out[rows[i]] = csv_stored_field(index, first + rows[i], field);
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
	const char *start = text + splitter->index.records.starts[record];
	const char *end = text + splitter->index.records.ends[record];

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
	return splitter->index.records.lines[record];
}
