"""Currencies, and the minus signs of accounts."""

import random
from decimal import Decimal

import pytest

from support.values import MALFORMED, check_spellings, error_for, read_column


@pytest.mark.parametrize("kind", ["integer", "double precision", "numeric"])
def test_signs_and_their_places(db, kind):
    check_spellings(db, kind, {
        **dict.fromkeys(["$5", "$ 5", "5$", "5\u00a0$", "+$5", "5", "\uff04\uff15"], "5"),
        **dict.fromkeys(["-$5", "$-5", "- $5", "\u2212$5", "-5 $", "(5)", "( 5 )", "($5)", "$(5)", "$ (5)",
                         "(5 $)", "5-", "$5-", "5- $", "5$-"], "-5"),
        "$1,200": "1200",
        **dict.fromkeys(["$-", " $ -   ", "- $"], "0"),
        **dict.fromkeys(["$", "$--", "()", "($)", "$$5", "$5$", "(5", "5)", "(-5)", "-(5)", "(5)-",
                         "-5-", "-$-5", "((5))", "5.-", "5,-", "5 -", "5--", "$1e3", "(NaN)", "$Inf"],
                        MALFORMED),
    })


@pytest.mark.parametrize(
    "texts, values",
    [
        (["1.234,50 €", "1.250 €", "(7,5 €)"], ["1234.50", "1250", "-7.5"]),
        (["R$ 1.234,50", "-R$ 2,00"], ["1234.50", "-2.00"]),
        (["£1,250", "£3"], ["1250", "3"]),
        (["$3.459"], ["3.459"]),
        (["1.234,50-", "2,00"], ["-1234.50", "2.00"]),
    ],
)
def test_amounts_show_their_decimal_mark(db, texts, values):
    assert read_column(db, "numeric", texts) == values


@pytest.mark.parametrize("text", ["1.250 €", "€1,250", "1,250 $"])
def test_a_currency_that_is_written_both_ways_settles_nothing(db, text):
    assert "ambiguous" in error_for(db, "numeric", text).message_detail


@pytest.mark.parametrize("texts", [["$5", "6", "€7"], ["US$5", "A$7"], ["5 €", "7 £"]])
def test_a_second_currency_fails_in_every_mode(db, texts):
    error = error_for(db, "numeric", *texts, mode="DROPMALFORMED")
    assert "another currency" in error.message_detail and texts[-1] in error.message_detail


@pytest.mark.parametrize("workers", [0, 2])
def test_a_second_currency_fails_whichever_process_reads_its_file(db, workers):
    db.write("1.csv", "v\n" + "$5.00\n" * 100_000)
    db.write("2.csv", "v\n" + "€5.00\n" * 100_000)
    db.table("v numeric")
    db.run(f"SET max_parallel_workers_per_gather = {workers}; SET parallel_setup_cost = 0")
    db.run("SET min_parallel_table_scan_size = 0")
    assert ("Gather" in db.plan("SELECT sum(v) FROM t")) == (workers > 0)
    assert "another currency" in db.error("SELECT sum(v) FROM t").message_detail


@pytest.mark.parametrize("defaults", ["safe", "spark"])
def test_the_option_names_the_only_currency(db, defaults):
    check_spellings(db, "numeric OPTIONS (currency 'CHF')", {
        "CHF 5.50": "5.50", "5CHF": "5", "-CHF 5": "-5", "7": "7", "$5": MALFORMED, "EUR 5": MALFORMED,
    }, defaults=defaults)


@pytest.mark.parametrize("kind", ["bigint", "double precision", "numeric", "numeric(9,1)"])
@pytest.mark.parametrize("sign, group, mark", [("$", ",", "."), ("€", ".", ",")])
def test_the_loop_for_amounts_follows_the_rules(db, kind, sign, group, mark):
    """The loop starts once an amount has been read, so the first batch shows what the rules give."""
    rng = random.Random(5)
    pieces = ["0", "1", "25", "000", "234", "5678", " ", mark, f"{mark}50", f"{mark}0"] + [f"{group}456"] * 2
    forms = ["{}", "-{}", "({})", "{}-", "S{}", "-S{}", "S {}", "{} S", "(S{})", "S-{}",
             "S{}S", "(-{})", "({}"]
    texts = [rng.choice(forms).replace("S", sign).format("".join(rng.choices(pieces, k=rng.randint(0, 4))))
             for _ in range(1024)]
    read = read_column(db, kind, texts * 3, locale="en-US" if mark == "." else "de-DE")
    assert read[2048:] == read[:1024]
    assert 100 < read[:1024].count(MALFORMED) < 924


def test_spark_reads_no_amount(db):
    check_spellings(db, "numeric", dict.fromkeys(["$5", "(5)", "5-"], MALFORMED), defaults="spark")


@pytest.mark.parametrize("text", ["EUR 12.50", "12.50\u00a0USD", "12,50 zł", "kr. 12,50", "12.50円"])
def test_the_hint_names_a_currency_that_has_no_sign(db, text):
    db.follow_hint(error_for(db, "numeric", text))
    assert db.value("SELECT v FROM t") == Decimal("12.50")


def test_a_second_code_is_named_as_the_cause(db):
    error = error_for(db, "numeric OPTIONS (currency 'EUR')", "5 EUR", "6 USD")
    assert "not in the column's currency" in error.message_detail


def test_a_unit_is_not_taken_for_a_currency(db):
    assert "currency" not in error_for(db, "numeric", "12 KGS.").message_hint
    assert "currency" not in error_for(db, "numeric", "12 kg").message_hint
