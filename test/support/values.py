"""Reads a list of spellings through one column."""

MALFORMED = "malformed"


def write_column(db, texts):
    """A numbered record for each text, which is quoted; None is an empty field."""
    fields = ("" if text is None else '"' + text.replace('"', '""') + '"' for text in texts)
    db.write("a.csv", "".join(f"{n},{field}\n" for n, field in enumerate(fields)))


def read_column(db, kind, texts, **options):
    """Each text's value as the server prints it, None for NULL, or MALFORMED."""
    write_column(db, texts)
    db.table(f"n integer, v {kind}, _corrupt_record text", header="false", sep=",", escape='"', **options)
    rows = db.rows("SELECT v IS NULL, format('%s', v), _corrupt_record FROM t ORDER BY n")
    assert len(rows) == len(texts)
    return [MALFORMED if corrupt else None if is_null else text for is_null, text, corrupt in rows]


def check_spellings(db, kind, values, **options):
    """values maps each text to what it must give."""
    assert dict(zip(values, read_column(db, kind, list(values), **options))) == values


def error_for(db, kind, *texts, **options):
    write_column(db, texts)
    db.table(f"n integer, v {kind}", header="false", sep=",", escape='"', **options)
    return db.error()


def by_input_function(db, kind, texts):
    db.run(f"""CREATE FUNCTION pg_temp.read(spelling text) RETURNS text LANGUAGE plpgsql AS $$
               DECLARE value {kind};
               BEGIN
                 value := spelling;
                 RETURN format('%s', value);
               EXCEPTION WHEN data_exception THEN
                 RETURN '{MALFORMED}';
               END $$""")
    sql = "SELECT pg_temp.read(s) FROM unnest(%s::text[]) WITH ORDINALITY u (s, n) ORDER BY n"
    return [value for (value,) in db.rows(sql, [texts])]
