"""What the faulty server answers when it plays a bucket or a NameNode."""

import hashlib
import hmac
import json
import re
from urllib.parse import parse_qs, quote, unquote, urlsplit

from support.faulty import Answer, Asked, file_answer


def query_of(asked: Asked) -> dict[str, str]:
    return {name: values[0] for name, values in parse_qs(urlsplit(asked.target).query, True).items()}


def s3_error(status: int, code: str, more: str = "") -> Answer:
    return Answer(status, f"<Error><Code>{code}</Code><Message>No.</Message>{more}</Error>".encode())


def s3_listing(objects: dict[str, bytes], prefix: str, is_deep: bool) -> Answer:
    items = set()
    for key in (key for key in objects if key.startswith(prefix)):
        name, slash, _ = key.removeprefix(prefix).partition("/")
        tag = hashlib.sha1(objects[key]).hexdigest()
        items.add(
            f"<CommonPrefixes><Prefix>{prefix}{name}/</Prefix></CommonPrefixes>"
            if slash and not is_deep
            else f'<Contents><Key>{key}</Key><Size>{len(objects[key])}</Size><ETag>"{tag}"</ETag></Contents>'
        )
    return Answer(200, f"<ListBucketResult>{''.join(sorted(items))}</ListBucketResult>".encode())


def bucket_answer(asked: Asked, objects: dict[str, bytes], root: str = "/bucket/") -> Answer:
    """What a sound bucket would answer."""
    query = query_of(asked)
    key = unquote(urlsplit(asked.target).path).removeprefix(root)
    if "list-type" in query:
        return s3_listing(objects, query["prefix"], "delimiter" not in query)
    return file_answer(asked, objects[key]) if key in objects else s3_error(404, "NoSuchKey")


def is_signed_with(asked: Asked, secret_key: str) -> bool:
    """Tests a Signature Version 4 as S3 does, which wants every x-amz- header signed."""
    form = r"AWS4-HMAC-SHA256 Credential=[^/]+/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)"
    match = re.fullmatch(form, asked.headers.get("Authorization", ""))
    if not match:
        return False
    scope, names = match[1], match[2].split(";")
    needed = {"host", *(name.lower() for name in asked.headers if name.lower().startswith("x-amz-"))}
    lines = [
        "GET",
        quote(unquote(urlsplit(asked.target).path)),
        "&".join(f"{name}={quote(value, safe='')}" for name, value in sorted(query_of(asked).items())),
        *(f"{name}:{' '.join(asked.headers[name].split())}" for name in sorted(names)),
        "",
        match[2],
        asked.headers["x-amz-content-sha256"],
    ]
    digest = hashlib.sha256("\n".join(lines).encode()).hexdigest()
    key = f"AWS4{secret_key}".encode()
    for text in (*scope.split("/"), f"AWS4-HMAC-SHA256\n{asked.headers['x-amz-date']}\n{scope}\n{digest}"):
        key = hmac.digest(key, text.encode(), "sha256")
    return needed <= set(names) and key.hex() == match[3]


def hdfs_answer(asked: Asked, content: bytes, listed_length: int | None = None) -> Answer:
    """A NameNode with the one file /in/a.csv, which is its own DataNode."""
    query = query_of(asked)
    length = len(content) if listed_length is None else listed_length
    status = {"pathSuffix": "a.csv", "type": "FILE", "length": length, "modificationTime": 1, "fileId": 7}
    if query["op"] == "OPEN":
        return Answer(200, content[int(query["offset"]):][:int(query["length"])])
    if query["op"] == "LISTSTATUS":
        return Answer(200, json.dumps({"FileStatuses": {"FileStatus": [status]}}).encode())
    if ".csv" not in asked.target:
        status["type"] = "DIRECTORY"
    return Answer(200, json.dumps({"FileStatus": status}).encode())
