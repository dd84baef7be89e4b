"""Each codec, against its library's own decompression plus our scan of the plain file."""

import ctypes
import io
import resource
import struct
import subprocess
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import report
from bench.harness import Bench
from bench.timing import best_of, check_agreement
from bench.workloads import SUMS

HADOOP_BLOCK = 128 * 1024


def through(*command: str) -> Callable[[bytes], bytes]:
    return lambda data: subprocess.run(command, input=data, capture_output=True, check=True).stdout


def tested_by(*command: str) -> Callable[[Path], object]:
    return lambda path: subprocess.run([*command, path], stdout=subprocess.DEVNULL, check=True)


def zipped(data: bytes) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("medium.csv", data)
    return buffer.getvalue()


def snappy_blocks(function: str, blocks: Iterator[bytes]) -> Iterator[memoryview]:
    """Each block through libsnappy; a result lasts until the next is asked for."""
    convert = getattr(ctypes.CDLL("libsnappy.so.1"), function)
    out = ctypes.create_string_buffer(2 * HADOOP_BLOCK)
    for block in blocks:
        size = ctypes.c_size_t(len(out))
        if convert(block, ctypes.c_size_t(len(block)), out, ctypes.byref(size)) != 0:
            raise RuntimeError(f"{function} failed")
        yield memoryview(out)[:size.value]


def hadoop_snappy(data: bytes) -> bytes:
    blocks = [data[start:start + HADOOP_BLOCK] for start in range(0, len(data), HADOOP_BLOCK)]
    packed = snappy_blocks("snappy_compress", iter(blocks))
    return b"".join(struct.pack(">II", len(raw), len(small)) + small for raw, small in zip(blocks, packed))


def hadoop_blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while lengths := file.read(8):
            yield file.read(struct.unpack(">II", lengths)[1])


def unpack_snappy(path: Path) -> int:
    return sum(map(len, snappy_blocks("snappy_uncompress", hadoop_blocks(path))))


def cpu_time_with_children() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def codecs(bench: Bench) -> None:
    """each codec, against its library's own decompression"""
    plain = bench.data.medium()
    inflate = tested_by("igzip", "-t")
    formats: dict[str, tuple[Callable[[bytes], bytes], Callable[[Path], object]]] = {
        "gz": (through("gzip"), inflate),
        # ISA-L's program reads only gzip, which wraps the same stream.
        "deflate": (zlib.compress, lambda _: inflate(bench.data.gzip().path)),
        "bz2": (through("bzip2"), tested_by("bzip2", "-t")),
        "zst": (through("zstd"), tested_by("zstd", "-qt")),
        "xz": (through("xz", "-1"), tested_by("xz", "-t")),
        "lz4": (through("lz4"), tested_by("lz4", "-qt")),
        "snappy": (hadoop_snappy, unpack_snappy),
        "zip": (zipped, tested_by("bsdtar", "-xOf")),
    }
    clock = cpu_time_with_children if bench.arguments.cpu_time else time.perf_counter
    report.cost_table("Codecs, on one core")
    scan = bench.time_table(plain, SUMS)
    for extension, (compress, decompress) in formats.items():
        if bench.wants("file", extension):
            data = bench.data.derived(f"medium.csv.{extension}", plain, compress)
            alone = best_of(lambda: [[decompress(data.path)]], clock).seconds
            ours = bench.time_table(data, SUMS)
            check_agreement(extension, {extension: ours, "plain": scan})
            report.cost_row(f".{extension}", ours.seconds, "library + plain scan", alone + scan.seconds, 1.3)
