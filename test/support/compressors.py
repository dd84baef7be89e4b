"""Writers for each compressed format, from Python's modules and the C libraries."""

import bz2
import ctypes
import ctypes.util
import gzip
import io
import lzma
import struct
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
    "zip": lambda data: zip_of({"a.csv": data}),
}
