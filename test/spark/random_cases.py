"""Seeded random cases (test/cases/FORMAT.md), without their answers, in families."""

from collections.abc import Callable
from random import Random
from typing import Any

import random_values as values

Case = dict[str, Any]
Options = dict[str, str]

BOOLEANS = ["true", "false"]
MODES = ["PERMISSIVE", "DROPMALFORMED", "FAILFAST"]
STRAY_QUOTE_RULES = [
    "STOP_AT_DELIMITER",
    "STOP_AT_CLOSING_QUOTE",
    "BACK_TO_DELIMITER",
    "SKIP_VALUE",
    "RAISE_ERROR",
]


def some_options(rng: Random, **choices: tuple[float, list[str]]) -> Options:
    """Each option with its chance of being set, and its values."""
    return {name: rng.choice(among) for name, (chance, among) in choices.items() if rng.random() < chance}


def case_of(content: str, options: Options, types: list[str] | None) -> Case:
    columns = None if types is None else [[f"c{i}", kind] for i, kind in enumerate(types)]
    return {"files": {"a.csv": content}, "path": ".", "options": options, "columns": columns}


def numbered(fields: list[str]) -> str:
    return "".join(f"{i}|{field}\n" for i, field in enumerate(fields))


def dialect(rng: Random) -> Options:
    return some_options(
        rng,
        sep=(0.4, [";", "\t", " ", "|", "||", "~|", "§", ", "]),
        quote=(0.12, ["'", "", "þ"]),
        escape=(0.4, ['"', '"', '"', "", "^"]),
        charToEscapeQuoteEscaping=(0.06, ["#", "\\"]),
        unescapedQuoteHandling=(0.3, STRAY_QUOTE_RULES),
        multiLine=(0.4, ["true"]),
        lineSep=(0.12, ["\n", "\r\n", "\r", "!", "¶"]),
        comment=(0.12, ["#"]),
        ignoreLeadingWhiteSpace=(0.2, ["true"]),
        ignoreTrailingWhiteSpace=(0.2, ["true"]),
        nullValue=(0.15, ["a", "NA", " "]),
        emptyValue=(0.12, ["E", "a", ""]),
        header=(0.15, ["true"]),
    )


def with_corrupt_column(rng: Random, case: Case) -> Case:
    case["columns"].insert(rng.randint(0, len(case["columns"])), ["_corrupt_record", "text"])
    return case


def noise(rng: Random) -> Case:
    """Any order of the characters that have a role."""
    options = dialect(rng)
    sep, quote = options.get("sep", ","), options.get("quote") or '"'
    tokens = [*"aab  #é\t\n", "\r\n", "\r", options.get("lineSep", "\n"), options.get("escape") or "\\"]
    content = "".join(rng.choices(tokens + [sep] * 4 + [quote] * 4, k=rng.randint(1, 30)))
    case = case_of(content, options, ["text"] * rng.randint(1, 4))
    return with_corrupt_column(rng, case) if rng.random() < 0.25 else case


def splitting(rng: Random) -> Case:
    """Tables as writers of either convention produce them, now and then damaged."""
    options = dialect(rng)
    sep, quote = options.get("sep", ","), options.get("quote") or '"'
    escape = rng.choice([options.get("escape") or "\\"] * 3 + [quote])
    ending = options.get("lineSep") or rng.choice(["\n", "\n", "\r\n", "\r"])

    def field() -> str:
        if rng.random() < 0.5:
            return rng.choice(["", "a", "NA", "word", " b ", "é😀", "x" * rng.randint(1, 70), "5" + quote])
        inside = ["a", "text ", " ", sep, escape + quote, escape + escape, "\\n", ending, "\n", "#"]
        padding = rng.choice([""] * 8 + [" "])
        return padding + quote + "".join(rng.choices(inside, k=rng.randint(0, 4))) + quote + padding

    width = rng.randint(1, 5)
    lines = [
        values.damage(rng, sep.join(field() for _ in range(width)), quote + sep + " #", 0.1)
        for _ in range(rng.randint(1, 8))
    ]
    lines.insert(rng.randint(0, len(lines)), rng.choice(["", " ", "#note", lines[0]]))
    content = rng.choice([""] * 15 + ["\ufeff"]) + ending.join(lines) + rng.choice([ending, ""])
    case = case_of(content, options, ["text"] * width)
    return with_corrupt_column(rng, case) if rng.random() < 0.25 else case


def numbers(rng: Random) -> Case:
    kind, field = rng.choice(
        [
            *((kind, values.integer) for kind in ("smallint", "integer", "bigint")),
            *((kind, values.fraction) for kind in ("real", "double precision", "double precision")),
            *((f"numeric({shape})", values.fraction) for shape in ("5,2", "10,0", "18,4", "38,10")),
            ("boolean", values.boolean),
        ]
    )
    options = {"sep": "|"} | some_options(
        rng,
        locale=(0.3, ["de-DE", "fr-FR", "en-US", "en-GB"]),
        nullValue=(0.1, ["NaN", "0"]),
        nanValue=(0.1, ["nan", "1"]),
        positiveInf=(0.1, ["inf"]),
        negativeInf=(0.1, ["-0.0"]),
    )
    return case_of(numbered([field(rng) for _ in range(20)]), options, ["integer", kind])


def time_options(rng: Random) -> Options:
    return {"sep": "|"} | some_options(
        rng,
        timeZone=(0.5, values.ZONES),
        enableDateTimeParsingFallback=(0.3, BOOLEANS),
        preferDate=(0.1, BOOLEANS),
    )


def dates(rng: Random) -> Case:
    kind = rng.choice(["date", "timestamp", "timestamptz", "timestamptz"])
    content = numbered([values.loose_temporal(rng) for _ in range(20)])
    return case_of(content, time_options(rng), ["integer", kind])


def patterns(rng: Random) -> Case:
    kind, option = rng.choice(
        [("date", "dateFormat"), ("timestamp", "timestampNTZFormat")]
        + [("timestamptz", "timestampFormat")] * 2
    )
    pieces = values.pattern(rng, with_time=rng.random() < (0.2 if kind == "date" else 0.9))
    options = time_options(rng) | {option: "".join(pieces)}
    if not {"a", "G", "z"} & set(pieces):
        options |= some_options(rng, locale=(0.2, list(values.MONTHS)))
    fields = [values.patterned(rng, pieces, options.get("locale", "en-US")) for _ in range(20)]
    return case_of(numbered(fields), options, ["integer", kind])


GOOD_FIELDS = {
    "integer": ["1", "2", "3"],
    "text": ["x", "y", '"p,q"'],
    "double precision": ["1.5", "2"],
    "date": ["2021-03-04", "2022-01-01"],
    "boolean": BOOLEANS,
}
CONDITIONS = {
    "integer": ["{} > 1", "{} = 2", "{} IN (1, 3)", "{} IS NULL", "{} IS NOT NULL", "{} + 1 > 2"],
    "text": ["{} = 'x'", "{} <> 'x'", "{} LIKE 'p%'", "{} IS NULL", "length({}) = 1"],
    "double precision": ["{} < 2", "{} IS NULL"],
    "date": ["{} > DATE '2021-06-01'"],
    "boolean": ["{}", "NOT {}", "{} IS NULL"],
}


def dirty_table(rng: Random) -> Case:
    types = rng.choices(list(GOOD_FIELDS), k=rng.randint(2, 4))
    options = some_options(
        rng,
        mode=(0.85, MODES),
        multiLine=(0.2, ["true"]),
        columnPruning=(0.25, BOOLEANS),
        header=(0.3, ["true"]),
        enforceSchema=(0.25, ["false"]),
        maxColumns=(0.04, ["3", "4"]),
        maxCharsPerColumn=(0.04, ["3", "10"]),
    )
    dirt = rng.choice([0.03, 0.15])

    def line(fields: list[str]) -> str:
        fields = [rng.choice(["bad", "", '""', "C0"]) if rng.random() < dirt else field for field in fields]
        return ",".join(rng.choice([fields[:-1], [*fields, "9"]]) if rng.random() < dirt else fields) + "\n"

    lines = [line([rng.choice(GOOD_FIELDS[kind]) for kind in types]) for _ in range(rng.randint(1, 6))]
    header = line([f"c{i}" for i in range(len(types))]) if "header" in options else ""
    case = case_of(header + "".join(lines), options, types)
    return with_corrupt_column(rng, case) if rng.random() < 0.35 else case


def pruning(rng: Random) -> Case:
    case = dirty_table(rng)
    columns = [column for column in case["columns"] if column[0] != "_corrupt_record"]
    if rng.random() < 0.2:
        case["select"] = "count(*)"
    else:
        # Spark refuses a query of the corrupt column alone.
        chosen = [rng.choice(columns), *rng.sample(case["columns"], rng.randint(0, 2))]
        case["select"] = list(dict.fromkeys(name for name, _ in chosen))
    if rng.random() < 0.5:
        tested = rng.sample(columns, rng.randint(1, 2))
        conditions = [rng.choice(CONDITIONS[kind]).format(name) for name, kind in tested]
        case["where"] = rng.choice([" AND ", " AND ", " OR "]).join(conditions)
    return case


def inference(rng: Random) -> Case:
    options = time_options(rng) | some_options(
        rng,
        inferSchema=(0.92, ["true"]),
        header=(0.5, ["true"]),
        multiLine=(0.2, ["true"]),
        nullValue=(0.2, ["NA", "1"]),
        locale=(0.05, ["de-DE"]),
        dateFormat=(0.1, ["dd/MM/yyyy"]),
        timestampFormat=(0.1, ["dd/MM/yyyy HH:mm"]),
        ignoreLeadingWhiteSpace=(0.1, ["true"]),
    )
    kinds: list[Callable[[Random], str]] = [
        values.integer,
        values.fraction,
        values.boolean,
        values.loose_date,
        values.loose_timestamp,
        lambda rng: values.digits(rng, rng.choice([4, 12, 25, 40])),
        lambda rng: f"{rng.uniform(-99, 99):.2f}",
        lambda rng: values.moment(rng).date().isoformat(),
        lambda rng: values.moment(rng).strftime(rng.choice(["%d/%m/2021", "%d/%m/2021 %H:%M"])),
        lambda rng: rng.choice(["", "", "NA", '""', "NaN", "x"]),
    ]
    columns = [rng.choices(kinds, k=rng.randint(1, 2)) for _ in range(rng.randint(1, 6))]
    rows = [[rng.choice(column)(rng) for column in columns] for _ in range(rng.randint(1, 4))]
    if rng.random() < 0.15:
        rows[-1] = rng.choice([rows[-1][:-1], [*rows[-1], "9"]])
    if "header" in options:
        names = rng.choices(["id", "ID", "name", "", "a b", "NA", "é", " x", "total", "day"], k=len(columns))
        rows = [names, *rows, *rng.choice([[]] * 9 + [[names]])]
    return case_of("".join("|".join(row) + "\n" for row in rows), options, None)


FAMILIES: dict[str, tuple[Callable[[Random], Case], int]] = {
    "noise": (noise, 1000),
    "splitting": (splitting, 1000),
    "numbers": (numbers, 500),
    "dates": (dates, 300),
    "patterns": (patterns, 700),
    "modes": (dirty_table, 300),
    "pruning": (pruning, 700),
    "inference": (inference, 700),
}


def cases_of(family: str, seed: str) -> list[Case]:
    make, count = FAMILIES[family]
    names = [f"{family}/{seed}-{number}" for number in range(count)]
    return [{"name": name, **make(Random(name))} for name in names]
