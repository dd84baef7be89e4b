"""Values that take a second loop: those aligned with spaces, and decimals with many digits."""

import random

import pytest

from support.values import MALFORMED, by_input_function, read_column


@pytest.mark.parametrize(
    "kind, texts",
    [
        ("integer", ["12", "-7", "0", "2147483648", "1 2", "-"]),
        ("numeric", ["12.50", "-0.5", "7", "1.2.3"]),
        ("double precision", ["12.5", "1.5e-07", "NaN", "x"]),
        ("boolean", ["true", "no", "ye s"]),
        ("time", ["10:15:00", "9:05", "25:00"]),
        ("uuid", ["3f2b8c1e-5a47-4d09-9b63-0c7e21d4a8f5", "3f2b8c1e"]),
    ],
)
def test_aligned_values_are_read_as_bare_ones(db, kind, texts):
    aligned = [form.format(text) for form in ("{:>40}", "{:<40}", " {} ") for text in texts]
    assert read_column(db, kind, [*aligned, "   "]) == by_input_function(db, kind, texts) * 3 + [None]


@pytest.mark.parametrize("marker, values", [("-999", [None, None, "5"]), (" -999", [None, "-999", "5"])])
def test_markers_are_found_among_aligned_values(db, marker, values):
    assert read_column(db, "integer", [" -999", "-999 ", "   5"], nullValue=marker) == values


def test_spark_takes_no_aligned_integer(db):
    assert read_column(db, "integer", ["  5"], defaults="spark") == [MALFORMED]


def test_long_decimals_and_exponents_are_read_as_the_server_does(db):
    rng = random.Random(3)
    forms = ["%.18e", "%.6e", "%.2E", "%.17g", "%.19f", "%.25f"]
    texts = [rng.choice(forms) % (rng.gauss(0, 1) * 10.0 ** rng.randint(-99, 20)) for _ in range(1500)]
    texts += ["-0.00e+00", "0.0e-40", "18446744073709551615", "-9223372036854775808", "1.5e+0x"]
    assert read_column(db, "numeric", texts, locale="en-US") == by_input_function(db, "numeric", texts)
