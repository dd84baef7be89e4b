"""The benchmark's files: what is in them, and how they are generated, once."""

import gzip
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg

Connection = psycopg.Connection[tuple[Any, ...]]


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    value: str  # an SQL expression of the row number, i


@dataclass(frozen=True)
class Dataset:
    path: Path  # a file, or a folder of files
    columns: list[Column]

    @property
    def size(self) -> int:
        files = self.path.iterdir() if self.path.is_dir() else [self.path]
        return sum(file.stat().st_size for file in files)

    @property
    def declaration(self) -> str:
        return ", ".join(f"{column.name} {column.type}" for column in self.columns)


def draw(stream: int, limit: int, seed: str = "i") -> str:
    """SQL for a number below limit that looks random, and is the same on every run."""
    return f"((hashint4extended({seed}, {stream}) & 9223372036854775807) % {limit})::int"


def pick(stream: int, words: str) -> str:
    return f"('{{{words}}}'::text[])[1 + {draw(stream, words.count(',') + 1)}]"


def cents(stream: int, limit: int) -> str:
    return f"{draw(stream, limit)} * 0.01"


COUNTRIES = "US,DE,FR,GB,IN,BR,JP,CN,CA,AU,ES,IT,NL,SE,PL,MX,KR,ZA,NG,TR"
THINGS = "parcel,pallet,crate,letter,drum,bundle,carton,sample"
REMARKS = "left at the door,held at customs,sent back,urgent,signed for,split in two,gift wrapped"
PROSE = (
    'The courier rang twice, waited a minute and left a card that said "back tomorrow".\n'
    "By then the box had stood in the rain, so the manual was pulp, though the machine itself ran well. "
    "Setting it up took an hour, most of it spent looking for a screwdriver of the right size.\n"
    'Support answered the same day, called the noise "normal", and sent a spare belt anyway. '
    "After three months of daily use, I would buy it again, but from a shop that I can walk to.\n"
)

MIXED = [
    Column("id", "bigint", "i"),
    Column("customer_id", "integer", draw(1, 1_000_000)),
    Column("day", "date", f"date '2020-01-01' + {draw(2, 2000)}"),
    Column("created", "timestamp", f"timestamp '2020-01-01' + {draw(3, 170_000_000)} * interval '1s'"),
    Column("quantity", "integer", f"1 + {draw(4, 50)}"),
    Column("price", "numeric(12,2)", cents(5, 10_000_000)),
    Column("discount", "numeric(4,2)", cents(6, 31)),
    Column("weight", "double precision", f"{draw(7, 1_000_000)} / 1000::float8"),
    Column("paid", "boolean", f"({draw(8, 4)} > 0)::text"),
    Column("status", "text", pick(9, "new,packed,shipped,delivered,returned")),
    Column("country", "text", pick(10, COUNTRIES)),
    Column("email", "text", f"'u' || {draw(11, 100_000)} || '@example.com'"),
    Column(
        "note",
        "text",
        f"{pick(12, THINGS)} || CASE {draw(13, 10)} WHEN 0 THEN ', ' ELSE ' ' END || {pick(14, REMARKS)}",
    ),
]

# Polars sums integers in their own width, so those that add up to much are bigint.
TEXT = [
    Column("id", "bigint", "i"),
    Column("country", "text", pick(1, COUNTRIES)),
    Column("stars", "integer", f"1 + {draw(2, 5)}"),
    Column("votes", "bigint", draw(3, 1_000_000)),
    Column(
        "body",
        "text",
        f"substr('{PROSE * 4}', 1 + {draw(4, len(PROSE))}, 100 + {draw(5, 900)}) || {pick(6, REMARKS)}",
    ),
]

WIDE = [Column("id", "bigint", "i")] + [
    Column(f"c{n}", "bigint", draw(n, 100 if n == 1 else 1_000_000))
    if n % 2
    else Column(f"c{n}", "double precision", f"{draw(n, 1_000_000)} / 1000::float8")
    for n in range(1, 150)
]

NARROW = [
    Column("id", "bigint", "i"),
    Column("score", "bigint", draw(1, 100)),
    Column("grade", "text", pick(2, "A,B,C,D")),
]

# Doubles with all their 17 digits, as data frames write them.
PRECISE = [Column(f"c{n}", "double precision", f"{draw(n, 10**9)} / 7919::float8 - 1000") for n in range(6)]

SPARSE = [Column("id", "bigint", "i")] + [
    Column(f"c{n}", "bigint", f"CASE {draw(n, 5)} WHEN 0 THEN {draw(n + 30, 1000)} END") for n in range(30)
]

SMALL_FILE_ROWS = 100


class Datasets:
    """Generates each file when it is first asked for. Row counts are those at scale 1."""

    def __init__(self, folder: Path, scale: float, connect: Callable[[], Connection]) -> None:
        self.folder = folder / f"scale-{scale:g}"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.scale = scale
        self.connect = connect

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def once(self, name: str, columns: list[Column], write: Callable[[Path], object]) -> Dataset:
        """A file that write makes; one that was cut short by an interruption is never taken for it."""
        path = self.folder / name
        if not path.exists():
            draft = path.with_name(f"draft-{name}")
            if draft.is_dir():
                shutil.rmtree(draft)
            write(draft)
            draft.rename(path)
        return Dataset(path, columns)

    def lines(self, columns: list[Column], rows: int, copy_options: str = "") -> Iterator[bytes]:
        """The header, and then each record."""
        values = ", ".join(f"{column.value} AS {column.name}" for column in columns)
        select = f"SELECT {values} FROM (SELECT generate_series(1, {rows}) i) numbers"
        statement = f"COPY ({select}) TO STDOUT (FORMAT csv, HEADER {copy_options})"
        with self.connect() as connection, connection.cursor().copy(statement) as copy:
            yield from map(bytes, copy)

    def generated(self, name: str, columns: list[Column], rows: int, copy_options: str = "") -> Dataset:
        def write(path: Path) -> None:
            with path.open("wb") as file:
                file.writelines(self.lines(columns, rows, copy_options))

        return self.once(name, columns, write)

    def derived(self, name: str, source: Dataset, change: Callable[[bytes], bytes]) -> Dataset:
        return self.once(
            name, source.columns, lambda path: path.write_bytes(change(source.path.read_bytes()))
        )

    def folder_of_files(self, name: str, files: int, rows_each: int) -> Dataset:
        def write(path: Path) -> None:
            path.mkdir()
            header, *records = self.lines(MIXED, files * rows_each)
            for number, start in enumerate(range(0, len(records), rows_each)):
                content = b"".join([header, *records[start:start + rows_each]])
                (path / f"part-{number:05}.csv").write_bytes(content)

        return self.once(name, MIXED, write)

    def mixed(self) -> Dataset:
        return self.generated("mixed.csv", MIXED, self.scaled(2_000_000))

    def medium(self) -> Dataset:
        """A quarter of the mixed file, for comparisons that need many variants."""
        return self.generated("medium.csv", MIXED, self.scaled(500_000))

    def text(self) -> Dataset:
        return self.generated("text.csv", TEXT, self.scaled(400_000))

    def wide(self) -> Dataset:
        return self.generated("wide.csv", WIDE, self.scaled(150_000))

    def narrow(self) -> Dataset:
        return self.generated("narrow.csv", NARROW, self.scaled(4_000_000))

    def precise(self) -> Dataset:
        return self.generated("precise.csv", PRECISE, self.scaled(500_000))

    def sparse(self) -> Dataset:
        return self.generated("sparse.csv", SPARSE, self.scaled(1_000_000))

    def small(self) -> Dataset:
        return self.folder_of_files("small", self.scaled(5000), SMALL_FILE_ROWS)

    def gzip(self) -> Dataset:
        return self.derived("medium.csv.gz", self.medium(), lambda data: gzip.compress(data, 6))

    def tiny(self) -> Dataset:
        return self.generated("tiny.csv", MIXED, 100)
