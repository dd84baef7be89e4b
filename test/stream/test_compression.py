"""Each codec reads what its library wrote, and damage is never the end of a file."""

import functools
import gzip
import itertools
import lzma
import random
import struct
import zipfile
import zlib

import pytest

from support.compressors import COMPRESSORS, hadoop_blocks, lz4_raw, pieces, snappy_raw, zip_of, zstd
from support.database import report

CONTENT = "SELECT string_agg(a || E'\\n', '') FROM t"
HAVE_CHECKSUMS = ["gz", "deflate", "bz2", "xz", "zip"]
BARE_HEADERS = {"framed.snappy": 10, "xerial.snappy": 16, "legacy.lz4": 4}  # each is a whole, empty file
each_codec = pytest.mark.parametrize("ending", COMPRESSORS)


@functools.cache
def lines(count):
    generator = random.Random(count)
    return "".join(f"row {generator.getrandbits(64):x}\n" for _ in range(count)).encode()


def content_of(db, name, data, **options):
    db.table("a text", path=db.write(name, data), **options)
    return (db.value(CONTENT) or "").encode()


def fault_of(db, name, data, **options):
    db.table("a text", path=db.write(name, data), **options)
    error = db.error(CONTENT)
    assert name in report(error)
    return report(error)


@each_codec
def test_round_trip_over_many_buffers(db, ending):
    assert content_of(db, f"a.csv.{ending}", COMPRESSORS[ending](lines(40_000))) == lines(40_000)


@each_codec
def test_nothing_is_an_empty_file(db, ending):
    assert content_of(db, f"a.{ending}", COMPRESSORS[ending](b"")) == b""
    assert content_of(db, f"a.{ending}", b"") == b""


@pytest.mark.parametrize("ending", [ending for ending in COMPRESSORS if ending != "zip"])
def test_members_are_joined(db, ending):
    members = b"".join(map(COMPRESSORS[ending], pieces(lines(10_000), 997)))
    assert content_of(db, f"a.{ending}", members) == lines(10_000)


def gzip_with_every_header_field(data, padding):
    header = b"\x1f\x8b\x08\x1e" + bytes(6) + struct.pack("<H", padding) + bytes(padding) + b"name\0note\0"
    return header + struct.pack("<H", zlib.crc32(header) & 0xFFFF) + gzip.compress(data)[10:]


def test_gzip_header_and_trailer_may_straddle_buffers(db):
    second = gzip_with_every_header_field(b"y\n", 3)
    bare = len(gzip_with_every_header_field(b"x\n", 0))
    for start in range(65536 - len(second), 65536 + 12):
        first = gzip_with_every_header_field(b"x\n", start - bare)
        assert content_of(db, "a.gz", first + second) == b"x\ny\n", start


@pytest.mark.parametrize("ending, compress", [("lz4", lz4_raw), ("snappy", snappy_raw)])
def test_hadoop_block_of_several_chunks(db, ending, compress):
    data = hadoop_blocks(compress, lines(40_000), block_size=700_000, chunk_size=30_001) + bytes(4)
    assert content_of(db, f"a.{ending}", data) == lines(40_000)


@each_codec
def test_every_truncation_is_an_error(db, ending):
    whole = COMPRESSORS[ending](lines(3))
    db.table("a text", path=db.write(f"a.{ending}", whole), mode="DROPMALFORMED")
    for length in set(range(1, len(whole))) - {BARE_HEADERS.get(ending)}:
        db.write(f"a.{ending}", whole[:length])
        assert db.error(CONTENT).sqlstate == "22P04", length


@pytest.mark.parametrize("ending", [ending for ending in COMPRESSORS if ending != "zip"])
@pytest.mark.parametrize("garbage", [b"x", b"more,text\n" * 3])
def test_trailing_garbage_is_an_error(db, ending, garbage):
    text = fault_of(db, f"a.{ending}", COMPRESSORS[ending](lines(3)) + garbage)
    assert "truncated" in text or "damaged" in text


@pytest.mark.parametrize("ending", HAVE_CHECKSUMS)
def test_flipped_bit_never_changes_the_rows(db, ending):
    whole = COMPRESSORS[ending](lines(3))
    db.table("a text", path=db.write(f"a.{ending}", whole))
    db.run(
        f"""CREATE FUNCTION content() RETURNS text LANGUAGE plpgsql AS
            $$ BEGIN RETURN ({CONTENT}); EXCEPTION WHEN OTHERS THEN RETURN 'error'; END $$"""
    )
    for offset, byte in enumerate(whole):
        db.write(f"a.{ending}", whole[:offset] + bytes([byte ^ 4]) + whole[offset:][1:])
        assert db.value("SELECT content()") in ("error", lines(3).decode()), offset


@each_codec
def test_ignore_corrupt_files_goes_on_to_the_next_file(db, ending):
    db.write(f"a.{ending}", b"this is not compressed\n")
    db.write("b.csv", "kept\n")
    db.table("a text", ignoreCorruptFiles="true")
    assert db.rows() == [("kept",)]


def test_other_names_of_snappy(db):
    assert content_of(db, "a.hsnappy", COMPRESSORS["snappy"](lines(3))) == lines(3)
    assert content_of(db, "a.sz", COMPRESSORS["framed.snappy"](lines(3))) == lines(3)


def test_framed_snappy_skips_what_it_may_and_tests_checksums(db):
    whole = COMPRESSORS["framed.snappy"](lines(3))
    assert content_of(db, "a.sz", whole + b"\xfe\0\0\0" + b"\x80\2\0\0ab" + whole) == lines(3) * 2
    assert "damaged" in fault_of(db, "a.sz", whole + b"\x7f\2\0\0ab")
    assert "checksum" in fault_of(db, "a.sz", whole.replace(b"row", b"raw"))


def test_lz4_frames_of_every_kind_in_any_order(db):
    frames = {struct.pack("<II", 0x184D2A57, 3) + b"abc": b""}
    frames |= {COMPRESSORS["frame.lz4"](b"x\n"): b"x\n", COMPRESSORS["legacy.lz4"](b"y\n"): b"y\n"}
    for order in itertools.permutations(frames):
        assert content_of(db, "a.lz4", b"".join(order)) == b"".join(map(frames.get, order))


@pytest.mark.parametrize("zeros", [1, 512, 200_000])
def test_gzip_may_be_padded_but_has_no_holes(db, zeros):
    padded = gzip.compress(lines(3)) + bytes(zeros)
    assert content_of(db, "a.gz", padded) == lines(3)
    assert "damaged" in fault_of(db, "a.gz", padded + padded)
    assert "damaged" in fault_of(db, "a.gz", bytes(zeros))


def test_another_format_is_named_and_never_passed_over(db):
    data = zstd(lines(3))
    for name in ("a.gz", "a.snappy", "a.lz4", "a.xz"):
        assert "compression to 'zstd'" in fault_of(db, name, data, ignoreCorruptFiles="true")
    assert content_of(db, "a.gz", data, compression="zstd") == lines(3)
    text = fault_of(db, "a.lz4", b"LZ4Block" + bytes(30), ignoreCorruptFiles="true")
    assert "LZ4Block" in text and "not supported" in text


@pytest.mark.parametrize("name", ["a.gz", "a.snappy", "a.lz4", "a.deflate"])
def test_unknown_format_gets_no_hint_to_ignore_it(db, name):
    for data in (lines(3), snappy_raw(lines(3))):
        assert "ignoreCorruptFiles" not in fault_of(db, name, data)


def test_option_names_the_codec(db):
    assert content_of(db, "a.dat", zstd(b"x\n"), compression="zstd") == b"x\n"
    assert content_of(db, "a.gz", b"x\n", compression="none") == b"x\n"


def test_compressed_utf16(db):
    assert content_of(db, "a.gz", gzip.compress(lines(9000).decode().encode("utf-16"))) == lines(9000)


def xz_with_window_code(code):
    data = bytearray(lzma.compress(b"x\n"))
    data[16] = code
    data[20:24] = struct.pack("<I", zlib.crc32(data[12:20]))
    return bytes(data)


def test_huge_window_is_refused_and_is_no_damage(db):
    zstd_with_1gb_window = b"\x28\xb5\x2f\xfd\x00\xa0\x11\x00\x00x\n"
    assert "128 MB" in fault_of(db, "a.zst", zstd_with_1gb_window, ignoreCorruptFiles="true")
    assert "128 MB" in fault_of(db, "a.xz", xz_with_window_code(36), ignoreCorruptFiles="true")
    assert content_of(db, "a.xz", xz_with_window_code(30)) == b"x\n"


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_zip_ignores_folders_and_clutter(db, method):
    members = {"d/": "", "d/.DS_Store": "?", "d/données.csv": lines(9000), "__MACOSX/d/._données.csv": "?"}
    assert content_of(db, "a.zip", zip_of(members, method)) == lines(9000)


@pytest.mark.parametrize(
    "members, reason",
    [
        ({"[Content_Types].xml": "<x/>", "xl/workbook.xml": "<x/>"}, "workbook"),
        ({"d/": ""}, "no file"),
    ],
    ids=["workbook", "none"],
)
def test_zip_without_data_fails_before_the_first_row(db, members, reason):
    db.table("a text", path=db.write("a.zip", zip_of(members)), ignoreCorruptFiles="true")
    assert reason in report(db.error("SELECT * FROM t LIMIT 1"))


def test_bomb_of_one_endless_record_is_refused(db):
    assert "maxRecordSize" in fault_of(db, "a.zst", zstd(b"x" * 2**22) * 10_000, maxRecordSize="4MB")


@pytest.mark.parametrize("ending", ["zst", "bz2"])
def test_bomb_of_blank_lines_can_be_cancelled(db, ending):
    db.table("a text, b text", path=db.write(f"a.{ending}", COMPRESSORS[ending](b"\n" * 2**22) * 20_000))
    db.run("SET statement_timeout = '100ms'")
    assert db.error().sqlstate == "57014"
