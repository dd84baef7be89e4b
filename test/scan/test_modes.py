"""What becomes of malformed records, and what the user is told."""

import pytest

from support.database import report

COLUMNS = "id integer, item text, qty integer"
DIRTY = "id,item,qty\n1,bolt,3\n2,nut,few\n3,pin,5\n4,cap\n5,rod,7\n"


@pytest.fixture
def dirty(db):
    return db.write("t.csv", DIRTY)


def test_long_value_is_clipped(db):
    db.table("id integer", db.write("t.csv", "id\n" + "é" * 5000))
    assert '"' + "é" * 50 + '..."' in db.error().message_detail


@pytest.mark.parametrize("mode, rows", [("DROPMALFORMED", 3), ("PERMISSIVE", 5)])
def test_one_warning_with_the_count_and_first_place(db, dirty, mode, rows):
    db.table(COLUMNS, dirty, mode=mode)
    assert len(db.rows()) == rows
    (warning,) = db.notices
    assert "2 malformed records" in warning and f'"{dirty}", line 3' in warning


@pytest.mark.parametrize("defaults", ["safe", "spark"])
@pytest.mark.parametrize("qty", ["integer NOT NULL", "required"])
def test_permissive_never_returns_null_for_not_null(db, dirty, defaults, qty):
    db.run("CREATE DOMAIN required AS integer NOT NULL")
    db.table(f"id integer, item text, qty {qty}", dirty, header="true", mode="PERMISSIVE", defaults=defaults)
    assert db.rows("SELECT qty FROM t WHERE id = 3") == [(5,)]
    assert "line 3" in db.error().message_primary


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
