"""A record that one slip would explain does not settle a file's escape convention alone."""

import psycopg
import pytest

ONE_BACKSLASH_QUOTE = '1,"5\\" pipe"\n'
DOUBLED = '2,"say ""hi"""\n'


def read(db, text):
    db.table("id int, name text", db.write("t.csv", "id,name\n" + text), header="true", mode="DROPMALFORMED")
    return db.rows("SELECT id, name FROM t")


def test_a_hint_settles_it_where_nothing_contradicts(db):
    assert read(db, '0,"a\\\\b"\n' + ONE_BACKSLASH_QUOTE) == [(0, "a\\b"), (1, '5" pipe')]


@pytest.mark.parametrize("text", [ONE_BACKSLASH_QUOTE + DOUBLED, DOUBLED + ONE_BACKSLASH_QUOTE])
def test_a_hint_against_the_evidence_is_a_malformed_record(db, text):
    assert read(db, text + '3,"a\\\\b"\n') == [(2, 'say "hi"'), (3, "a\\\\b")]
    assert len(db.notices) == 1


def test_hints_that_cancel_out_are_an_error(db):
    with pytest.raises(psycopg.errors.BadCopyFileFormat, match="escape"):
        read(db, ONE_BACKSLASH_QUOTE + '2,"C:\\dir"\n')


def test_evidence_against_the_evidence_fails_the_file(db):
    with pytest.raises(psycopg.errors.BadCopyFileFormat, match="mixed ways"):
        read(db, DOUBLED + '3,"say \\"ho\\" now"\n')


def test_readings_that_end_apart_are_each_judged_by_their_own_records(db):
    """Under backslash, the line after the first record is one of its own, and its backslashes are text."""
    text = 'v\n"a\\"\n"\nb\\c\\d\n"\ne"\n'
    db.table("v text", db.write("t.csv", text), header="true")
    assert "ambiguous backslash" in db.error().message_primary
    db.write("t.csv", text + '"say ""hi"""\n')
    assert db.rows() == [("a\\",), ("\nb\\c\\d\n",), ('e"',), ('say "hi"',)]
