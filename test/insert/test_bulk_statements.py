"""INSERT ... SELECT and CREATE TABLE AS in batches, against the server's own way, with pushdown off."""

import random
import re

import pytest

from support.backend import memory_mb
from support.cluster import SETUP, Cluster

pytestmark = pytest.mark.default_costs

ROWS = 2500
LENGTHS = [0, 1, 3, 31, 32, 33, 125, 126, 127, 128, 300]

# Each type, and how to write one of its values.
TYPES = {
    "boolean": lambda g: g.choice(["true", "false"]),
    "smallint": lambda g: g.randrange(-32768, 32768),
    "integer": lambda g: g.randrange(-(2**31), 2**31),
    "bigint": lambda g: g.randrange(-(2**63), 2**63),
    "real": lambda g: g.choice([g.uniform(-9, 9), "NaN", "-0"]),
    "double precision": lambda g: g.uniform(-1e9, 1e9),
    "numeric(18,2)": lambda g: f"{g.randrange(-10 ** g.randrange(16), 10 ** 15)}.{g.randrange(100)}",
    "numeric": lambda g: g.choice(["NaN", "0", "1e-30", "9" * g.randrange(1, 400), g.uniform(-9, 9)]),
    "text": lambda g: "x" * g.choice(LENGTHS),
    "varchar(300)": lambda g: "é" * g.choice(LENGTHS),
    "char(5)": lambda g: "ab",
    "date": lambda g: f"{g.randrange(1900, 2100)}-03-04",
    "timestamptz": lambda g: f"2025-03-04 05:06:{g.randrange(10, 60)}Z",
    "uuid": lambda g: f"{g.getrandbits(128):032x}",
    "name": lambda g: "n" * g.randrange(1, 60),
    "macaddr": lambda g: f"{g.getrandbits(48):012x}",
    "interval": lambda g: f"{g.randrange(99)} days",
    "jsonb": lambda g: "[" + "1," * g.randrange(40) + "2]",
    "float8[]": lambda g: "{" + "1," * g.randrange(20) + "2}",
}

STORED = """SELECT t_data, t_bits, t_hoff, t_infomask & 7, t_infomask2
            FROM generate_series(1, pg_relation_size('work') / current_setting('block_size')::int) page,
                 heap_page_items(get_raw_page('work', page::int - 1)) ORDER BY 1, 2"""
AFTER = """CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
           AS 'BEGIN INSERT INTO seen (id) VALUES (NEW.id); RETURN NULL; END';
           CREATE TRIGGER note AFTER INSERT ON work FOR EACH ROW WHEN (NEW.qty > 1) EXECUTE FUNCTION note()"""
BEFORE = """CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN NEW.qty = (SELECT count(*) FROM work); RETURN NEW; END';
            CREATE TRIGGER tally BEFORE INSERT ON {}
            FOR EACH ROW WHEN (NEW.id % 100 = 1) EXECUTE FUNCTION tally()"""
FOREIGN_KEY = "FOREIGN KEY (id) REFERENCES seen"
PLAIN = "CREATE TABLE work (LIKE t)"
PARTED = """CREATE TABLE work (LIKE t) PARTITION BY LIST ((id % 2));
            CREATE TABLE even PARTITION OF work FOR VALUES IN (0);
            CREATE TABLE odd (name text, gone date, qty integer, id integer); ALTER TABLE odd DROP gone;
            ALTER TABLE work ATTACH PARTITION odd FOR VALUES IN (1)"""
INSERT = "INSERT INTO work (id, qty, name) TABLE t"
COUNTER = """CREATE FUNCTION so_far() RETURNS integer LANGUAGE plpgsql
             AS 'BEGIN RETURN count(*) FROM work; END'"""
COUNTER_BY_INDEX = f"""{PLAIN}; CREATE INDEX ON work (id); SET LOCAL enable_seqscan = off;
                       {COUNTER.replace("FROM work", "FROM work WHERE id >= 0")}"""
HALVES = """CREATE TABLE halves (LIKE t) PARTITION BY LIST ((id >= 0));
            CREATE FOREIGN TABLE high PARTITION OF halves FOR VALUES IN (true)
              SERVER csv OPTIONS (path '{0}', header 'true');
            CREATE FOREIGN TABLE low PARTITION OF halves FOR VALUES IN (false)
              SERVER csv OPTIONS (path '{0}', header 'true')"""

# What comes before, the statement, and whether it writes in batches; None where WAL would not show it.
STATEMENTS = {
    "plain": (PLAIN, INSERT, True),
    "temporary": ("CREATE TEMP TABLE work (LIKE t)", INSERT, None),
    "function": (PLAIN, "INSERT INTO work SELECT * FROM csv_spark_read(NULL::t, '{}')", True),
    "expressions": (PLAIN, "INSERT INTO work SELECT id * 1.5, qty, name || id FROM t WHERE id % 7 > 0", True),
    "grouped": (PLAIN, "INSERT INTO work SELECT id / 2, sum(qty) FROM t GROUP BY 1", True),
    "union": (PLAIN, f"{INSERT} UNION ALL TABLE t", True),
    "constant over partitions": (HALVES, "CREATE TABLE work AS SELECT 'x' AS a, id, name FROM halves", True),
    "default over partitions": (
        f"{HALVES}; CREATE TABLE work (a text, b text, c text)",
        "INSERT INTO work (b, c) SELECT name, id FROM halves",
        True,
    ),
    "defaults": (
        """CREATE TABLE work (a serial, b bigint DEFAULT nextval('work_a_seq'), LIKE t, c text DEFAULT 'c',
                              d smallint GENERATED ALWAYS AS IDENTITY, e date DEFAULT current_date)""",
        INSERT,
        True,
    ),
    "generated": ("CREATE TABLE work (LIKE t, g text GENERATED ALWAYS AS (name) STORED)", INSERT, True),
    "dropped": ("CREATE TABLE work (x text, LIKE t, CHECK (id >= 0)); ALTER TABLE work DROP x", INSERT, True),
    "toasted": (
        f"{PLAIN}; ALTER TABLE work ALTER name SET STORAGE EXTERNAL",
        "INSERT INTO work SELECT id, qty, repeat(name, CASE id % 999 WHEN 1 THEN 90000 ELSE 1 END) FROM t",
        True,
    ),
    "partitions": (PARTED, INSERT, True),
    "view": (f"{PLAIN}; CREATE VIEW v AS TABLE work", "INSERT INTO v TABLE t", True),
    "new table": ("", "CREATE TABLE work AS SELECT name, id + 1 AS next FROM t WHERE id > 5", True),
    "sorted new table": ("", "CREATE TABLE work AS SELECT name FROM t ORDER BY -id", None),
    "no columns": ("", "CREATE TABLE work AS SELECT FROM t", True),
    "no data": ("", "CREATE TABLE work AS TABLE t WITH NO DATA", None),
    "materialized view": ("", "CREATE MATERIALIZED VIEW work AS TABLE t", True),
    "refresh": ("CREATE MATERIALIZED VIEW work AS TABLE t", "REFRESH MATERIALIZED VIEW work", True),
    "after trigger": (f"{PLAIN}; {AFTER}", INSERT, None),
    "after triggers of partitions": (f"{PARTED}; {AFTER}", INSERT, False),
    "before trigger": (f"{PLAIN}; {BEFORE.format('work')}", INSERT, False),
    "before trigger of a partition": (f"{PARTED}; {BEFORE.format('odd')}", INSERT, None),
    "volatile default": (f"{COUNTER}; CREATE TABLE work (LIKE t, n int DEFAULT so_far())", INSERT, False),
    "volatile check": (
        f"{COUNTER}; CREATE TABLE work (LIKE t, CHECK (id % 100 > 0 OR so_far() = id))",
        INSERT,
        False,
    ),
    "volatile domain": (
        f"""{COUNTER}; CREATE DOMAIN place AS integer CHECK (VALUE % 100 > 0 OR so_far() = VALUE);
            CREATE TABLE work (id place, qty integer, name text)""",
        INSERT,
        False,
    ),
    "volatile when": (f"{COUNTER}; {PLAIN}; {AFTER.replace('NEW.qty > 1', 'so_far() < 5')}", INSERT, False),
    "currval in a partition": (
        f"""{PARTED}; ALTER TABLE work ADD n serial;
            ALTER TABLE odd ADD CHECK (n = currval('work_n_seq'))""",
        INSERT,
        False,
    ),
    "subquery": (PLAIN, "INSERT INTO work SELECT id, qty, name || (SELECT max(name) FROM t) FROM t", True),
    "sequence": ("CREATE SEQUENCE s", "CREATE TABLE work AS SELECT id + nextval('s') n, name FROM t", True),
    "volatile branch": (
        f"{COUNTER}; {PLAIN}",
        f"{INSERT} UNION ALL SELECT so_far(), n, '' FROM generate_series(1, 3) n",
        False,
    ),
    "volatile input": (
        COUNTER_BY_INDEX,
        f"{INSERT} UNION ALL SELECT count(*), 0, '' FROM t WHERE id < so_far()",
        False,
    ),
    "returning": (PLAIN, f"WITH new AS ({INSERT} RETURNING id) INSERT INTO seen (id) TABLE new", False),
    "on conflict": ("CREATE TABLE work (LIKE t, UNIQUE (qty))", f"{INSERT} ON CONFLICT DO NOTHING", None),
}


@pytest.fixture(scope="module")
def cluster():
    """Batches are told by the WAL's growth, so nothing but the statement may add to it."""
    with Cluster(autovacuum="off", full_page_writes="off") as running:
        running.query(SETUP)
        yield running


@pytest.fixture
def source(db):
    lines = (f"{n},{'' if n % 11 == 10 else n % 3},n{n}\n" for n in range(ROWS))
    db.write("a.csv", "id,qty,name\n" + "".join(lines))
    db.table("id integer, qty integer, name text", header="true")
    db.run("CREATE TABLE seen (n serial, id integer); SET max_parallel_workers_per_gather = 0")
    return db


def need_extension(db, name):
    if not db.rows("SELECT 1 FROM pg_available_extensions WHERE name = %s", [name]):
        pytest.skip(f"this server lacks {name}")


def both_ways(db, work):
    """What work gives with pushdown, and without."""
    results = []
    for pushdown in ("on", "off"):
        db.run(f"ALTER SEQUENCE IF EXISTS seen_n_seq RESTART; SET csv_spark_fdw.enable_pushdown = {pushdown}")
        with db.connection.transaction(force_rollback=True):
            results.append(work())
    return results


@pytest.mark.parametrize("seed", range(6))
def test_pages_hold_the_bytes_that_copy_would_write(db, seed):
    need_extension(db, "pageinspect")
    generator = random.Random(seed)
    types = generator.sample(list(TYPES), [1, 3, 8, 9, 12, len(TYPES)][seed])
    gaps = [generator.choice([0, 0, 0.1, 1]) for _ in types]

    def field(type_name, gap):
        return "-" if generator.random() < gap else f'"{TYPES[type_name](generator)}"'

    db.write("a.csv", "".join(",".join(map(field, types, gaps)) + "\n" for _ in range(1500)))
    columns = ", ".join(f"c{n} {name}" for n, name in enumerate(types))
    db.table(columns, header="false", nullValue="-", sep=",")

    def fill(statement):
        with db.connection.transaction(force_rollback=True):
            db.run("CREATE EXTENSION pageinspect; CREATE TABLE work (LIKE t)")
            for n in range(seed % 2, len(types), 2):
                db.run(f"ALTER TABLE work ALTER c{n} SET STORAGE PLAIN")
            db.run(statement)
            return db.rows(STORED)

    copied = fill(f"COPY work FROM '{db.folder}/a.csv' (FORMAT csv, NULL '-')")
    assert len(copied) == 1500 and fill("INSERT INTO work TABLE t") == copied


@pytest.mark.parametrize("name", STATEMENTS)
def test_statement_gives_the_same_tables(source, name):
    setup, statement, is_batched = STATEMENTS[name]

    def fill():
        source.run(setup.format(source.folder))
        start = source.value("SELECT pg_current_wal_insert_lsn()")
        tag = source.run(statement.format(source.folder)).statusmessage
        wal = source.value("SELECT pg_current_wal_insert_lsn() - %s::pg_lsn", [start])
        rows = source.rows("SELECT tableoid::regclass::text, w::text FROM work w ORDER BY 2")
        return (tag, rows, source.rows("TABLE seen ORDER BY n")), wal

    (ours, our_wal), (servers, servers_wal) = both_ways(source, fill)
    assert ours == servers and (len(servers[1]) > 2 or name == "no data")

    # A record of its own costs each row some 40 bytes.
    if is_batched is not None:
        assert (servers_wal - our_wal > 20 * len(servers[1])) == is_batched


@pytest.mark.parametrize("name", [name for name in STATEMENTS if STATEMENTS[name][1] == INSERT])
def test_load_gives_what_the_statement_does(source, name):
    setup = STATEMENTS[name][0].replace("TEMP ", "")
    results = []
    source.run("SET csv_spark_fdw.enable_pushdown = off")
    for statement in (INSERT, "SELECT csv_spark_load('t', 'work')"):
        with source.connection.transaction(force_rollback=True):
            source.run(f"{setup}; {statement}")
            results.append(source.rows("SELECT w::text FROM work w ORDER BY 1"))
            results.append(source.rows("SELECT id FROM seen ORDER BY n"))
    assert results[:2] == results[2:]


@pytest.mark.parametrize("target", [PLAIN, PARTED, f"{PARTED}; {BEFORE.format('odd')}"], ids=range(3))
def test_indexes_have_every_row(source, target):
    """Enough rows for their entries to be sorted, in more than one go."""
    copies = 12
    source.run(f"""{target}; CREATE INDEX ON work (qty); CREATE INDEX ON work (name) WHERE qty = 1;
                   CREATE INDEX ON work (md5(name) DESC, (left(name, 9)::name)) INCLUDE (name);
                   CREATE INDEX ON work USING hash (id); SET maintenance_work_mem = '1MB';
                   SET temp_file_limit = 0""")
    source.run(f"""CREATE VIEW many AS {" UNION ALL ".join(["TABLE t"] * copies)};
                   INSERT INTO work (id, qty, name)
                   SELECT id, qty, repeat(name, CASE id WHEN 2400 THEN 2000 ELSE 1 END) FROM many;
                   RESET temp_file_limit; SET enable_seqscan = off""")
    for condition in ("qty >= 0 OR qty IS NULL", "md5(name) > ''"):
        assert source.value(f"SELECT count(*) FROM work WHERE {condition}") == copies * ROWS
    assert source.value("SELECT count(*) FROM work WHERE id = 2400") == copies

    need_extension(source, "amcheck")
    with source.connection.transaction(force_rollback=True):
        source.run("CREATE EXTENSION amcheck")
        assert source.rows("""SELECT bt_index_parent_check(c.oid, true)
                              FROM pg_class c JOIN pg_am a ON a.oid = relam AND amname = 'btree'
                              WHERE relnamespace = 'test'::regnamespace AND relkind = 'i'""")


def test_partitions_get_no_empty_pages(source):
    def fill():
        source.run(f"{PLAIN} PARTITION BY LIST ((id % 20))")
        for n in range(20):
            source.run(f"CREATE TABLE work_{n} PARTITION OF work FOR VALUES IN ({n})")
        source.run(INSERT)
        return source.value("SELECT sum(pg_relation_size(relid)) FROM pg_partition_tree('work')")

    ours, servers = both_ways(source, fill)
    assert ours == servers


def test_trigger_finds_the_rows_of_other_partitions_by_their_index(source):
    source.run(f"""{PARTED}; CREATE INDEX ON work (id); SET enable_seqscan = off;
                   {BEFORE.format('odd').replace("FROM work", "FROM work WHERE id >= 0")}""")
    source.run("INSERT INTO work SELECT CASE id WHEN 2401 THEN 1 ELSE 2 * id END, qty, name FROM t")
    assert source.value("SELECT qty FROM odd") == 2401


@pytest.mark.parametrize(
    "setup, sqlstate",
    [
        ("CREATE TABLE work (id int, qty int NOT NULL, name text)", "23502"),
        ("CREATE TABLE work (LIKE t, CHECK (id < 2000))", "23514"),
        ("CREATE TABLE work (LIKE t, UNIQUE (qty))", "23505"),
        ("CREATE TABLE work (LIKE t, UNIQUE (qty) DEFERRABLE)", "23505"),
        (f"ALTER TABLE seen ADD PRIMARY KEY (id); {PLAIN}; ALTER TABLE work ADD {FOREIGN_KEY}", "23503"),
        ("CREATE TABLE work (id int, qty int, name varchar(3))", "22001"),
        ("CREATE DOMAIN sure AS int NOT NULL; CREATE TABLE work (id int, qty sure, name text)", "23502"),
        (f"{PARTED}; DROP TABLE odd", "23514"),
        (f"{PARTED}; ALTER TABLE work RENAME TO whole; ALTER TABLE odd RENAME TO work", "23514"),
        (
            "CREATE TABLE w (LIKE t); CREATE VIEW work AS SELECT * FROM w WHERE id < 9 WITH CHECK OPTION",
            "44000",
        ),
        (
            f"""{PLAIN}; GRANT ALL ON t, work TO {{0}}; CREATE POLICY few ON work USING (id < 9);
                ALTER TABLE work ENABLE ROW LEVEL SECURITY; SET ROLE {{0}}""",
            "42501",
        ),
    ],
)
def test_target_refuses_what_it_would(source, clerk, setup, sqlstate):
    source.run(setup.format(clerk))
    assert source.error(INSERT).sqlstate == sqlstate


@pytest.mark.parametrize(
    "change",
    [
        "TABLE work ALTER qty TYPE text",
        "TABLE work ALTER qty TYPE date USING NULL",
        "TABLE work DROP qty",
        "FOREIGN TABLE t ALTER qty TYPE text",
        "FOREIGN TABLE t DROP name",
    ],
)
@pytest.mark.parametrize("query", ["TABLE t", "SELECT count(*), max(qty), max(name) FROM t"])
def test_plan_from_before_a_change_is_not_trusted(source, change, query):
    """Before version 18, an SQL function analyses all its statements before it runs the first."""
    if source.connection.info.server_version >= 180000:
        pytest.skip("this server plans each statement when it comes to it")
    source.run(f"""{PLAIN}; CREATE FUNCTION job() RETURNS void LANGUAGE sql
                            AS 'ALTER {change}; INSERT INTO work {query}'""")
    assert source.error("SELECT job()").sqlstate in ("42804", "42703")


def test_explain_counts_the_rows(source):
    source.run(PLAIN)
    plan = source.plan(INSERT, "ANALYZE, COSTS OFF, TIMING OFF")
    assert re.search(rf"Foreign Scan on t \(actual rows={ROWS}\b", plan) and "Result" not in plan
    source.plan(INSERT)
    assert source.value("SELECT count(*) FROM work") == ROWS


def test_foreign_partition_gets_its_rows_from_the_statement(source):
    need_extension(source, "postgres_fdw")
    cluster = source.cluster
    source.run(f"""CREATE EXTENSION postgres_fdw; {PARTED}; ALTER TABLE work DETACH PARTITION odd;
                   CREATE SERVER itself FOREIGN DATA WRAPPER postgres_fdw
                     OPTIONS (host '{cluster.dir}', port '{cluster.port}', dbname 'postgres', batch_size '7');
                   CREATE USER MAPPING FOR postgres SERVER itself OPTIONS (user 'postgres');
                   CREATE FOREIGN TABLE far PARTITION OF work FOR VALUES IN (1)
                     SERVER itself OPTIONS (table_name 'odd')""")
    assert source.run(INSERT).rowcount == ROWS
    assert source.rows("TABLE work ORDER BY id") == source.rows("TABLE t")
    source.run("DROP EXTENSION postgres_fdw CASCADE")


@pytest.mark.measures_memory
def test_long_computed_values_are_not_held_by_the_batch(source):
    before = memory_mb(source.pid, "VmRSS")
    source.run("CREATE TABLE work AS SELECT rpad(name, 150000) AS long FROM t WHERE id < 1000")
    assert memory_mb(source.pid, "VmHWM") - before < 60
    assert source.value("SELECT sum(octet_length(long)) FROM work") == 150000 * 1000
