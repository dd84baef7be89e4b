"""A server's owner cannot remove or get around its guarded options."""

import pytest

from support.database import Database, option_list

GUARDED = {
    "roots": "/nowhere",
    "endpoint": "http://store.test",
    "caFile": "/nowhere/ca.pem",
    "proxy": "http://proxy.test",
}
OPTIONS = "SELECT srvoptions FROM pg_foreign_server WHERE srvname = 'owned'"


def give_server(db, owner, options):
    db.run(f"CREATE SERVER owned FOREIGN DATA WRAPPER csv_spark_fdw OPTIONS ({option_list(options)})")
    db.run(f"ALTER SERVER owned OWNER TO {owner}")


@pytest.mark.parametrize("name", GUARDED)
def test_owner_cannot_drop_it(db, clerk, name):
    give_server(db, clerk, {name: GUARDED[name]})
    # A new connection, which has not loaded the library when its first command starts.
    owner = Database(db.cluster, db.folder)
    owner.run(f"SET ROLE {clerk}")
    for change in (f'DROP "{name}"', f"DROP \"{name}\", ADD sep ';'"):
        error = owner.error(f"ALTER SERVER owned OPTIONS ({change})")
        assert error.sqlstate == "42501" and f'"{name}"' in error.message_primary
    assert db.value(OPTIONS) == [f"{name}={GUARDED[name]}"]

    db.run(f"GRANT pg_read_server_files TO {clerk}")
    owner.run(f'ALTER SERVER owned OPTIONS (DROP "{name}")')
    owner.connection.close()
    assert db.value(OPTIONS) is None


@pytest.mark.parametrize("name", GUARDED)
def test_nothing_overrides_it(db, clerk, name):
    give_server(db, clerk, GUARDED)
    db.run(f"SET ROLE {clerk}")
    option = option_list({name: GUARDED[name]})
    path = "path '/nowhere/a.csv'"
    for statement in (
        f"CREATE FOREIGN TABLE t (a int) SERVER owned OPTIONS ({path}, {option})",
        f"CREATE FOREIGN TABLE t (a int OPTIONS ({option})) SERVER owned OPTIONS ({path})",
        f"CREATE USER MAPPING FOR PUBLIC SERVER owned OPTIONS ({option})",
        f'IMPORT FOREIGN SCHEMA "/nowhere" FROM SERVER owned INTO test OPTIONS ({option})',
        f"SELECT csv_spark_schema('/nowhere/a.csv', '{{\"{name}\": \"{GUARDED[name]}\"}}', 'owned')",
    ):
        assert name.lower() in db.error(statement).message_primary.lower()


def test_it_outlasts_a_new_name_and_a_restore(db, clerk, new_database):
    original = new_database()
    give_server(original, clerk, GUARDED)
    original.run(f"SET ROLE {clerk}; ALTER SERVER owned VERSION '2'; ALTER SERVER owned RENAME TO renamed")
    restored = new_database(restore=original)
    restored.run(f"SET ROLE {clerk}; ALTER SERVER renamed RENAME TO owned")
    drop_all = ", ".join(f'DROP "{name}"' for name in GUARDED)
    assert restored.error(f"ALTER SERVER owned OPTIONS ({drop_all})").sqlstate == "42501"
    assert set(restored.value(OPTIONS)) == {f"{name}={value}" for name, value in GUARDED.items()}


def test_other_servers_stay_their_owners(db, clerk):
    give_server(db, clerk, {"sep": ";"})
    db.run("CREATE FOREIGN DATA WRAPPER other")
    db.run("CREATE SERVER theirs FOREIGN DATA WRAPPER other OPTIONS (proxy 'a')")
    db.run(f"ALTER SERVER theirs OWNER TO {clerk}; SET ROLE {clerk}")
    db.run("ALTER SERVER owned OPTIONS (DROP sep); ALTER SERVER theirs OPTIONS (DROP proxy)")
    assert db.value("SELECT count(srvoptions) FROM pg_foreign_server WHERE srvowner = 'clerk'::regrole") == 0
    db.run("RESET ROLE; DROP FOREIGN DATA WRAPPER other CASCADE")
