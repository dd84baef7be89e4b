"""Writers for each compressed format, from Python's modules and the C libraries."""

import bz2
import ctypes
import ctypes.util
import gzip
import io
import lzma
import struct
import tarfile
import zipfile
import zlib


def library_call(library, function, *arguments):
    call = getattr(ctypes.CDLL(ctypes.util.find_library(library)), function)
    call.restype = ctypes.c_size_t
    return call(*(ctypes.c_size_t(value) if isinstance(value, int) else value for value in arguments))


def room_for(data):
    return ctypes.create_string_buffer(2 * len(data) + 256)


def zstd(data):
    out = room_for(data)
    return out[: library_call("zstd", "ZSTD_compress", out, len(out), data, len(data), 3)]


def lz4_frame(data):
    out = room_for(data)
    return out[: library_call("lz4", "LZ4F_compressFrame", out, len(out), data, len(data), None)]


def lz4_raw(data):
    out = room_for(data)
    return out[: library_call("lz4", "LZ4_compress_default", data, out, len(data), len(out)) & 0xFFFFFFFF]


def snappy_raw(data):
    out = room_for(data)
    size = ctypes.c_size_t(len(out))
    library_call("snappy", "snappy_compress", data, len(data), out, ctypes.byref(size))
    return out[: size.value]


def pieces(data, size):
    return [data[start:][:size] for start in range(0, len(data), size)]


def hadoop_blocks(compress, data, block_size=200_000, chunk_size=200_000):
    out = []
    for block in pieces(data, block_size):
        out.append(struct.pack(">I", len(block)))
        for chunk in map(compress, pieces(block, chunk_size)):
            out += [struct.pack(">I", len(chunk)), chunk]
    return b"".join(out)


def crc32c(data):
    table = list(range(256))
    for _ in range(8):
        table = [crc >> 1 ^ (0x82F63B78 if crc & 1 else 0) for crc in table]
    crc = 0xFFFFFFFF
    for byte in data:
        crc = crc >> 8 ^ table[(crc ^ byte) & 0xFF]
    return crc ^ 0xFFFFFFFF


def snappy_frame(kind, body):
    return struct.pack("<I", len(body) << 8 | kind) + body


def snappy_framed(data):
    """Every third chunk is stored as it is."""
    out = [snappy_frame(0xFF, b"sNaPpY")]
    for number, piece in enumerate(pieces(data, 65536), 1):
        crc = crc32c(piece)
        masked = struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)
        is_stored = number % 3 == 0
        out.append(snappy_frame(is_stored, masked + (piece if is_stored else snappy_raw(piece))))
    return b"".join(out)


def with_lengths(form, chunks):
    return b"".join(struct.pack(form, len(chunk)) + chunk for chunk in chunks)


def snappy_xerial(data):
    header = b"\x82SNAPPY\0" + struct.pack(">II", 1, 1)
    return header + with_lengths(">I", map(snappy_raw, pieces(data, 32768)))


def lz4_legacy(data):
    return struct.pack("<I", 0x184C2102) + with_lengths("<I", map(lz4_raw, pieces(data, 8 << 20)))


def zip_of(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


# By the ending of the file's name.
COMPRESSORS = {
    "gz": lambda data: gzip.compress(data, 1),
    "deflate": lambda data: zlib.compress(data, 1),
    "bz2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zst": zstd,
    "frame.lz4": lz4_frame,
    "lz4": lambda data: hadoop_blocks(lz4_raw, data),
    "snappy": lambda data: hadoop_blocks(snappy_raw, data),
    "framed.snappy": snappy_framed,
    "xerial.snappy": snappy_xerial,
    "legacy.lz4": lz4_legacy,
    "zip": lambda data: zip_of({"a.csv": data}),
}


def tar_of(members, kind=tarfile.PAX_FORMAT):
    """From pairs or a dict of names and contents.  A TarInfo stands for itself."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=kind) as archive:
        for name, content in members.items() if isinstance(members, dict) else members:
            data = content.encode() if isinstance(content, str) else content
            entry = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return out.getvalue()
