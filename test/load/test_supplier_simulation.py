"""A supplier that does all that suppliers do, and a model of what the load must make of it.

After each step the target and the rejects are the model's, or the load has refused and changed nothing.
SUPPLIER_SEEDS sets how many suppliers are tried for each choice of arguments.
"""

import copy
import itertools
import os
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from support.database import Database
from support.landing import REJECTS

SEEDS = range(int(os.environ.get("SUPPLIER_SEEDS", "1")))
STEPS = 40


class Supplier:
    """A file's content is its lines and whether it has its footer."""

    def __init__(self, db, seed):
        self.db, self.random, self.inbox, self.sent = db, random.Random(seed), {}, []
        self.numbers = itertools.count(1)

    def lines(self):
        makers = 4 * ["{id},{n}"] + ["{id},-{n}", "{id},{n}.5", "x{n},1"]
        count = self.random.randint(1, 4)
        return tuple(
            self.random.choice(makers).format(id=self.random.randrange(12), n=next(self.numbers))
            for _ in range(count)
        )

    def put(self, name, lines, is_whole=True):
        self.inbox[name] = (lines, is_whole)
        self.sent.append(lines)
        footer = [f"END,{len(lines)}"] if is_whole else []
        self.db.write(name, "".join(f"{line}\n" for line in ["id,qty", *lines, *footer]))

    def act(self):
        other = f"{self.random.randrange(8)}.csv"
        name = self.random.choice(sorted(self.inbox) or [None])
        deed = self.random.choice("new new resend rename touch correct cut empty archive archive".split())
        if deed == "new" or name is None:
            self.put(other, self.lines())
        elif deed == "resend":
            self.put(other, self.random.choice(self.sent))
        elif deed == "rename":
            self.inbox[other] = self.inbox.pop(name)
            (self.db.folder / name).rename(self.db.folder / other)
        elif deed == "touch":
            os.utime(self.db.folder / name, (next(self.numbers),) * 2)
        elif deed == "correct":
            self.put(name, self.inbox[name][0][1:] + self.lines())
        elif deed in ("cut", "empty"):
            self.put(name, self.lines() if deed == "cut" else (), deed == "empty")
        else:
            self.archive(name)

    def archive(self, name):
        del self.inbox[name]
        (self.db.folder / name).unlink()


class Model:
    def __init__(self, on_change, on_duplicate, has_key):
        self.on_change, self.on_duplicate, self.has_key = on_change, on_duplicate, has_key
        self.rows, self.rejects = [], []  # (id, qty, name) and (name, line, record)
        self.last = {}  # by name: the content that was dealt with last, and whether it was skipped
        self.held = {}  # by name: the contents whose records are there

    def insert(self, name, lines):
        for number, line in enumerate(lines, 2):
            if not line.replace(",", "").isdigit():
                self.rejects.append((name, number, line))
                continue
            key, qty = map(int, line.split(","))
            self.rows = [row for row in self.rows if not (self.has_key and row[0] == key)]
            self.rows.append((key, qty, name))
        if lines:
            self.held.setdefault(name, []).append(lines)

    def remove(self, name):
        self.rows = [row for row in self.rows if row[2] != name]
        self.rejects = [reject for reject in self.rejects if reject[0] != name]
        self.held.pop(name, None)

    def holds(self, lines):
        return any(lines in contents for contents in self.held.values())

    def stands_for_records(self, name):
        """Its own, or those of the file that it was a copy of."""
        content, was_skipped = self.last.get(name, (None, False))
        return name in self.held or (was_skipped and self.holds(content[0]))

    def try_files(self, files):
        """Returns the names of the bad ones."""
        changed = {name for name, content in files.items() if self.last.get(name, [None])[0] != content}
        bad = {name for name in changed if self.on_change == "error" and self.stands_for_records(name)}
        for name in changed if self.on_change == "replace" else ():
            self.remove(name)
        for name, (lines, is_whole) in sorted(files.items()):
            if name in bad or (name not in changed and not self.last[name][1]):
                continue
            is_copy = self.holds(lines) and self.on_duplicate != "load"
            if not is_whole or (is_copy and self.on_duplicate == "error"):
                bad.add(name)
                continue
            self.last[name] = ((lines, is_whole), is_copy)
            if not is_copy:
                self.insert(name, lines)
        return bad

    def after_load(self, inbox):
        """A bad file keeps its earlier rows, so the others must be judged as if it were not there."""
        bad = set()
        while True:
            model = copy.deepcopy(self)
            more = model.try_files({name: content for name, content in inbox.items() if name not in bad})
            bad |= more if self.on_change != "replace" else more & set(self.held)
            if self.on_change != "replace" or not more & set(self.held):
                return model, bad | more


def connect(db):
    other = Database(db.cluster, db.folder)
    other.run("SET search_path = test, public")
    return other


def kill_before_commit(db, call):
    victim = connect(db)
    victim.run("BEGIN")
    try:
        victim.run(call)
    except psycopg.Error:
        pass
    db.run("SELECT pg_terminate_backend(%s)", [victim.pid])
    victim.close()


def bad_files(db, call):
    """None if the load refused."""
    try:
        return {os.path.basename(path) for path, problem in db.rows(call) if problem}
    except psycopg.Error as error:
        assert error.sqlstate != "XX000" and str(db.folder) in str(error)
        return None


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("has_key", [False, True])
@pytest.mark.parametrize("on_duplicate", ["error", "skip", "load"])
@pytest.mark.parametrize("on_change", ["error", "replace", "append"])
def test_target_and_rejects_are_the_models(db, on_change, on_duplicate, has_key, seed):
    db.table("id integer, qty numeric", header="true", footer="^END,([0-9]+)$")
    unique = "UNIQUE" if has_key else ""
    db.run(f"CREATE TABLE work (id integer {unique}, qty integer CHECK (qty > 0), _file_path text)")
    db.run(REJECTS)
    supplier = Supplier(db, f"{on_change} {on_duplicate} {has_key} {seed}")
    model = Model(on_change, on_duplicate, has_key)
    rival = connect(db)
    name_in = "regexp_replace({}, '.*/', '')".format

    for _ in range(STEPS):
        for _ in range(supplier.random.randint(1, 3)):
            supplier.act()
        skip_bad = supplier.random.random() < 0.7
        key = "'{id}'" if has_key else "NULL"
        arguments = f"'t', 'work', {skip_bad}, 'bin', {key}, '{on_change}', '{on_duplicate}'"
        call = f"SELECT file_path, problem FROM csv_spark_load({arguments})"
        if supplier.random.random() < 0.1:
            kill_before_commit(db, call)

        loaders = [db, rival][: supplier.random.choice([1, 1, 2])]
        with ThreadPoolExecutor() as pool:
            outcomes = list(pool.map(bad_files, loaders, itertools.repeat(call)))
        expected = []
        for _ in loaders:
            later, bad = model.after_load(supplier.inbox)
            expected.append(bad if skip_bad or not bad else None)
            model = later if expected[-1] is not None else model

        assert outcomes in (expected, expected[::-1])
        rows = db.rows(f"SELECT id, qty, {name_in('_file_path')} FROM work")
        assert Counter(rows) == Counter(model.rows)
        rejects = db.rows(f"SELECT {name_in('file_path')}, line, record FROM bin")
        assert Counter(rejects) == Counter(model.rejects)
        for name in bad if supplier.random.random() < 0.5 else ():
            supplier.archive(name)
    assert model.rows or model.rejects
    rival.close()
