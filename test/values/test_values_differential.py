"""Seeded random values: what both a converter and the type's input function take, they read alike."""

import random
import struct
import uuid
from decimal import Decimal, localcontext

import pytest

from support.values import MALFORMED, by_input_function, read_column

COUNT = 2000


def disagreements(db, kind, texts, **options):
    both = zip(texts, read_column(db, kind, texts, **options), by_input_function(db, kind, texts))
    return [(text, ours, theirs) for text, ours, theirs in both if ours != theirs]


def digits(rng, longest):
    """Runs of nines, fives and zeros reach the edges of rounding."""
    return "".join(rng.choices(rng.choice(["0123456789", "09", "9", "045", "0"]), k=rng.randint(0, longest)))


def sign(rng):
    return rng.choice(["", "", "", "-", "-", "+"])


def integer(rng):
    edge = 2 ** rng.choice([15, 31, 63, 64]) + rng.randint(-2, 2)
    return sign(rng) + rng.choice([str(edge), digits(rng, 6) + "1", digits(rng, 35) + "0"])


def decimal(rng):
    longest = rng.choice([3, 8, 12, 20, 60])
    text = sign(rng) + digits(rng, longest) + rng.choice(["", ".", "."]) + digits(rng, longest)
    if rng.random() < 0.2:
        text += rng.choice("eE") + sign(rng) + str(rng.randint(0, rng.choice([5, 30, 330])))
    return text if any(character.isdigit() for character in text.lower().split("e")[0]) else "7"


def near_tie(rng, code):
    """A few digits of, or all of, the point halfway between two neighbouring floats."""
    bits_code = {"f": "I", "d": "Q"}[code]
    (bits,) = struct.unpack(bits_code, struct.pack(code, rng.uniform(1, 10) * 10.0 ** rng.randint(-9, 19)))
    low, high = (Decimal(struct.unpack(code, struct.pack(bits_code, bits + n))[0]) for n in (0, 1))
    with localcontext(prec=rng.choice([9, 15, 16, 17, 18, 19, 20, 200])):
        return format((low + high) * Decimal("0.5"), rng.choice("ffe"))


@pytest.mark.parametrize("kind", ["smallint", "integer", "bigint"])
@pytest.mark.parametrize("defaults", ["safe", "spark"])
def test_integers(db, each_kernel, kind, defaults):
    rng = random.Random(kind)
    assert disagreements(db, kind, [integer(rng) for _ in range(COUNT)], defaults=defaults) == []


@pytest.mark.parametrize("kind, code", [("real", "f"), ("double precision", "d")])
def test_floats(db, each_kernel, kind, code):
    rng = random.Random(kind)
    texts = [decimal(rng) for _ in range(COUNT)] + [near_tie(rng, code) for _ in range(4 * COUNT)]
    texts += [repr(rng.random() * 10 ** rng.randint(-5, 16)) for _ in range(COUNT)]
    assert disagreements(db, kind, texts) == []


@pytest.mark.parametrize("kind, code", [("real", "f"), ("double precision", "d")])
@pytest.mark.parametrize("style", ["f", "e"])
def test_floats_that_are_all_written_alike(db, each_kernel, kind, code, style):
    """As programs write them, which is what the loops over several at a time wait for."""
    rng = random.Random(kind + style)
    texts = []
    for _ in range(10 * COUNT):
        with localcontext(prec=rng.choice([1, 7, 16, 17, 18, 19, 20])):
            number = Decimal(near_tie(rng, code)) * rng.choice([1, 1, -1, 10**21])
        mantissa, _, exponent = format(number, style).partition("e")
        texts.append(f"{mantissa}e{int(exponent):+03}" if exponent else mantissa[:25].rstrip("."))
    assert disagreements(db, kind, texts + ["-0.0e+00", "0.0000000000000000000000"]) == []


@pytest.mark.parametrize("kind", ["bigint", "numeric", "numeric(18,3)", "numeric(30,10)"])
def test_exact_numbers_of_up_to_24_bytes(db, each_kernel, kind):
    rng = random.Random(kind)
    texts = []
    for _ in range(3 * COUNT):
        edge = 2 ** rng.choice([63, 64]) + rng.randint(-2, 2)
        text = str(rng.choice([edge, rng.getrandbits(rng.randint(50, 66))])).zfill(rng.randint(1, 24))
        place = rng.randint(1, len(text)) if kind != "bigint" else len(text)
        texts.append(rng.choice(["", "-"]) + f"{text[:place]}.{text[place:]}".rstrip("."))
    assert disagreements(db, kind, texts) == []


@pytest.mark.parametrize(
    "shape", ["", "(5,2)", "(12,2)", "(18,0)", "(19,4)", "(38,18)", "(60,25)", "(6,-3)", "(3,5)", "(200,100)"]
)
def test_numerics(db, each_kernel, shape):
    rng = random.Random(shape)
    texts = [decimal(rng) for _ in range(COUNT)] + ["NaN", "Infinity", "-inf"]
    assert disagreements(db, f"numeric{shape}", texts) == []


def test_numerics_are_stored_as_the_server_stores_them(db):
    """Printing would not show a needless zero digit, which breaks hashing and comparison."""
    rng = random.Random(1)
    read_column(db, "numeric", [decimal(rng) for _ in range(COUNT)])
    assert db.value("SELECT count(*) FROM t WHERE NOT ROW(v)::record *= ROW(v::text::numeric)::record") == 0


def test_limits_of_numeric(db):
    texts = ["1e131071", "1e131072", "1e-16383", "1e-16384", "0e-16384", "9" * 131072, "9" * 131073]
    assert disagreements(db, "numeric", texts + ["1e99999999999999999999", "9" * 2_000_000]) == []


def test_money(db):
    rng = random.Random(2)
    texts = [f"{rng.choice(['', '-'])}{digits(rng, 18)}1.{digits(rng, 4)}" for _ in range(COUNT)]
    assert disagreements(db, "money", texts) == []


def test_uuids(db):
    rng = random.Random(3)
    texts = []
    for _ in range(COUNT):
        text = str(uuid.UUID(int=rng.getrandbits(128)))
        place = rng.randrange(36)
        damaged = text[:place] + rng.choice("/:@G`g-\x10\x19") + text[place + 1:]
        texts.append(rng.choice([text, text.upper(), text.replace("-", ""), f"{{{text}}}", damaged]))
    assert disagreements(db, "uuid", texts) == []


@pytest.mark.parametrize("kind", ["text", "varchar(3)", "char(3)", "bytea"])
def test_strings(db, kind):
    rng = random.Random(kind)
    pieces = ["a", " ", "é", "語", "\\\\", "\\101", "\\", "x41", "z" * 31]
    texts = ["".join(rng.choices(pieces, k=rng.randint(1, 5))).lstrip() + "." for _ in range(COUNT)]
    assert disagreements(db, kind, texts + ["abc   ", "\\x4142", "\\x414"]) == []


@pytest.mark.parametrize("kind", ["bigint", "double precision", "numeric", "numeric(20,3)"])
@pytest.mark.parametrize("locale, point", [("en-US", "."), ("de-DE", ",")])
def test_damaged_numbers_are_refused(db, each_kernel, kind, locale, point):
    """One foreign byte, or a second mark, at every place of numbers of every length."""
    texts = [
        "7" * before + intruder + "7" * after
        for before in range(1, 20)
        for after in range(1, 19)
        for intruder in ("/", ":", "-", "\x1e", point * 2, f"{point}7{point}")
    ]
    assert set(read_column(db, kind, texts, locale=locale)) == {MALFORMED}


@pytest.mark.parametrize("kind", ["bigint", "numeric", "text"])
@pytest.mark.parametrize("marker", ["-9", "-999", "99999999", "999999999"])
def test_a_column_of_many_nulls_keeps_the_values_that_look_like_its_marker(db, kind, marker):
    """After the first batch, a column's many NULLs are set aside before anything is converted."""
    rng = random.Random(marker)
    texts = rng.choices([None, marker, marker, marker + "9", marker[:-1] + "8", "1"], k=3 * COUNT)
    values = [None if text == marker else text for text in texts]
    assert read_column(db, kind, texts, nullValue=marker) == values
