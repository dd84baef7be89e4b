"""The tables of support/random_statements.py, twice: in the schema "heap", and as files in "files".

facts     is large enough for the planner to choose workers under default settings
accounts  is small; its keys repeat, miss those of facts, and are of other types
picks     has a few rows to drive subqueries, and is an ordinary table in both schemas

Two more schemas show the same rows in other ways, and come before "files" in a search path:

parted    facts has partitions, of which one is an ordinary table; so is accounts
guarded   the files have each row twice.  From the role "reader", a security barrier hides the copies
          of facts, and row-level security those of accounts
"""

from support import random_queries
from support.cluster import literal

FACT_ROWS = 30_000
ACCOUNT_ROWS = 300

# Each record ends in a field that no statement reads.  The planner goes by a file's size, so this
# gets the plans of many more rows than the ordinary tables then have to sort and join.
FILLER_BYTES = 2900


def draw(salt, below):
    """SQL for a number that depends only on the row's id and the salt."""
    return f"(hashtextextended(id || {literal(salt)}, 0) & 2147483647) % {below}"


def one_of(salt, values):
    """SQL for one of the values, or NULL."""
    return f"(ARRAY[{', '.join(map(literal, values))}, NULL])[1 + {draw(salt, len(values) + 1)}]"


def or_null(salt, value):
    return f"CASE WHEN {draw(f'{salt} null', 20)} > 0 THEN {value} END"


def table_definitions(seed):
    """For each table, its number of rows and each column's type and value."""

    def drawn(name, kind, values):
        return kind, one_of(f"{seed} {name}", values)

    ratios = ["0", "0.5", "-2.25", "100", "NaN", "Infinity"]
    amounts = ["0", "1.5", "-7.25", "100", "NaN"]
    skewed = f"{draw(f'{seed} account', 5000)} / (1 + {draw(f'{seed} skew', 40)})"
    facts = {
        "id": ("integer", "id"),
        "g": ("integer", "id % 7"),
        "account": ("integer", or_null(f"{seed} account", skewed)),
        "tag": ("text", or_null(f"{seed} tag", f"'t' || {draw(f'{seed} tag', FACT_ROWS // 2)}")),
        "ratio": drawn("ratio", "double precision", ratios),
        "amount": drawn("amount", "numeric(8,2)", amounts),
        **{name: drawn(name, *column) for name, column in random_queries.COLUMNS.items()},
    }
    accounts = {
        "a_id": ("integer", "id"),
        "a_account": ("bigint", or_null(f"{seed} a", draw(f"{seed} a", ACCOUNT_ROWS * 2))),
        "a_tag": ("varchar(12)", or_null(f"{seed} a_tag", f"'t' || {draw(f'{seed} a_tag', 400)}")),
        "a_region": drawn("a_region", "text", random_queries.WORDS),
        "a_ratio": drawn("a_ratio", "real", ratios),
        "a_amount": drawn("a_amount", "numeric(10,3)", amounts),
        "a_padded": drawn("a_padded", "char(6)", ["a", "ab  ", "b", "B"]),
        "a_folded": drawn("a_folded", "text COLLATE caseless", random_queries.WORDS),
        "a_day": drawn("a_day", "date", random_queries.DAYS),
    }
    picks = {
        "p_id": ("integer", "id"),
        "p_n": ("integer", f"CASE WHEN id < 3 THEN {draw(f'{seed} p_n', FACT_ROWS)} END"),
        "p_account": ("smallint", f"CASE WHEN id > 1 THEN {draw(f'{seed} p_account', 50)} END"),
        "p_tag": ("text", f"'t' || {draw(f'{seed} p_tag', 400)}"),
    }
    return {"facts": (FACT_ROWS, facts), "accounts": (ACCOUNT_ROWS, accounts), "picks": (3, picks)}


def file_options(db, name, query):
    """Writes the query's rows to a file, and gives the end of the statement for a table over it."""
    file = db.write(f"{name}.csv", "")
    file.chmod(0o666)
    db.run(f"COPY ({query}) TO {literal(str(file))} (FORMAT csv, HEADER)")
    return f"SERVER csv OPTIONS (path {literal(str(file))}, header 'true')"


def create_parted(db):
    db.run("CREATE SCHEMA parted; CREATE TABLE parted.facts (LIKE heap.facts) PARTITION BY LIST (g)")
    for name, values in {"low": "0, 1, 2", "high": "3, 4, 5"}.items():
        file = file_options(db, name, f"SELECT * FROM heap.facts WHERE g IN ({values})")
        place = f"PARTITION OF parted.facts FOR VALUES IN ({values})"
        db.run(f"CREATE FOREIGN TABLE parted.{name} {place} {file}")
    db.run("""CREATE TABLE parted.rest PARTITION OF parted.facts DEFAULT;
        INSERT INTO parted.rest SELECT * FROM heap.facts WHERE g = 6;
        CREATE TABLE parted.accounts AS TABLE heap.accounts; ANALYZE parted.accounts""")


def create_guarded(db):
    db.run("CREATE SCHEMA guarded")
    for name in ("facts", "accounts"):
        rows = f"SELECT * FROM heap.{name}, (VALUES (true), (false)) v (is_copy)"
        db.run(f"CREATE TABLE guarded.all_{name} (LIKE heap.{name}, is_copy boolean)")
        file = file_options(db, f"{name}_twice", rows)
        db.run(f"CREATE FOREIGN TABLE guarded.{name}_twice () INHERITS (guarded.all_{name}) {file}")
    db.run("""
        CREATE VIEW guarded.facts WITH (security_barrier)
            AS SELECT * FROM guarded.facts_twice WHERE NOT is_copy;
        ALTER TABLE guarded.all_accounts ENABLE ROW LEVEL SECURITY;
        CREATE POLICY originals ON guarded.all_accounts USING (NOT is_copy);
        ALTER TABLE guarded.all_accounts RENAME TO accounts;
        GRANT USAGE ON SCHEMA guarded, files TO reader;
        GRANT SELECT ON guarded.facts, guarded.accounts, files.picks TO reader""")


def create_tables(db, seed):
    """The server makes the rows and writes the files, so the ordinary tables owe nothing to our reader."""
    random_queries.create_types(db)
    db.run("CREATE SCHEMA heap; CREATE SCHEMA files")
    for name, (count, columns) in table_definitions(seed).items():
        declaration = ", ".join(f"{column} {kind}" for column, (kind, _) in columns.items())
        values = ", ".join(f"({value})::{kind.split(' COLLATE')[0]}" for kind, value in columns.values())
        db.run(f"CREATE TABLE heap.{name} ({declaration})")
        db.run(f"INSERT INTO heap.{name} SELECT {values} FROM generate_series(1, {count}) id")
        db.run(f"ANALYZE heap.{name} ({', '.join(list(columns)[:6])})")
        if name == "picks":
            db.run("CREATE TABLE files.picks AS TABLE heap.picks; ANALYZE files.picks")
            continue
        filler = f"repeat('x', {FILLER_BYTES if name == 'facts' else 1}) AS {name}_filler"
        file = file_options(db, name, f"SELECT *, {filler} FROM heap.{name}")
        db.run(f"CREATE FOREIGN TABLE files.{name} ({declaration}, {name}_filler text) {file}")
    create_parted(db)
    create_guarded(db)
