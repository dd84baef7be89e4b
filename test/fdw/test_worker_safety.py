"""Workers get only what they can compute, and their errors reach the user."""

import pytest

from support.plans import is_parallel, plan_nodes, use_parallel_plans

ROWS = 60000


@pytest.mark.parametrize(
    "key, expected",
    [
        ("abs(id - o.n)", [(700,), (14000,)]),
        ("t = o.s DESC", [(700,), (14000,)]),
        ("restricted(id)", [(0,), (0,)]),
    ],
)
def test_workers_get_no_sort_key_that_only_the_leader_can_compute(db, key, expected):
    db.write("a.csv", "".join(f"{n},{n % 7},t{n}\n" for n in range(ROWS)))
    db.table("id int, g int, t text", header="false")
    db.run(
        """CREATE TABLE o AS VALUES (700, 't700'), (14000, 't14000');
        ALTER TABLE o RENAME column1 TO n; ALTER TABLE o RENAME column2 TO s;
        CREATE FUNCTION restricted(n int) RETURNS int IMMUTABLE PARALLEL RESTRICTED LANGUAGE plpgsql AS $$
        BEGIN
            ASSERT pg_backend_pid() = current_setting('test.leader')::int;
            RETURN n;
        END $$"""
    )
    db.run("SELECT set_config('test.leader', pg_backend_pid()::text, false)")
    use_parallel_plans(db, work_unit_size=4096, parallel_leader_participation="off")
    sql = f"SELECT l.id FROM o, LATERAL (SELECT id FROM t WHERE o.n > 0 OR true ORDER BY g, {key} LIMIT 1) l"
    (scan,) = [node for node in plan_nodes(db, sql) if node["Node Type"] == "Foreign Scan"]
    assert scan["Top-N Key"] == ["g"] or not scan["Parallel Aware"]
    assert sorted(db.rows(sql)) == expected


def write_with_one_bad_integer(db, name="a.csv"):
    db.write(name, "".join(f"{'x' if n == ROWS // 2 else n},word {n}\n" for n in range(ROWS)))


def test_workers_error_is_not_taken_for_that_of_the_leaders_condition(db):
    write_with_one_bad_integer(db)
    db.table("id int, s text", header="false")
    use_parallel_plans(db, work_unit_size=4096)
    sql = r"SELECT sum(id) FROM t WHERE regexp_like(s, '^(w|o|r|d)+ (\d)+$')"
    assert is_parallel(db, sql)
    for _ in range(12):
        error = db.error(sql)
        assert error.sqlstate == "22P02"
        assert f"line {ROWS // 2 + 1}" in error.message_primary + (error.context or "")


def test_workers_error_is_not_taken_for_that_of_a_listing(db):
    """The leader plans and lists another table, for a function, while its workers run."""
    write_with_one_bad_integer(db)
    for n in range(300):
        db.write(f"many/{n}/a.csv", "1\n")
    db.table("id int", db.folder / "many", name="many", header="false", recursiveFileLookup="true")
    db.table("id int, s text", db.folder / "a.csv", header="false")
    db.run(
        """CREATE FUNCTION plans(n int) RETURNS int PARALLEL RESTRICTED LANGUAGE plpgsql AS $$
        BEGIN
            EXECUTE 'SELECT FROM many LIMIT 0';
            RETURN n;
        END $$"""
    )
    use_parallel_plans(db, work_unit_size=4096, parallel_leader_participation="off", statement_timeout=20000)
    sql = f"SELECT plans(id) FROM t WHERE id % 100 = 0 AND id > {ROWS // 2 - 3000}"
    assert is_parallel(db, sql)
    for _ in range(5):
        assert db.error(sql).sqlstate == "22P02"
