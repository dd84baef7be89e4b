"""Each member of an archive is a file of its own, and all are read in one pass."""

import bz2
import gzip
import io
import lzma
import os
import random
import re
import struct
import subprocess
import tarfile
import zipfile

import pytest

from support.compressors import tar_of, zip_of, zstd
from support.database import report
from support.faulty import Answer, file_answer
from support.plans import executed_scan, is_parallel, use_parallel_plans

PACKERS = {
    "zip": zip_of,
    "tar": tar_of,
    "tar.gz": lambda members: gzip.compress(tar_of(members, tarfile.GNU_FORMAT), 1),
    "TGZ": lambda members: gzip.compress(tar_of(members)),
    "tar.bz2": lambda members: bz2.compress(tar_of(members)),
    "txz": lambda members: lzma.compress(tar_of(members)),
    "zip.gz": lambda members: gzip.compress(zip_of(members)),
    "tar.zst": lambda members: zstd(tar_of(members)),
}
main_kinds = pytest.mark.parametrize("kind", ["zip", "tar", "tar.gz"])


def pack(db, kind, members, columns="n int, _file_path text", **options):
    db.table(columns, path=db.write(f"x.{kind}", PACKERS[kind](members)), **options)


def names(db):
    """Of the rows' files, below the first archive."""
    paths = db.rows("SELECT _file_path FROM t")
    return [path.removeprefix(f"{db.folder}/").split("/", 1)[1] for (path,) in paths]


@pytest.mark.parametrize("kind", PACKERS)
def test_each_member_is_a_file(db, kind):
    members = {
        "b.csv": "n,s\n1,x\n2,y\n",
        "d/é.csv": "s;n\nz;3\n".encode("utf-16"),
        "empty.csv": "",
        "a.csv.gz": gzip.compress(b"n,s\n4,w\n"),
    }
    pack(db, kind, members, "n int, s text, _file_path text, _file_name text, _file_size bigint, _line int")
    path = f"{db.folder}/x.{kind}"
    assert db.rows() == [
        (1, "x", f"{path}/b.csv", "b.csv", 12, 2),
        (2, "y", f"{path}/b.csv", "b.csv", 12, 3),
        (3, "z", f"{path}/d/é.csv", "é.csv", 18, 2),
        (4, "w", f"{path}/a.csv.gz", "a.csv.gz", len(members["a.csv.gz"]), 2),
    ]
    checked = db.rows("SELECT file_path, records, problem FROM csv_spark_check('t', true)")
    assert [row[:2] for row in checked] == [(f"{path}/{m}", n) for m, n in zip(members, (2, 1, 0, 1))]
    assert executed_scan(db, "SELECT n FROM t WHERE _file_name = 'é.csv'")["Files Read"] == 1


@pytest.mark.parametrize("defaults", ["safe", "spark"])
def test_inference_sees_every_member(db, defaults):
    members = {"a.csv": "n\n1\n", "b.csv": "n\n1\n1.5\n"}
    pack(db, "tar.gz", members, "", defaults=defaults, header="true", inferSchema="true")
    assert db.value("SELECT sum(n) FROM t") == 3.5


@main_kinds
def test_hidden_members_and_the_filter(db, kind):
    visible = ["a.csv", "notes.txt", "2024/b.csv", "x/2025/c.csv"]
    hidden = ["_SUCCESS", "__MACOSX/a.csv", "2024/._b.csv", ".git/d.csv", "_temporary/0/e.csv", "_f.csv"]
    for glob, expected in {
        "*": visible,
        "*.csv": ["a.csv", "2024/b.csv", "x/2025/c.csv"],
        "{a.*,2025/*}": ["a.csv", "x/2025/c.csv"],
        "/*.csv": ["a.csv"],
        "/2025/*": [],
        "_*.csv": ["_f.csv"],
        "none": [],
    }.items():
        pack(db, kind, dict.fromkeys(visible + hidden, "n\n1\n"), memberFilter=glob)
        assert names(db) == expected, glob
    pack(db, kind, {"_only.csv": "n\n1\n", ".DS_Store": "?"})
    assert names(db) == ["_only.csv"]
    pack(db, kind, {"_a.csv": "n\n1\n", "_b.csv": "n\n1\n"})
    assert "hidden" in report(db.error())


@pytest.mark.parametrize("other", ["Read me first\n", b"%PDF-1.4\n"])
def test_hint_leaves_out_a_member_that_is_no_data(db, other):
    pack(db, "zip", {"a.csv": "n,m\n1,2\n", "README": other}, "n int, m int", header="true")
    db.follow_hint(db.error())
    assert db.rows() == [(1, 2)]


def test_hints_for_inference_and_for_several_tables(db):
    path = db.write("x.zip", zip_of({"a.csv": "n,m\n1,2\n", "README": "Read me first\n"}))
    hint = db.error(f"SELECT csv_spark_open('{path}')").message_hint
    db.run("SELECT " + re.search(r"csv_spark_open\(.*\)", hint)[0])
    assert db.rows("TABLE x") == [(1, 2)]
    pack(db, "zip", {"a.txt": "n,m\n1,2\n", "b.txt": "x,y,z\n1,2,3\n"}, "n int, m int", header="true")
    assert "memberFilter" in db.error().message_hint and ".{csv" not in db.error().message_hint


def test_listed_path_of_a_member_reads_that_member(db):
    names = ["a.csv", "d/a.csv", "*.csv", "[a].csv", "../a.csv"]
    members = {name: f"n\n{n}\n" for n, name in enumerate(names)}
    path = db.write("folder.zip/x.zip", zip_of({**members, "in.zip": zip_of({"a.csv": "n\n5\n"})}))
    assert db.rows(
        """SELECT n, _file_path = file_path
           FROM csv_spark_files(%s), csv_spark_read(file_path) AS r(n int, _file_path text)""",
        [str(path.parent)],
    ) == [(n, True) for n in range(6)]
    db.table("n int", path=f"{path}/b.csv")
    assert "no member" in db.error().message_detail


def test_hint_for_a_glob_that_goes_on_into_archives(db):
    db.write("x.zip", zip_of({"a.csv": "n\n1\n", "d/a.csv": "n\n2\n"}))
    db.table("n int", path=f"{db.folder}/*.zip/a.csv")
    archive, glob = re.search(r"\"(.*)\" is an archive.*'(.*)'", db.error().message_hint).groups()
    db.table("n int", path=archive, memberFilter=glob)
    assert db.rows() == [(1,)]


@main_kinds
def test_name_is_only_text(db, kind):
    db.write("outside.csv", "n\n9\n")
    odd = ["../outside.csv", "it's [a]*?#%s\n.csv", "long/" * 150 + "a.csv"]
    pack(db, kind, dict.fromkeys(["./a.csv", f"{db.folder}/outside.csv", *odd], "n\n1\n"))
    assert names(db) == ["a.csv", f"{db.folder}/outside.csv"[1:], *odd]
    assert db.value("SELECT max(n) FROM t") == 1


def test_name_that_is_not_utf8(db):
    db.write("a.zip", zip_of({"cafX.csv": "n\n1\n"}).replace(b"cafX", b"caf\x82"))
    db.write("b.tar", tar_of({"caf\udce9.csv": "n\n1\n"}, tarfile.GNU_FORMAT))
    db.write("c.tar", tar_of({"caf\udce9.csv": "n\n1\n"}))
    db.write("d.zip", zip_of({"café.csv": "n\n1\n"}).replace("é".encode(), b"\xff\xff"))
    db.table("n int, _file_path text")
    assert names(db)[:3] == ["caf%82.csv", "caf%E9.csv", "caf%E9.csv"] and len(names(db)) == 4


def test_links_are_not_followed(db):
    members = [("a.csv", "n\n1\n")]
    kinds = {"soft.csv": tarfile.SYMTYPE, "hard.csv": tarfile.LNKTYPE, "p": tarfile.FIFOTYPE}
    for name, kind in kinds.items():
        members.append((tarfile.TarInfo(name), ""))
        members[-1][0].type, members[-1][0].linkname = kind, str(db.write("outside.csv", "n\n9\n"))
    pack(db, "tar", members)
    assert names(db) == ["a.csv"]
    assert len(db.notices) == 1 and "x.tar/soft.csv" in db.notices[0]


def test_repeated_name_is_refused(db):
    members = [("a.csv", "n\n1\n"), ("b.csv", "n\n2\n"), ("./a.csv", "n\n3\n")]
    pack(db, "tar", members, ignoreCorruptFiles="true")
    assert "more than one member" in report(db.error())
    pack(db, "tar", members, memberFilter="b*")
    assert names(db) == ["b.csv"]


def test_folders_in_an_archive_fill_partition_columns(db):
    db.write("k=1/x.zip", zip_of({"out/year=2024/a.csv": "n\n1\n", "out/year=2025/a.csv": "n\n2\n"}))
    db.table("n int, k int, year int")
    assert db.rows() == [(1, 1, 2024), (2, 1, 2025)]
    assert executed_scan(db, "SELECT n FROM t WHERE year = 2025")["Files Read"] == 1


@main_kinds
def test_archive_in_an_archive_and_no_deeper(db, kind):
    inner = {"a.csv": "n\n1\n", "b.csv.gz": gzip.compress(b"n\n2\n")}
    members = {"i.zip": zip_of(inner), "c.csv": "n\n3\n", "j.tgz": PACKERS["TGZ"](inner)}
    pack(db, kind, members)
    assert names(db) == ["i.zip/a.csv", "i.zip/b.csv.gz", "c.csv", "j.tgz/a.csv", "j.tgz/b.csv.gz"]
    use_parallel_plans(db)
    assert db.value("SELECT sum(n) FROM t") == 9
    pack(db, kind, members, memberFilter="{i.zip,a.csv}")
    assert sorted(names(db)) == ["i.zip/a.csv", "i.zip/b.csv.gz", "j.tgz/a.csv"]
    pack(db, kind, {"outer.zip": zip_of(members)})
    assert db.error().sqlstate == "54000" and "outer.zip/i.zip" in report(db.error())


def test_limits_on_members(db):
    entry = tarfile.TarInfo(".hidden").tobuf()
    for count, fits in ((99_999, True), (100_000, False)):
        data = zstd(entry * count + tar_of({"a.csv": "n\n1\n"}))
        db.table("n int", path=db.write("x.tar.zst", data), ignoreCorruptFiles="true")
        assert db.rows() == [(1,)] if fits else "100000 members" in report(db.error())
    pack(db, "tar", {"a" * 1025: "n\n1\n"})
    assert db.error().sqlstate == "54000"


def test_tar_that_is_cut_anywhere_is_an_error(db):
    whole = tar_of({"a.csv": "n\n1\n", "b.csv": "n\n2\n"}, tarfile.USTAR_FORMAT)
    db.table("n int, _file_name text", path=db.write("x.tar", whole + whole.replace(b"n\n1", b"n\n5")))
    assert "more than one member" in report(db.error())
    for length in [*range(256, 2560, 256), 514]:
        db.write("x.tar", whole[:length])
        assert db.error("SELECT * FROM t WHERE _file_name = 'b.csv'").sqlstate == "22P04", length


def test_damaged_archive_is_one_bad_file(db):
    whole = PACKERS["tar.gz"]({"a.csv": "n\n1\n"})
    db.write("a.tgz", whole[:-8] + bytes(4) + whole[-4:])
    stored = zip_of({"a.csv": "n\n2\n", "b.csv": "n\n3\n", "c.csv": "n\n4\n"}, zipfile.ZIP_STORED)
    db.write("b.zip", stored.replace(b"\n3", b"\n7"))
    db.write("c.zip", b"")
    db.table("n int")
    assert "checksum" in report(db.error("SELECT * FROM t LIMIT 1"))
    checked = db.rows("SELECT file_path, problem LIKE '%checksum%' FROM csv_spark_check('t')")
    assert [(path.removeprefix(f"{db.folder}/"), bad) for path, bad in checked] == [
        ("a.tgz", True),
        ("b.zip/a.csv", None),
        ("b.zip/b.csv", True),
        ("b.zip/c.csv", None),
        ("c.zip", None),
    ]


def test_ignore_corrupt_files_keeps_the_members_before_the_damage(db):
    db.write("a.tar", tar_of({"a.csv": "n\n1\n", "b.csv": "n\n2\n"}, tarfile.USTAR_FORMAT)[:1100])
    db.write("b.csv", "n\n3\n")
    db.table("n int", ignoreCorruptFiles="true")
    assert db.rows() == [(1,), (3,)]


@pytest.mark.parametrize("offset, value, cause", [(8, 9, "Deflate64"), (6, 1, "encrypted")])
def test_member_that_cannot_be_unpacked_names_the_cause(db, offset, value, cause):
    data = bytearray(zip_of({"a.csv": "n\n1\n" * 20}))
    struct.pack_into("<H", data, offset, value)
    struct.pack_into("<H", data, data.index(b"PK\x01\x02") + offset + 2, value)
    db.table("n int", path=db.write("x.zip", data), ignoreCorruptFiles="true")
    assert cause in report(db.error()) and "x.zip/a.csv" in report(db.error())


@pytest.mark.parametrize("name, kind", [("x.csv", "tar"), ("x.gz", "tar.gz"), ("x.dat", "tar.gz")])
def test_hints_lead_to_a_tar_archive_under_another_name(db, name, kind):
    db.table("n int", path=db.write(name, PACKERS[kind]({"a.csv": "n\n1\n"})))
    if name == "x.dat":
        db.follow_hint(db.error())
    assert "a tar archive" in report(db.error())
    db.follow_hint(db.error())
    assert db.rows() == [(1,)]


def test_other_archives_are_named_and_get_no_hint_at_an_encoding(db):
    db.write("a", "n\n1\n")
    oldest_tar = subprocess.check_output(["tar", "--format=v7", "-cC", db.folder, "a"])
    causes = {oldest_tar: "tar", b"7z\xbc\xaf\x27\x1c\0\4": "7z", b"Rar!\x1a\7\1\0": "RAR"}
    for data, cause in causes.items():
        db.table("n int", path=db.write("x.dat", data))
        assert f"a {cause} archive" in report(db.error()) and "encoding" not in report(db.error())


def test_zip_written_to_a_pipe(db, web):
    class Pipe(io.BytesIO):
        def seek(self, *place):
            raise OSError

    out = Pipe()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a?.csv", "n\n1\n")
        archive.writestr("b.csv.gz", gzip.compress(b"n\n2\n"))
    web.serve(out.getvalue(), ranges=False)
    db.table("n int, _file_path text", web.url("x.zip?v=1&token=secret"))
    assert db.rows() == [(1, web.url("x.zip/a%3F.csv?v=1")), (2, web.url("x.zip/b.csv.gz?v=1"))]


def many_members(count):
    """The backslash has each member opened a second time, to look for the escape convention."""
    generator = random.Random(count)
    content = 'n,s\n{},"a\\\\b"\n0,"x""{:x}"""\n'
    return {f"{n}.csv": content.format(n, generator.getrandbits(2000)) for n in range(count, 0, -1)}


@main_kinds
def test_many_members_cost_a_few_passes(db, web, kind):
    db.run("SET temp_file_limit = '1GB'")  # so no copy is kept, whose reads would count too
    data = PACKERS[kind](many_members(3000))
    total = "SELECT sum(n), count(DISTINCT _file_path), max(s) > '' FROM t"
    expected = [(3000 * 3001 // 2, 3000, True)]
    db.table("n int, s text, _file_path text", path=db.write(f"x.{kind}", data))
    db.plan(total)  # takes the sample, which is kept
    functions = ["check('t', true)", "rejects('t')", "evolve('t')", f"lines('{db.folder}')"]
    functions.append(f"""schema('{db.folder}', '{{"inferSchema": true}}')""")
    for sql in (total, *(f"SELECT count(*) FROM csv_spark_{call}" for call in functions)):
        before = db.bytes_read()
        db.run(sql)
        assert db.bytes_read() - before < (5 if sql == total else 12) * len(data) + 2**20, sql
    assert db.rows(total) == expected

    use_parallel_plans(db)
    db.write("x.csv", "n,s\n")
    db.table("n int, s text, _file_path text")
    assert is_parallel(db, "SELECT sum(n) FROM t") and db.value("SELECT sum(n) FROM t") == expected[0][0]

    web.serve(data)
    db.table("n int, s text, _file_path text", web.url(f"x.{kind}"))
    assert db.rows(total) == expected and len(web.log) < 40


@pytest.mark.parametrize("kind", ["tar.gz", "tar.bz2"])
def test_compressed_tar_is_fetched_once_and_leaves_no_file(db, web, kind):
    web.serve(data := PACKERS[kind](many_members(1000)), etag=False)  # without a version, no list is kept
    db.table("n int, s text", web.url(f"x.{kind}"))
    for sql in ("SELECT n FROM t WHERE n > 0", "SELECT * FROM csv_spark_check('t', true)"):
        web.log.clear()
        assert len(db.rows(sql)) == 1000 and web.fetched(data) == len(data)
    assert db.error("SELECT 1 / (n - 500) FROM t GROUP BY n").sqlstate == "22012"
    assert db.rows("SELECT pg_ls_tmpdir()") == []


def random_member(generator):
    """What shows how its amounts and quotes are written may come late, so that a scan has to look ahead."""
    sep, mark = generator.choice([(",", "."), (";", ","), ("\t", ",")])
    count = generator.choice([0, 1, 3, 40, 40, 40, 2500])
    word = generator.randbytes(8).hex()
    records = [f'{n}{sep}1{mark}{n % 1000:03}{sep}"a\\\\b\n{word}"' for n in range(count)]
    records += [f'0{sep}2{mark}5{sep}"x""y"', f"bad{sep}1{sep}z"][: generator.randint(1, 2)]
    text = "\n".join([sep.join(["n", "amount", "s"]), *records, f"END {len(records)}", ""])
    return text.encode(generator.choice(["utf-8", "utf-8", "utf-16"]))


@pytest.mark.parametrize("seed, kind", enumerate(["zip", "tar", "tar.gz"]))
def test_archive_and_folder_agree(db, web, seed, kind):
    generator = random.Random(seed)
    members = {f"k={n % 3}/{n:02}.csv": random_member(generator) for n in range(25)}
    members = dict(sorted(members.items()))
    for name, content in members.items():
        db.write(f"folder/{name}", content)
    archive = db.write(f"x.{kind}", PACKERS[kind](members))
    web.serve(archive.read_bytes())
    options = {"footer": r"^END (\d+)$", "mode": "DROPMALFORMED"}
    statements = [
        "SELECT md5(string_agg(t::text, '' ORDER BY t::text)), count(*) FROM t",
        "SELECT k, count(*), sum(amount), max(s) FROM t WHERE _file_name > '1' GROUP BY k ORDER BY k",
        "SELECT bytes, records, malformed, options, problem IS NULL FROM csv_spark_check('t', true)",
        "SELECT line, record FROM csv_spark_rejects('t')",
        "SELECT * FROM csv_spark_evolve('t')",
    ]

    def answers(path):
        db.table("n int, amount numeric, s text, k int, _file_name text, _line bigint", path, **options)
        return [db.rows(sql) for sql in statements]

    expected = answers(db.folder / "folder")
    assert expected[0][0][1] > 2500 and answers(archive) == answers(web.url(archive.name)) == expected
    use_parallel_plans(db)
    assert answers(archive) == expected


def test_plan_does_not_wait_for_a_large_archive_to_be_decompressed(db):
    noise = random.Random(1).randbytes(6 * 2**20)
    pack(db, "tar.gz", {"noise": noise, "a.csv": "n\n1\n"}, "n int", memberFilter="*.csv")
    before = db.bytes_read()
    db.plan("SELECT n FROM t GROUP BY n")
    assert db.bytes_read() - before < 2**20


def test_list_of_members_is_kept_while_the_archive_stays(db):
    def write(*names):
        members = {**dict.fromkeys(names, "n\n1\n"), ".noise": random.Random(1).randbytes(2**21)}
        archive = db.write("x.tar", tar_of({"inner.tgz": PACKERS["TGZ"](members)}))
        os.utime(archive, (1, 1))
        return archive

    db.table("n int, _file_path text", path=write("a.csv", "b.csv"))
    assert names(db) == ["inner.tgz/a.csv", "inner.tgz/b.csv"]
    db.table("n int, _file_path text", memberFilter="b*")
    before = db.bytes_read()
    assert names(db) == ["inner.tgz/b.csv"] and db.bytes_read() - before < 2**20
    write("b1.csv", "b2.csv")
    assert names(db) == ["inner.tgz/b1.csv", "inner.tgz/b2.csv"]


def test_kept_list_is_not_for_those_whom_the_store_refuses(db, web):
    data = tar_of({"secret.csv": "n\n" + "1\n" * 50_000})
    listing = f"SELECT file_path FROM csv_spark_files('{web.url('x.tar')}')"
    web.serve(data)
    assert db.rows(listing) == [(web.url("x.tar/secret.csv"),)]
    web.log.clear()
    web.respond = lambda asked: file_answer(asked, data) if len(web.log) <= 1 else Answer(403)
    assert db.rows(listing) == [(web.url("x.tar"),)]


def test_workers_are_planned_for_the_members_that_can_be_shared(db):
    members = {f"{n}.csv": "n\n" + f"{n}\n" * 1000 for n in range(50)}
    use_parallel_plans(db)
    for kind, is_shared in {"zip": True, "tar": True, "tar.gz": False}.items():
        pack(db, kind, members)
        assert ("Workers Planned: 2" in db.plan("SELECT sum(n) FROM t")) == is_shared
        assert db.value("SELECT sum(n) FROM t") == 1000 * sum(range(50))


def test_rescan_and_change(db):
    pack(db, "tar.gz", {"a.csv": "n\n1\n", "b.csv": "n\n2\n"}, "n int, _file_name text")
    sql = "SELECT (SELECT n FROM t WHERE _file_name = f) FROM unnest('{b.csv,a.csv,b.csv,b.csv}'::text[]) f"
    assert db.rows(sql) == [(2,), (1,), (2,), (2,)]
    db.write("a.csv", "n\n0\n")
    db.table("n int")
    db.run("BEGIN; DECLARE c CURSOR FOR TABLE t; FETCH 1 FROM c")
    db.write("x.tar.gz", PACKERS["tar.gz"]({"c.csv": "n\n33\n"}))
    assert db.rows("FETCH ALL FROM c") == [(1,), (2,)]

    # Without the copy, the version that was listed is gone.
    db.run("CLOSE c; SET temp_file_limit = '1GB'; DECLARE c CURSOR FOR TABLE t; FETCH 1 FROM c")
    db.write("x.tar.gz", PACKERS["tar.gz"]({"d.csv": "n\n444\n"}))
    assert db.error("FETCH ALL FROM c").sqlstate == "55000"
