"""Who may read which local files."""

import shutil

import pytest

from support.database import report
from support.listing import names_read, write_named
from support.plans import use_parallel_plans

DENIED = "42501"


@pytest.fixture
def zone(db, clerk):
    """The server "zone", with one root that clerk may use. The connection acts as clerk."""
    write_named(db, "root/a.csv", "root/d/b.csv", "root2/secret.csv", "secret.csv")
    db.run(f"CREATE SERVER zone FOREIGN DATA WRAPPER csv_spark_fdw OPTIONS (roots '{db.folder}/root')")
    db.run("GRANT USAGE ON FOREIGN SERVER zone, csv TO clerk; SET ROLE clerk")
    yield db.folder / "root"
    db.run("ROLLBACK; RESET ROLE; DROP SERVER zone CASCADE")


def table_given_to_clerk(db, path, **options):
    """Made by a superuser, so that only the scan's own check stands in the way."""
    db.run("RESET ROLE")
    db.table("name text", path=f"{db.folder}/{path}", server="zone", **options)
    db.run("ALTER FOREIGN TABLE t OWNER TO clerk; SET ROLE clerk")


@pytest.mark.parametrize("path", ["root/a.csv", "root/*.csv", "root/d/../a.csv", "{root,root/none}/a.csv"])
def test_paths_under_a_root_are_read(db, zone, path):
    assert names_read(db, path, server="zone") == ["root/a.csv"]


OUTSIDE = [
    "secret.csv",
    "none.csv",
    "root2/secret.csv",
    "root/../secret.csv",
    "root/none/../../secret.csv",
    "root/\\.\\./secret.csv",
    "root/{a.csv,../secret.csv}",
    "root*/*.csv",
    "*",
]


@pytest.mark.parametrize("path", OUTSIDE)
def test_paths_outside_are_refused_by_ddl_functions_and_scans(db, zone, path):
    options = f"OPTIONS (path '{db.folder}/{path}')"
    assert db.error(f"CREATE FOREIGN TABLE u (a text) SERVER zone {options}").sqlstate == DENIED
    assert db.error(f"IMPORT FOREIGN SCHEMA f FROM SERVER zone INTO test {options}").sqlstate == DENIED
    assert db.error(f"SELECT csv_spark_schema('{db.folder}/{path}', server => 'zone')").sqlstate == DENIED
    table_given_to_clerk(db, path)
    for statement in ("SELECT * FROM t", "ANALYZE t", "SELECT csv_spark_check('t')"):
        assert db.error(statement).sqlstate == DENIED


def test_server_without_roots_gives_no_right(db, zone):
    create = f"CREATE FOREIGN TABLE t (a text) SERVER csv OPTIONS (path '{zone}/a.csv')"
    assert "pg_read_server_files" in report(db.error(create))
    db.run("RESET ROLE; GRANT pg_read_server_files TO clerk; SET ROLE clerk")
    assert names_read(db, "secret.csv") == ["secret.csv"]


@pytest.mark.parametrize("path", ["root/link", "root/l*", "root", "root/*/secret.csv"])
def test_link_out_of_a_root_is_refused_whether_or_not_its_target_exists(db, zone, path):
    db.table("name text", path=f"{db.folder}/{path}", server="zone", recursiveFileLookup="true")
    refusals = set()
    for target in ("../root2", "../secret.csv", "../none", db.folder / "none/deeper"):
        (zone / "link").unlink(missing_ok=True)
        (zone / "link").symlink_to(target)
        error = db.error()
        refusals.add((error.sqlstate, report(error)))
    assert [state for state, _ in refusals] == [DENIED]


def test_plan_tells_nothing_of_a_forbidden_file(db, zone):
    table_given_to_clerk(db, "secret.csv")
    before = db.plan("SELECT * FROM t", "COSTS")
    db.write("secret.csv", "x\n" * 100_000)
    assert db.plan("SELECT * FROM t", "COSTS") == before


def test_listed_link_may_not_leave_the_fixed_prefix_for_any_role(db):
    write_named(db, "in/d/a.csv", "out.csv")
    (db.folder / "in/inner.csv").symlink_to("d/a.csv")
    assert names_read(db, "in/*.csv") == ["in/d/a.csv"]
    (db.folder / "in/outer.csv").symlink_to("../out.csv")
    assert db.error().sqlstate == DENIED
    assert names_read(db, "in/outer.csv") == ["out.csv"]


def test_root_and_prefix_may_be_links(db, zone):
    zone.rename(db.folder / "moved")
    zone.symlink_to("moved")
    (zone / "current").symlink_to("d")
    assert names_read(db, "root/current", server="zone") == ["root/d/b.csv"]


@pytest.mark.parametrize("swapped, target", [("d/b.csv", "../../secret.csv"), ("d", "../root2")])
def test_link_put_in_place_after_the_listing_is_refused(db, zone, swapped, target):
    db.write("root/a.csv", "x\n" * 500_000)
    db.write("root2/b.csv", "secret\n")
    db.table("name text", path=zone, server="zone", recursiveFileLookup="true")
    db.run("BEGIN; DECLARE c CURSOR FOR SELECT * FROM t; FETCH c")
    shutil.move(zone / swapped, db.folder / "aside")
    (zone / swapped).symlink_to(target)
    assert db.error("MOVE ALL FROM c").sqlstate == DENIED


@pytest.mark.parametrize(
    "withdrawal",
    [
        "REVOKE USAGE ON FOREIGN SERVER zone FROM clerk",
        "ALTER SERVER zone OPTIONS (SET roots '/none')",
        "ALTER SERVER zone OPTIONS (DROP roots)",
    ],
)
def test_withdrawn_right_stops_a_cached_plan_even_for_a_superuser(db, zone, withdrawal):
    db.table("name text", path=zone / "a.csv", server="zone")
    db.run("RESET ROLE; PREPARE names AS SELECT * FROM t")
    assert db.rows("EXECUTE names") == [("root/a.csv",)]
    db.run(withdrawal)
    assert db.error("EXECUTE names").sqlstate == DENIED


def test_reader_needs_only_select_also_in_parallel(db, zone):
    db.run("RESET ROLE")
    db.table("n int", path=db.write("big.csv", "1\n" * 500_000))
    db.run("GRANT SELECT ON t TO clerk; SET ROLE clerk")
    use_parallel_plans(db, work_unit_size=4096)
    assert "Gather" in db.plan("SELECT sum(n) FROM t")
    assert db.value("SELECT sum(n) FROM t") == 500_000


def test_owner_cannot_redirect_a_table_or_widen_the_roots(db, zone):
    db.table("name text", path=zone / "a.csv", server="zone")
    assert db.error(f"ALTER TABLE t OPTIONS (SET path '{db.folder}/secret.csv')").sqlstate == DENIED
    db.run("RESET ROLE; ALTER SERVER zone OWNER TO clerk; SET ROLE clerk")
    assert db.error("ALTER SERVER zone OPTIONS (SET roots '/')").sqlstate == DENIED


def test_relative_root_is_refused(db):
    error = db.error("CREATE SERVER bad FOREIGN DATA WRAPPER csv_spark_fdw OPTIONS (roots '/a,b')")
    assert "absolute" in error.message_primary
