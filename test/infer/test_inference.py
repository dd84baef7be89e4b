"""Types, names and stored options of a table created with ()."""

import csv
import gzip
import io
import random
from datetime import date
from decimal import Decimal

import pytest

from support.cases import COLUMNS_OF_T

FILLER = 3000  # rows: more than one batch


def infer(db, **options):
    db.table("", **{"header": "true", "inferSchema": "true", **options})
    return db.rows(COLUMNS_OF_T)


def column_options(db):
    return dict(
        db.rows("""SELECT attname::text, attfdwoptions FROM pg_attribute
                   WHERE attrelid = 't'::regclass AND attfdwoptions IS NOT NULL""")
    )


def write_rows(db, name, rows, sep=","):
    text = io.StringIO()
    csv.writer(text, delimiter=sep).writerows(rows)
    db.write(name, text.getvalue())


def write_column(db, values, name="a.csv", sep=","):
    write_rows(db, name, [("id", "v"), *enumerate(values)], sep)


UUID = "3f2b8c1e-5a47-4d09-9b63-0c7e21d4a8f5"

TYPES = [
    (["1", "0"], "integer"),
    (["20250304", "20250305"], "integer"),
    ([" 5", "-7 ", "+3"], "integer"),
    (["1", "3000000000"], "bigint"),
    (["1", "12345678901234567890123"], "numeric(23,0)"),
    (["1", "1" * 40], "numeric"),
    (["1", "12.0"], "numeric"),
    (["0.5", "-1.10", "1,234.50"], "numeric"),
    (["0.5", "12345678901234.56"], "numeric"),
    (["0.5", "0.30000000000000004"], "double precision"),
    (["0.5", "1e-7"], "double precision"),
    (["0.5", "12E10"], "double precision"),
    (["7", "1e+05"], "double precision"),
    (["7", "12E10"], "text"),
    (["0.5", "NaN", "-inf"], "double precision"),
    (["7", "NaN"], "double precision"),
    (["NaN"], "double precision"),
    (["0.30000000000000004", "1e-7", "0.10000000000000001"], "numeric"),
    (["$5", "-$1,200", "7"], "numeric"),
    (["12,50 €", "1.200 €"], "numeric"),
    (["$0.30000000000000004"], "numeric"),
    (["$5", "€5"], "text"),
    (["$5", "$007"], "text"),
    (["5 EUR"], "text"),
    (["5", "5%"], "text"),
    (["250", "(41)"], "numeric"),
    (["(2.5)", "(2019)"], "numeric"),
    (["(1)", "(2)"], "text"),
    (["250", "41-"], "numeric"),
    (["1985", "1990-"], "text"),
    (["5.5", "5.-"], "text"),
    (["5", "\u22125", "\u20135"], "integer"),
    (["0.5", "0.10000000000000001"], "numeric"),
    (["0.5", "9007199254740993"], "numeric"),
    (["0.5", "12345678901234567890123"], "numeric"),
    (["1", "007"], "text"),
    (["0.5", "-01.5"], "text"),
    (["1", "+15550100123"], "text"),
    (["+44", "+1"], "text"),
    (["+44", "1"], "integer"),
    (["$1,200.00 ", " $-   "], "numeric"),
    (["1.5e-03", "2.5e+10"], "double precision"),
    (["1.5e-03", "1.234567890123456789e-01"], "numeric"),
    (["  1.50", " 01.50"], "text"),
    (["  12", " 012"], "text"),
    (["1", "100,200,300"], "text"),
    (["1,204,500", "100,200,300", "1,250"], "numeric"),
    (["1", "555 123"], "text"),
    (["1", "1,250"], "text"),
    (["1", "1,5"], "text"),
    (["1,2", "3,12", "1001,1002"], "text"),
    (["3,12", "7"], "text"),
    (["2", "2,2", "2,4"], "text"),
    (["1,5", "12,5"], "numeric"),
    (["1,5", "-1,5", "7"], "numeric"),
    (["0,5", "0,25"], "numeric"),
    (["1,5", "1,05"], "numeric"),
    (["3,99", "12,50"], "numeric"),
    (["1,5", "1,2,3"], "text"),
    (["192.168.100.200"], "text"),
    (["1", "3D"], "text"),
    (["1", "١٢"], "text"),
    (["Nan", "INF"], "text"),
    (["true", "FALSE"], "boolean"),
    (["true", "1"], "text"),
    (["Y", "N"], "text"),
    (["no", "Yes"], "boolean"),
    (["NO"], "text"),
    (["no", "on"], "text"),
    (["yes", "y "], "text"),
    (["09:05", "9:20:00", "23:59:59.125", "1:05 PM"], "time without time zone"),
    (["09:05", "3:45"], "text"),
    (["09:05", "12:34.5"], "text"),
    (["09:05", "25:10"], "text"),
    (["09:05", "23:59:60"], "text"),
    (["09:05", "09:05+02"], "text"),
    ([UUID, UUID.upper()], "uuid"),
    ([UUID, UUID.replace("-", "")], "text"),
    (["4/15/91", "25/12/2025"], "text"),
    (["2025-03-04", "2025/03/05", "4 Mar 2025"], "date"),
    (["2025.03.04.", "2025. 03. 05.", "6.3.2025."], "date"),
    (["2025.03.04. 10:15", "2025.03.05."], "timestamp without time zone"),
    (["2025.03.04.", "2025.03.04.1"], "text"),
    (["25/12/2025", "03/04/2025"], "date"),
    (["25/12/2025", "12/25/2025"], "text"),
    (["03/04/2025", "05/06/2025"], "text"),
    (["10-11-12", "13-11-12"], "text"),
    (["2025-03-04", "20250305"], "text"),
    (["2025-03-04", "2025-02-30"], "text"),
    (["2025-03-04", "2025-03-04 10:00:00"], "timestamp without time zone"),
    (["25/12/2025 10:00", "03/04/2025 9:30"], "timestamp without time zone"),
    (["2025-03-04 00:00:00"], "timestamp without time zone"),
    (["2025-03-04 10:00:00Z", "2025-03-04 10:00:00+02"], "timestamp with time zone"),
    (["2025-03-04 10:00:00", "2025-03-04 10:00:00+02"], "text"),
    (["2025-03-04", "2025-03-04 10:00:00+02"], "text"),
    (["2025-03-04 10:00:00.5", "2025-03-04 10:00:00.123456000"], "timestamp without time zone"),
    (["2025-03-04 10:00:00.5", "2025-03-04 10:00:00.123456789"], "text"),
    (["2025-03-04T10:00:00Z", "2025-03-04T10:00:00.0000001Z"], "text"),
    (["25/12/2025 10:00:00", "25/12/2025 9:00:00,1234567"], "text"),
    (["10:00:00.5", "10:00:00.1234567"], "text"),
    (["", ""], "text"),
]


@pytest.mark.parametrize("values, kind", TYPES, ids=["|".join(values) for values, _ in TYPES])
def test_type_does_not_depend_on_where_the_values_stand(db, values, kind):
    for order in (values, values[::-1]):
        for column in (order, order[:1] * FILLER + order):
            write_column(db, column)
            assert infer(db)[1] == ("v", kind)
            assert db.value("SELECT count(v) FROM t") == sum(map(bool, column))


MARKED = [
    (["7", "NA", "-", "#DIV/0!"], "integer", 1),
    (["2.5", "\\N", " #N/A "], "numeric", 1),
    (["2.5", ":", "****"], "numeric", 1),
    (["2.5", "NaN", "NULL"], "double precision", 2),
    (["2025-03-04", "0000-00-00", "NaN"], "date", 1),
    (["25/12/2025 10:00", "NaT"], "timestamp without time zone", 1),
    (["yes", "n/a"], "boolean", 1),
    (["10:00", "--"], "time without time zone", 1),
    ([UUID, "None"], "uuid", 1),
    (["NA", "NO"], "text", 2),
    (["yes", "no", "unknown"], "text", 3),
    (["yes", "none"], "text", 2),
    (["True", "None"], "boolean", 1),
    (["NA", "-"], "text", 2),
    (["7", "NA", "seven"], "text", 3),
]


@pytest.mark.parametrize("values, kind, count", MARKED, ids=["|".join(case[0]) for case in MARKED])
def test_markers_are_null_only_where_they_alone_keep_a_column_from_a_type(db, values, kind, count):
    for order in (values, values[::-1]):
        for filler in (0, FILLER):
            write_column(db, order[:1] * filler + order)
            assert infer(db)[1] == ("v", kind)
            assert db.value("SELECT count(v) FROM t WHERE id >= %s", [filler]) == count
            assert (kind == "text") == (column_options(db) == {})


@pytest.mark.parametrize("values, kind", [(["1.204.500", "2.300"], "numeric"), (["10.100.200.100"], "text")])
def test_points_between_semicolons_group_digits_unless_they_make_an_address(db, values, kind):
    write_column(db, values, sep=";")
    assert infer(db)[1] == ("v", kind)


@pytest.mark.parametrize(
    "values, kind",
    [(["643", "2.354"], "text"), (["643", "2.354", "2.35"], "numeric"), (["6", "2.354"], "numeric")],
)
def test_points_may_group_digits_where_hundreds_have_none(db, values, kind):
    for order in (values, values[::-1]):
        write_column(db, order)
        assert infer(db)[1] == ("v", kind)


def test_a_columns_markers_join_the_tables(db):
    write_column(db, ["1", "-999", "gone", "NA"])
    infer(db, nullValue="gone", nullValues="{-999}")
    assert db.rows("SELECT v FROM t") == [(1,), (None,), (None,), (None,)]


def test_stored_currency_refuses_a_file_in_another(db):
    write_column(db, ["R$ 5.50"], "1.csv")
    infer(db)
    assert column_options(db) == {"v": ["currency=R$"]}
    write_column(db, ["$5.50"], "1.csv")
    assert "currency" in db.error().message_detail


def test_times_without_a_zone_stay_apart_unless_an_option_names_one(db):
    db.run("SET TimeZone = 'America/New_York'")
    write_column(db, ["2025-03-09 02:30", "2025-03-09 03:30"])
    infer(db)
    assert db.value("SELECT count(DISTINCT v) FROM t") == 2
    assert infer(db, timeZone="UTC")[1] == ("v", "timestamp with time zone")


def test_a_double_only_if_each_value_would_print_as_written(db):
    rng = random.Random(1)
    columns = []
    for _ in range(1500):
        value = rng.choice([rng.random(), 2.0 ** rng.randrange(-12, 30)]) * 10 ** rng.randrange(-3, 9)
        exact = Decimal(value)
        last_place = Decimal(1).scaleb(exact.adjusted() - rng.choice([15, 16]))
        columns.append(f"{exact.quantize(last_place) + rng.choice([-1, 0, 0, 1]) * last_place:f}")
    write_rows(db, "a.csv", [["0.30000000000000004"] * len(columns), columns])
    kinds = [kind for _, kind in infer(db, header="false")]
    prints_back = [Decimal(repr(float(text))) == Decimal(text) for text in columns]
    assert kinds == ["double precision" if same else "numeric" for same in prints_back]


def test_settled_date_order_reads_files_without_evidence(db):
    write_column(db, ["03/04/2025"], "1.csv")
    write_column(db, ["25/12/2025"], "2.csv")
    assert infer(db)[1] == ("v", "date")
    write_column(db, ["01/02/2026"], "3.csv")
    assert db.rows("SELECT v FROM t") == [(date(2025, 4, 3),), (date(2025, 12, 25),), (date(2026, 2, 1),)]


def test_files_that_disagree_each_keep_their_own_date_order(db):
    write_column(db, ["25/12/2025", "01/02/2025"], "1.csv")
    write_column(db, ["12/25/2025", "01/02/2025"], "2.csv")
    assert infer(db)[1] == ("v", "date")
    assert column_options(db) == {}
    assert db.rows("SELECT v FROM t WHERE id = 1") == [(date(2025, 2, 1),), (date(2025, 1, 2),)]
    write_column(db, ["01/02/2025"], "0.csv")
    assert infer(db)[1] == ("v", "text")


@pytest.mark.parametrize("evidence, later", [("12,5", 1250), ("12.5", 1.25)])
def test_settled_decimal_mark_reads_files_without_evidence(db, evidence, later):
    write_column(db, [evidence], "1.csv", ";")
    assert infer(db)[1] == ("v", "numeric")
    write_column(db, ["1.250"], "2.csv", ";")
    assert db.rows("SELECT v FROM t") == [(12.5,), (later,)]


@pytest.mark.parametrize("name", ["1.csv", "3.csv"])
def test_decimal_comma_of_one_file_is_not_forced_on_a_comma_separated_one(db, name):
    write_column(db, ["1.250"], name)
    write_column(db, ["12,5"], "2.csv", ";")
    infer(db)
    assert db.rows("SELECT v FROM t ORDER BY 1") == [(1.25,), (12.5,)]


def test_options_about_values_apply(db):
    db.write("a.csv", "n;x;d;t\n1.234;1,5;01032025;2025.03.04 10h\nNA;NA;25122025;NA\n")
    formats = {"dateFormat": "ddMMyyyy", "timestampNTZFormat": "yyyy.MM.dd HH'h'"}
    kinds = [kind for _, kind in infer(db, locale="de-DE", nullValue="NA", **formats)]
    assert kinds == ["integer", "numeric", "date", "timestamp without time zone"]
    assert db.rows("SELECT n, x FROM t") == [(1234, 1.5), (None, None)]
    assert db.rows("SELECT d FROM t") == [(date(2025, 3, 1),), (date(2025, 12, 25),)]


def test_malformed_records_decide_no_type(db):
    db.write("a.csv", 'a,b\n1,2\nx,y,z\nTotal\n"p"q,r\n3,4\n')
    assert infer(db, mode="DROPMALFORMED") == [("a", "integer"), ("b", "integer")]
    assert db.rows() == [(1, 2), (3, 4)]


def test_sampling_leaves_rows_unread(db):
    write_column(db, ["1"] * FILLER + ["x"] + ["1"] * FILLER)
    assert infer(db, samplingRatio="0.01")[1] == ("v", "integer")
    assert infer(db)[1] == ("v", "text")


@pytest.mark.parametrize("defaults", ["safe", "spark"])
def test_inference_can_be_cancelled(db, defaults):
    db.write("a.csv.gz", gzip.compress(b"1,2\n" * 2_500_000) * 1000)
    db.run("SET statement_timeout = '100ms'")
    options = f"path '{db.folder}', inferSchema 'true', defaults '{defaults}'"
    assert db.error(f"CREATE FOREIGN TABLE t () SERVER csv OPTIONS ({options})").sqlstate == "57014"


def test_columns_are_united_by_name(db):
    db.write("1.csv", "Order ID,Old\n1,a\n")
    db.write("2.csv", "new|order_id\n2.5|2\n")
    db.write("3.csv", "")
    assert infer(db) == [("order_id", "integer"), ("old", "text"), ("new", "numeric")]
    assert column_options(db) == {"old": ["optional=true"], "new": ["optional=true"]}
    assert db.rows() == [(1, "a", None), (2, None, 2.5)]


def test_unrelated_file_is_named(db):
    db.write("1.csv", "a,b\n1,2\n")
    db.write("2.csv", "x,y\n3,4\n")
    error = db.error(f"CREATE FOREIGN TABLE t () SERVER csv OPTIONS (path '{db.folder}')")
    assert "2.csv" in error.message_primary and "no column name in common" in error.message_primary


def test_recognised_header_is_stored_and_holds_for_every_file(db):
    db.write("1.csv", "name,qty\n")
    db.write("2.csv", "name,qty\noak,3\n")
    db.table("", inferSchema="true")
    assert db.rows(COLUMNS_OF_T) == [("name", "text"), ("qty", "integer")]
    assert "header=true" in db.value("SELECT ftoptions FROM pg_foreign_table WHERE ftrelid = 't'::regclass")
    assert db.rows() == [("oak", 3)]


def test_file_without_header_keeps_its_first_row(db):
    db.write("a.csv", "oak,3\nelm,4\n")
    db.table("", inferSchema="true")
    assert db.rows("SELECT _c0, _c1 FROM t") == [("oak", 3), ("elm", 4)]


def test_partition_columns(db):
    db.write("Sale Day=2025-03-04/month=03/n=1/a.csv", "n,v\n9,x\n")
    db.write("Sale Day=2025-03-05/month=12/n=2/a.csv", "n,v\n9,y\n")
    assert infer(db) == [("n", "integer"), ("v", "text"), ("sale_day", "date"), ("month", "text")]
    assert db.rows() == [(1, "x", date(2025, 3, 4), "03"), (2, "y", date(2025, 3, 5), "12")]


@pytest.mark.parametrize("content", ["k,a\n9,x\n", "a,k\nx,9\n"])
def test_spark_partition_column_that_the_header_has_too(db, content):
    db.write("k=1/a.csv", content)
    infer(db, defaults="spark", mode="FAILFAST")
    assert db.rows("SELECT k, a FROM t") == [(1, "x")]


NAMES = {
    "Order ID": "order_id",
    "unitPrice": "unit_price",
    "HTTPStatus": "http_status",
    "user": "user_",
    "2019": "_2019",
    "Price": "price_3",
    "price": "price",
    "price_2": "price_2",
    "": "_c8",
    "#": "_c9",
    "xmin": "xmin_",
    "_line": "_line_",
    "_corrupt_record": "_corrupt_record_",
    "Größe (cm)": "größe_cm",
    "数量": "数量",
    "ДАТА": "дата",
    "a\"b'c\\": "a_b_c",
    "x text); DROP SCHEMA test; --": "x_text_drop_schema_test",
    "two\nlines": "two_lines",
    "é" * 40: "é" * 31,
    "é" * 41: "é" * 30 + "_2",
}


def test_names_are_safe_unquoted_and_find_their_fields(db):
    write_rows(db, "a.csv", [NAMES, range(len(NAMES))])
    assert [name for name, _ in infer(db)] == list(NAMES.values())
    assert db.rows(f"SELECT {', '.join(NAMES.values())} FROM t") == [tuple(range(len(NAMES)))]


def test_spark_names_are_changed_only_where_postgresql_needs_it(db):
    write_rows(db, "a.csv", [["xmin", "_line", "a", "a", "a2", "B b", "é" * 40, "é" * 41], range(8)])
    names = [name for name, _ in infer(db, defaults="spark")]
    assert names == ["xmin_", "_line_", "a2_2", "a3", "a2", "B b", "é" * 31, "é" * 30 + "_2"]
    assert db.rows() == [tuple(range(8))]


def test_repeated_names_go_by_position_unless_they_move(db):
    db.write("1.csv", "a,price,price\n1,2,3\n")
    assert [name for name, _ in infer(db)] == ["a", "price", "price_2"]
    assert db.rows() == [(1, 2, 3)]
    db.write("2.csv", "price,price,a\n2,3,1\n")
    assert db.error("SELECT * FROM csv_spark_schema(%s)", [str(db.folder)]).sqlstate == "42702"


@pytest.mark.parametrize("defaults", ["safe", "spark"])
def test_column_limit(db, defaults):
    write_rows(db, "a.csv", [["same"] * 1600, range(1600)])
    assert len(infer(db, defaults=defaults)) == 1600
    write_rows(db, "a.csv", [["same"] * 1601, range(1601)])
    options = f"path '{db.folder}', defaults '{defaults}'"
    error = db.error(f"CREATE FOREIGN TABLE u () SERVER csv OPTIONS ({options})")
    assert error.sqlstate == "54011" and "1600" in error.message_primary


@pytest.mark.parametrize("encoding, third", [("LATIN1", "_c2"), ("SQL_ASCII", "数量")])
def test_names_in_other_database_encodings(db, new_database, encoding, third):
    other = new_database(f"ENCODING '{encoding}' TEMPLATE template0")
    other.write("a.csv", "Größe,id 数,数量\n1,2,3\n")
    other.table("", header="true", inferSchema="true")
    assert other.rows(f"SELECT größe, {third} FROM t") == [(1, 3)]
    assert other.rows() == [(1, 2, 3)]


def test_schema_function_explains_each_type(db):
    db.write("a.csv", "ID,Code,Day,Empty\n1,5,25/12/2025,\n2,007,03/04/2025,\n")
    file = db.folder / "a.csv"
    options = '{"inferSchema": true, "samplingRatio": 1, "nullValues": ["N\\"A", "-"]}'
    rows = db.rows("SELECT * FROM csv_spark_schema(%s, %s)", [str(file), options])
    assert [row[:4] for row in rows] == [
        (1, "id", "integer", "ID"),
        (2, "code", "text", "Code"),
        (3, "day", "date", "Day"),
        (4, "empty", "text", "Empty"),
    ]
    assert rows[1][4] == f'"007" at line 3 of {file}'
    assert "dateFormat" in rows[2][4]


@pytest.mark.parametrize(
    "options",
    ["[]", '{"heder": true}', '{"sep": {}}', '{"path": "/x"}', '{"roots": "/"}', '{"secretKey": "k"}']
)
def test_schema_function_refuses_bad_options(db, options):
    db.error("SELECT * FROM csv_spark_schema(%s, %s)", [str(db.write("a.csv", "1\n")), options])


NUMBERS = [
    lambda rng: str(rng.randrange(-999, 999)),
    lambda rng: str(rng.randrange(10 ** rng.randrange(1, 45))),
    lambda rng: repr(rng.uniform(-1, 1) * 10 ** rng.randrange(-20, 20)),
    lambda rng: f"{rng.uniform(0, 99):.{rng.randrange(1, 20)}f}",
    lambda rng: f"{rng.randrange(99):03}",
]


@pytest.mark.parametrize("seed", range(10))
def test_inferred_numbers_lose_nothing(db, seed):
    rng = random.Random(seed)
    columns = []
    for _ in range(12):
        usual, rare = rng.choices(NUMBERS, k=2)
        columns.append([(rare if rng.random() < 0.001 else usual)(rng) for _ in range(FILLER)])
    write_rows(db, "a.csv", [[f"c{i}" for i in range(12)], *zip(*columns)])
    for (name, kind), written in zip(infer(db), columns, strict=True):
        read = [value for (value,) in db.rows(f"SELECT {name}::text FROM t")]
        has_code = any(text[0] == "0" and text[1:2].isdigit() for text in written)
        assert (kind == "text") == has_code
        assert list(map(Decimal, read)) == list(map(Decimal, written))


SPELLINGS = [
    ["5", "-12", "3000000000", "1.5", "1.250", "1,250", "2,5", "1,234.50", "1.234,50", "1 234,5", "1e3"],
    ["NaN", "Inf", "7", "0.25", "12345678901234567.89", "5.", " 8 ", "9" * 25],
    ["25/12/2025", "03/04/2025", "12/25/2025", "4.3.2025", "2025-03-04", "4 Mar 2025", "25-12-2025"],
    ["25/12/2025 10:00", "03/04/2025 9:30 PM", "01/02/2025", "2025-03-04T10:00:00Z", "2025-03-04", "2022"],
    ["$5", "$1,250", "2,5 €", "1.250 €", "(7)", "7.5-", "NA", "-", "NaN", "12"],
    ["yes", "no", "10:00", "9:30 PM", "4/15/91", "25/12/2025", "NULL", "0000-00-00"],
]


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("defaults", ["safe", "spark"])
def test_table_reads_the_files_that_it_was_inferred_from(db, defaults, seed):
    rng = random.Random(seed)
    choices = [rng.sample(rng.choice(SPELLINGS), rng.randint(1, 3)) for _ in range(30)]
    counts = [rng.choice([1, 2, 5, 1100]) for _ in range(rng.randint(1, 3))]
    for number, count in enumerate(counts):
        columns = [[rng.choice(values)] * (count - 1) + [rng.choice(values)] for values in choices]
        sep = rng.choice(",;\t") if defaults == "safe" else ","
        write_rows(db, f"{number}.csv", [[f"c{i}" for i in range(30)], *zip(*columns)], sep)
    kinds = {kind for _, kind in infer(db, defaults=defaults, mode="FAILFAST")}
    assert kinds != {"text"}
    assert len(db.rows("SELECT t::text FROM t")) == sum(counts)
