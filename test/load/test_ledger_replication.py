"""The ledger under logical replication, and after a failover to the subscriber."""

import time

import pytest

from support.cluster import SETUP, Cluster, literal
from support.database import Database
from support.landing import REPLACING, TAGGED, ids, load, prepare, publish


def wait_until(db, condition):
    deadline = time.monotonic() + 60
    while not db.value(f"SELECT {condition}"):
        assert time.monotonic() < deadline, condition
        time.sleep(0.02)


@pytest.fixture(scope="module")
def logical_cluster():
    with Cluster() as cluster:
        cluster.query("ALTER SYSTEM SET wal_level = logical")
        cluster.query("ALTER SYSTEM SET wal_retrieve_retry_interval = 20")
        cluster.stop()
        cluster.start()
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
    old.run("SELECT pg_create_logical_replication_slot(%s, 'pgoutput')", [f"s_{binary}"])
    conninfo = literal(cluster.conninfo(database=f"publisher_{binary}")).lstrip("E")
    new.run(f"""CREATE SUBSCRIPTION s_{binary} CONNECTION {conninfo} PUBLICATION p
                WITH (create_slot = false, binary = {binary})""")
    wait_until(new, "bool_and(srsubstate = 'r') FROM pg_subscription_rel")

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
