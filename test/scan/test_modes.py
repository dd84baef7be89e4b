"""What becomes of malformed records, and what the user is told."""

import pytest

from support.database import report

COLUMNS = "id integer, item text, qty integer"
DIRTY = "id,item,qty\n1,bolt,3\n2,nut,few\n3,pin,5\n4,cap\n5,rod,7\n"


@pytest.fixture
def dirty(db):
    return db.write("t.csv", DIRTY)


def test_error_gives_file_line_column_and_value(db, dirty):
    db.table(COLUMNS, dirty)
    error = db.error()
    assert error.sqlstate == "22P02"
    assert error.message_primary == f'invalid value for column "qty" in file "{dirty}", line 3'
    assert '"few"' in error.message_detail
    assert all(mode in error.message_hint for mode in ("PERMISSIVE", "DROPMALFORMED", "FAILFAST"))


def test_long_value_is_clipped(db):
    db.table("id integer", db.write("t.csv", "id\n" + "é" * 5000))
    assert '"' + "é" * 50 + '..."' in db.error().message_detail


def test_rows_before_the_error_are_returned(db, dirty):
    db.table(COLUMNS, dirty)
    assert db.rows("SELECT * FROM t LIMIT 1") == [(1, "bolt", 3)]
    assert db.rows("SELECT id FROM t LIMIT 3") == [(1,), (2,), (3,)]
    assert "line 5" in db.error("SELECT id FROM t LIMIT 4").message_primary


def test_bad_value_fails_only_a_query_that_needs_it(db):
    file = db.write("t.csv", "id,item,qty\n1,bolt,3\n2,nut,few\n")
    db.table(COLUMNS, file)
    assert db.rows("SELECT qty FROM t WHERE id = 1") == [(3,)]
    assert db.value("SELECT sum(id) FROM t") == 3
    db.table(COLUMNS, file, columnPruning="false")
    assert "line 3" in db.error("SELECT count(*) FROM t").message_primary


@pytest.mark.parametrize("mode, rows", [("DROPMALFORMED", 3), ("PERMISSIVE", 5)])
def test_one_warning_with_the_count_and_first_place(db, dirty, mode, rows):
    db.table(COLUMNS, dirty, mode=mode)
    assert len(db.rows()) == rows
    (warning,) = db.notices
    assert "2 malformed records" in warning and f'"{dirty}", line 3' in warning


def test_rescans_count_each_record_once(db, dirty):
    db.table(COLUMNS, dirty, mode="DROPMALFORMED", rejectLimit=2)
    assert db.rows("SELECT (SELECT count(*) FROM t WHERE id >= n) FROM generate_series(1, 3) n") == [
        (3,),
        (2,),
        (2,),
    ]
    (warning,) = db.notices
    assert "2 malformed records" in warning


@pytest.mark.parametrize("mode", ["DROPMALFORMED", "PERMISSIVE"])
def test_reject_limit_does_not_depend_on_the_query(db, dirty, mode):
    db.table(COLUMNS, dirty, mode=mode, rejectLimit=1)
    message = report(db.error("SELECT item FROM t WHERE id = 1"))
    assert "rejectLimit" in message and "line 5" in message


def test_check_constraint(db):
    file = db.write("t.csv", "id,item,qty\n1,bolt,3\n2,nut,-4\n3,pin,\n")
    columns = COLUMNS + " CONSTRAINT positive CHECK (qty > 0)"
    db.table(columns, file)
    assert db.value("SELECT count(id) FROM t") == 3
    error = db.error()
    assert error.sqlstate == "23514" and "positive" in error.message_detail

    db.table(columns, file, mode="DROPMALFORMED")
    assert db.rows("SELECT id FROM t") == [(1,), (3,)]

    db.table(columns + ", _corrupt_record text", file)
    assert db.rows("SELECT _corrupt_record FROM t WHERE id = 2") == [("2,nut,-4",)]
    assert db.rows("SELECT qty FROM t WHERE id = 1") == [(3,)]
    assert db.error().sqlstate == "23514"


@pytest.mark.parametrize("defaults", ["safe", "spark"])
@pytest.mark.parametrize("qty", ["integer NOT NULL", "required"])
def test_permissive_never_returns_null_for_not_null(db, dirty, defaults, qty):
    db.run("CREATE DOMAIN required AS integer NOT NULL")
    db.table(f"id integer, item text, qty {qty}", dirty, header="true", mode="PERMISSIVE", defaults=defaults)
    assert db.rows("SELECT qty FROM t WHERE id = 3") == [(5,)]
    assert "line 3" in db.error().message_primary


def test_dropped_and_generated_columns_take_no_field(db):
    db.table(
        "id integer, gone text, twice integer GENERATED ALWAYS AS (id * 2) STORED, item text",
        db.write("t.csv", "1,bolt\n"),
    )
    db.run("ALTER FOREIGN TABLE t DROP COLUMN gone")
    assert db.rows("SELECT t::text FROM t") == [("(1,,bolt)",)]


def test_errors_hide_what_the_reader_may_not_select(db, clerk):
    file = db.write("t.csv", "id,item,qty,pay\n1,bolt,few,secret\n2,nut,secret\n")
    db.table(COLUMNS, file)
    db.run(f"CREATE VIEW v AS SELECT * FROM t; GRANT USAGE ON SCHEMA test TO {clerk}")
    db.run(f"GRANT SELECT ON v TO {clerk}; GRANT SELECT (id) ON t TO {clerk}")
    assert "secret" in report(db.error("SELECT id FROM t"))

    db.run(f"SET ROLE {clerk}")
    assert "secret" not in report(db.error("SELECT id FROM t"))
    message = report(db.error("SELECT qty FROM v"))
    assert "line 2" in message and "few" not in message
