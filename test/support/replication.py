"""Logical replication between two databases of one cluster, through the publication p."""

import time

from support.cluster import literal


def enable_replication(cluster):
    cluster.query("ALTER SYSTEM SET wal_level = logical")
    cluster.query("ALTER SYSTEM SET wal_retrieve_retry_interval = 20")
    cluster.stop()
    cluster.start()


def wait_until(db, condition):
    deadline = time.monotonic() + 60
    while not db.value(f"SELECT {condition}"):
        assert time.monotonic() < deadline, condition
        time.sleep(0.02)


def wait_for_first_copy(subscriber):
    wait_until(subscriber, "bool_and(srsubstate = 'r') FROM pg_subscription_rel")


def subscribe(subscriber, publisher, name, binary):
    """Within one cluster, a subscription that made its own slot would wait for itself."""
    publisher.run("SELECT pg_create_logical_replication_slot(%s, 'pgoutput')", [name])
    conninfo = literal(publisher.cluster.conninfo(database=publisher.connection.info.dbname)).lstrip("E")
    subscriber.run(f"""CREATE SUBSCRIPTION {name} CONNECTION {conninfo} PUBLICATION p
                       WITH (create_slot = false, binary = {binary})""")
    wait_for_first_copy(subscriber)
