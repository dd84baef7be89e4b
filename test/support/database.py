"""A connection with the extension, a folder for files, and shorthands for tests."""

import re
import threading
import time
from pathlib import Path

import psycopg
import pytest

from support.cluster import identifier, literal


def report(diagnostic):
    """Everything that an error or a notice tells the user."""
    parts = (
        diagnostic.message_primary,
        diagnostic.message_detail,
        diagnostic.message_hint,
        diagnostic.context,
    )
    return "\n".join(part for part in parts if part)


def option_list(options):
    return ", ".join(f"{identifier(name)} {literal(str(value))}" for name, value in options.items())


class Database:
    def __init__(self, cluster, folder, user="postgres", database="postgres"):
        self.cluster = cluster
        self.folder = folder
        self.connection = psycopg.connect(
            cluster.conninfo(user, database), autocommit=True, prepare_threshold=None
        )
        self.pid = self.connection.info.backend_pid
        self.notices = []
        self.connection.add_notice_handler(lambda notice: self.notices.append(report(notice)))

    def close(self):
        """Waits for the server's process to end, so that the log has all that it will say of it."""
        self.connection.close()
        deadline = time.monotonic() + 5
        while Path(f"/proc/{self.pid}").exists() and time.monotonic() < deadline:
            time.sleep(0.002)
        self.cluster.wait_until_ready()

    def bytes_read(self):
        """By the server's process, from all files."""
        with open(f"/proc/{self.pid}/io") as counters:
            return int(counters.readline().split()[1])

    def write(self, name, content):
        """Writes text or bytes, unchanged, to a file in the folder."""
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def table(self, columns, path=None, name="t", server="csv", **options):
        """Creates or replaces a foreign table, by default over the whole folder."""
        pairs = option_list({"path": path or self.folder, **options})
        self.run(f"DROP FOREIGN TABLE IF EXISTS {name} CASCADE")
        self.run(f"CREATE FOREIGN TABLE {name} ({columns}) SERVER {server} OPTIONS ({pairs})")
        self.notices.clear()

    def run(self, sql, parameters=None):
        return self.connection.execute(sql, parameters)

    def rows(self, sql="SELECT * FROM t", parameters=None):
        return self.run(sql, parameters).fetchall()

    def value(self, sql, parameters=None):
        ((value,),) = self.rows(sql, parameters)
        return value

    def plan(self, sql, options="COSTS OFF"):
        return "\n".join(line for (line,) in self.rows(f"EXPLAIN ({options}) {sql}"))

    def error(self, sql="SELECT * FROM t", parameters=None):
        """The diagnostics of a statement that must fail, and not by a crash or an internal error."""
        with pytest.raises(psycopg.Error) as raised:
            self.run(sql, parameters)
        assert raised.value.sqlstate not in (None, "XX000"), raised.value
        return raised.value.diag

    def follow_hint(self, diagnostic):
        """Runs the statement that an error's hint gives."""
        self.run(re.search(r"ALTER FOREIGN TABLE .*?(\)|TYPE [\w ]+);", diagnostic.message_hint)[0])

    def rows_after_waiting(self, change, sql):
        """Another connection makes the change, and commits it once the statement waits for its locks."""
        writer = Database(self.cluster, self.folder)
        writer.run(f"BEGIN; {change}")

        def commit_once_waited_for():
            while not writer.value("SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted)"):
                time.sleep(0.01)
            writer.run("COMMIT")

        thread = threading.Thread(target=commit_once_waited_for, daemon=True)
        thread.start()
        result = self.run(sql)
        thread.join()
        writer.connection.close()
        return result.fetchall() if result.description else None
