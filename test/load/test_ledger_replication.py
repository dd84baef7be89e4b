"""The ledger under logical replication, and after a failover to the subscriber."""

import pytest

from support.cluster import SETUP, Cluster
from support.database import Database
from support.landing import REPLACING, TAGGED, ids, load, prepare, publish
from support.replication import enable_replication, subscribe, wait_until


@pytest.fixture(scope="module")
def logical_cluster():
    with Cluster() as cluster:
        enable_replication(cluster)
        yield cluster


@pytest.mark.parametrize("binary", ["false", "true"])
def test_failover_loads_nothing_again(logical_cluster, binary):
    cluster = logical_cluster
    pair = []
    for name in (f"publisher_{binary}", f"subscriber_{binary}"):
        cluster.query(f"CREATE DATABASE {name}")
        pair.append(Database(cluster, cluster.dir / binary, database=name))
        pair[-1].run(SETUP)
        publish(pair[-1], "a.csv", 1)
        prepare(pair[-1], TAGGED)
    old, new = pair

    scratch = "CREATE TABLE scratch (LIKE work); SELECT csv_spark_load('t', 'scratch')"
    old.run(f"{scratch}; CREATE TABLE late (LIKE work); SELECT csv_spark_load('t', 'work')")
    old.run("ALTER TABLE work REPLICA IDENTITY FULL")
    new.run("ALTER TABLE work REPLICA IDENTITY FULL")
    old.run("CREATE PUBLICATION p FOR TABLE work, csv_spark_ledger")
    subscribe(new, old, f"s_{binary}", binary)

    # The subscriber has neither of the other targets.
    old.run(f"DROP TABLE scratch; {scratch}")
    publish(old, "a.csv", 2)
    publish(old, "b.csv", 3)
    load(old, "'t', 'late'")
    load(old, REPLACING)
    wait_until(new, "count(*) = 2 FROM work")
    new.run(f"DROP SUBSCRIPTION s_{binary}")

    assert (load(new), ids(new)) == ({}, [2, 3])
    publish(new, "b.csv", 4)
    assert (load(new, REPLACING), ids(new)) == ({"b.csv": 1}, [2, 4])
    new.run("CREATE TABLE late AS TABLE work")
    assert load(new, "'t', 'late', on_change => 'replace'") == {"b.csv": 1}
    for db in pair:
        db.close()


def test_subscriber_gets_the_rows_of_batches_and_of_a_key(logical_cluster):
    pair = []
    for name in ("batches", "copy_of_batches"):
        logical_cluster.query(f"CREATE DATABASE {name}")
        pair.append(Database(logical_cluster, logical_cluster.dir / "batches", database=name))
        pair[-1].run(SETUP)
        prepare(pair[-1], "id integer PRIMARY KEY, note text", "id integer, note text")
        pair[-1].run("ALTER TABLE work ALTER note SET STORAGE EXTERNAL")
    old, new = pair
    old.run("CREATE PUBLICATION p FOR TABLE work")
    subscribe(new, old, "batches", "false")

    def send(name, numbers):
        lines = (f"{n},{name * (2000 if n % 500 == 7 else n % 3)}\n" for n in numbers)
        old.write(name, "id,note\n" + "".join(lines))

    send("a.csv", range(2000))
    load(old)
    old.run("INSERT INTO work SELECT id + 5000, note FROM t")
    send("b.csv", [*range(1000, 3000), 2007, 1007])
    load(old, "'t', 'work', key => '{id}'")
    wait_until(new, "count(*) = 5000 FROM work")
    assert new.rows("TABLE work ORDER BY id") == old.rows("TABLE work ORDER BY id")
    new.run("ALTER SUBSCRIPTION batches DISABLE")
    for db in pair:
        db.close()
