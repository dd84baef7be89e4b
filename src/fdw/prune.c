/*
 * prune.c
 *		Rules out folders and files by the conditions on partition and _file_* columns.
 *
 * Only the listing shows which columns come from key=value folders, so the plan offers every
 * condition and those that apply are picked here.  The scan still applies all of them to its rows.
 * An AND can rule a file out by any one of its parts, and an OR by all of them together.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "errors/catch.h"
#include "errors/survivable.h"
#include "fdw/prune.h"
#include "query/row_program.h"
#include "query/deferred_error.h"
#include "scan/file_columns.h"

typedef struct FileCondition
{
	List *parts; /* of an AND or an OR */
	bool is_or;
	bool varies;  /* between rescans */
	bool applies; /* it can decide on the files or folders at hand */

	/* Of a condition without parts */
	Expr *expr;
	List *vars;
	RowProgram *program;  /* NULL until it first applies */
	ValueVector **inputs; /* of one row, for each Var */
} FileCondition;

struct FilePruner
{
	const Table *table;
	PlanState *parent;
	FileCondition *all;   /* the AND of the plan's conditions; NULL if it has none */
	FileColumn **readers; /* by column; NULL until first needed */
	int partition_count;  /* of the files or folder at hand */
	ValueVector *verdict;
	bool is_for_all_runs;   /* the choice at hand is */
	FileCondition *running; /* stays set after an error that it raised */
	int *chosen;
	MemoryContext scratch; /* for one folder or file */
	PruneCounts counts;
};

static FileCondition *
make_condition(Expr *expr)
{
	FileCondition *condition = palloc0(sizeof(FileCondition));
	ListCell *cell;

	check_stack_depth();
	if (is_andclause(expr) || is_orclause(expr))
	{
		condition->is_or = is_orclause(expr);
		foreach (cell, ((BoolExpr *) expr)->args)
			condition->parts = lappend(condition->parts, make_condition(lfirst(cell)));
	}
	else
	{
		condition->expr = expr;
		condition->vars = list_concat_unique(NIL, pull_var_clause((Node *) expr, 0));
	}
	return condition;
}

FilePruner *
pruner_create(const ScanPlan *plan, PlanState *parent)
{
	FilePruner *pruner = palloc0(sizeof(FilePruner));

	pruner->parent = parent;
	if (plan->file_conditions == NIL)
		return pruner;

	pruner->all = make_condition(make_andclause(plan->file_conditions));
	for (int i = -1; (i = bms_next_member(plan->varying, i)) >= 0;)
		((FileCondition *) list_nth(pruner->all->parts, i))->varies = true;
	pruner->verdict = vector_create(BOOLOID, 1);
	pruner->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "CSV pruning", ALLOCSET_SMALL_SIZES);
	return pruner;
}

void
pruner_set_table(FilePruner *pruner, const Table *table)
{
	pruner->table = table;
	pruner->readers = palloc0(table->column_count * sizeof(FileColumn *));
	pruner->chosen = NULL;
}

static bool
columns_are_known(const FilePruner *pruner, const FileCondition *condition, const SourceFile *file,
				  int partition_count)
{
	ListCell *cell;

	foreach (cell, condition->vars)
	{
		if (!file_column_is_known(pruner->table, lfirst_node(Var, cell)->varattno - 1, file,
								  partition_count))
			return false;
	}
	return true;
}

static void
compile_condition(FilePruner *pruner, FileCondition *condition)
{
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(pruner));
	ListCell *cell;

	condition->program = row_program_create(condition->expr, condition->vars, pruner->parent);
	condition->inputs = palloc(list_length(condition->vars) * sizeof(ValueVector *));
	foreach (cell, condition->vars)
		condition->inputs[foreach_current_index(cell)] =
			vector_create(getBaseType(lfirst_node(Var, cell)->vartype), 1);
	MemoryContextSwitchTo(caller);
}

static FileColumn *
column_reader(FilePruner *pruner, int column)
{
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(pruner->readers));

	if (pruner->readers[column] == NULL)
		pruner->readers[column] = file_column_create(pruner->table, column);
	MemoryContextSwitchTo(caller);
	return pruner->readers[column];
}

static bool
mark_applicable(FilePruner *pruner, FileCondition *condition, const SourceFile *file,
				int partition_count)
{
	int applicable = 0;
	ListCell *cell;

	/* The listing is made once, and must serve every rescan. */
	if ((file->entry.is_folder || pruner->is_for_all_runs) && condition->varies)
		condition->applies = false;
	else if (condition->parts != NIL)
	{
		foreach (cell, condition->parts)
			applicable += mark_applicable(pruner, lfirst(cell), file, partition_count);
		condition->applies =
			condition->is_or ? applicable == list_length(condition->parts) : applicable > 0;
	}
	else
		condition->applies = columns_are_known(pruner, condition, file, partition_count);
	return condition->applies;
}

/* Finds the conditions that can decide on a file or folder with these partition keys, if any. */
static bool
pick_conditions(FilePruner *pruner, const SourceFile *file, int partition_count)
{
	MemoryContext caller = MemoryContextSwitchTo(pruner->scratch);
	bool found = mark_applicable(pruner, pruner->all, file, partition_count);

	pruner->partition_count = partition_count;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(pruner->scratch);
	return found;
}

static void
run_condition(void *arg)
{
	FilePruner *pruner = arg;

	row_program_run(pruner->running->program, (const ValueVector *const *) pruner->running->inputs,
					&first_row_only, pruner->verdict);
}

typedef struct ValueCall
{
	FileColumn *reader;
	const SourceFile *file;
	int partition_count;
	ValueVector *input;
} ValueCall;

static void
store_value(void *arg)
{
	ValueCall *call = arg;
	bool isnull;
	Datum value = file_column_value(call->reader, call->file, call->partition_count, &isnull);

	vector_store(call->input, 0, value, isnull);
}

/* False if the column is generated, and its expression fails for this file. */
static bool
fetch_input(FilePruner *pruner, FileCondition *condition, int place, const SourceFile *file)
{
	int column = list_nth_node(Var, condition->vars, place)->varattno - 1;
	Node *generator = pruner->table->columns[column].generator;
	ValueCall call = {column_reader(pruner, column), file, pruner->partition_count,
					  condition->inputs[place]};
	ErrorData *error;

	if (generator == NULL)
	{
		store_value(&call);
		return true;
	}
	pruner->running = condition;
	error = catch_error(store_value, &call);
	if (error != NULL && !error_is_survivable(error, generator))
		ReThrowError(error);
	pruner->running = NULL;
	return error == NULL;
}

/* One that fails rules nothing out.  The scan fails in its turn, if a row gets as far as that. */
static bool
condition_may_hold(FilePruner *pruner, FileCondition *condition, const SourceFile *file)
{
	bool has_failed;

	if (condition->program == NULL)
		compile_condition(pruner, condition);
	for (int place = 0; place < list_length(condition->vars); place++)
	{
		if (!fetch_input(pruner, condition, place, file))
			return true;
	}
	pruner->running = condition;
	has_failed =
		run_deferring_error(run_condition, pruner, condition->expr, pruner->parent) != NULL;
	pruner->running = NULL;
	return has_failed || pruner->verdict->integers[0] != 0;
}

static bool
may_be_true(FilePruner *pruner, FileCondition *condition, const SourceFile *file)
{
	ListCell *cell;

	if (!condition->applies)
		return true;
	if (condition->parts == NIL)
		return condition_may_hold(pruner, condition, file);
	foreach (cell, condition->parts)
	{
		if (may_be_true(pruner, lfirst(cell), file) == condition->is_or)
			return condition->is_or;
	}
	return !condition->is_or;
}

/* Runs the conditions that were picked last. */
static bool
may_hold_rows(FilePruner *pruner, const SourceFile *file)
{
	MemoryContext caller = MemoryContextSwitchTo(pruner->scratch);
	bool wanted = may_be_true(pruner, pruner->all, file);

	CHECK_FOR_INTERRUPTS();
	MemoryContextSwitchTo(caller);
	MemoryContextReset(pruner->scratch);
	return wanted;
}

static bool
folder_is_wanted(void *arg, const PartitionValue *partitions, int count)
{
	FilePruner *pruner = arg;
	SourceFile folder = {.entry.is_folder = true,
						 .partitions = unconstify(PartitionValue *, partitions)};

	if (!pick_conditions(pruner, &folder, count) || may_hold_rows(pruner, &folder))
		return true;
	pruner->counts.folders++;
	return false;
}

FileList *
pruner_list(FilePruner *pruner, FileSource *source)
{
	return files_list(source, pruner->all != NULL ? folder_is_wanted : NULL, pruner);
}

typedef struct ListingCall
{
	FilePruner *pruner;
	FileSource *source;
	FileList *listing;
} ListingCall;

static void
call_listing(void *arg)
{
	ListingCall *call = arg;

	call->listing = pruner_list(call->pruner, call->source);
}

FileList *
pruner_try_list(FilePruner *pruner, FileSource *source)
{
	ListingCall call = {pruner, source};
	ErrorData *error = catch_error(call_listing, &call);

	/* A condition may have run user code, after which there is no going on. */
	if (error != NULL && (pruner->running != NULL || error->sqlerrcode == ERRCODE_INTERNAL_ERROR))
		ReThrowError(error);
	return call.listing;
}

static FileChoice
choose_files(FilePruner *pruner, const FileList *listing, bool is_for_all_runs)
{
	FileChoice choice = {0};

	pruner->is_for_all_runs = is_for_all_runs;
	if (pruner->all == NULL || listing->count == 0 ||
		!pick_conditions(pruner, &listing->files[0], listing->partition_count))
		return (FileChoice){.count = listing->count, .bytes = listing->total_size};

	if (pruner->chosen == NULL)
		pruner->chosen = palloc(listing->count * sizeof(int));
	choice.indexes = pruner->chosen;
	for (int i = 0; i < listing->count; i++)
	{
		/* An archive that could not be listed may hold any name, so its fault must show. */
		if (!may_hold_rows(pruner, &listing->files[i]) &&
			!is_archive(pruner->table->settings, &listing->files[i]))
			continue;
		pruner->chosen[choice.count++] = i;
		choice.bytes += Max(0, listing->files[i].entry.size);
	}
	return choice;
}

FileChoice
pruner_choose(FilePruner *pruner, const FileList *listing)
{
	FileChoice choice = choose_files(pruner, listing, false);

	pruner->counts.files += listing->count - choice.count;
	return choice;
}

FileChoice
pruner_choose_for_all_runs(FilePruner *pruner, const FileList *listing)
{
	return choose_files(pruner, listing, true);
}

PruneCounts
pruner_counts(const FilePruner *pruner)
{
	return pruner->counts;
}
