"""Each way of signing in, and what each store says to the wrong one."""

import base64
import json
from dataclasses import replace

import pytest

from real_stores.azurite import container_sas
from support.database import report
from support.remote import COLUMNS, SUMS, numbered, sums_of


def on(server):
    return pytest.mark.parametrize("folder", [server], indirect=True)


@pytest.fixture(autouse=True)
def file(folder):
    folder.put("a.csv", numbered(3))


def read_with(db, folder, credentials, name=""):
    folder.connect(credentials)
    folder.table(name)
    return db.rows(SUMS)


def refusal_of(db, folder, credentials):
    folder.connect(credentials)
    folder.table("a.csv")
    error = db.error()
    assert error.sqlstate == "42501" and folder.url("a.csv") in error.message_primary
    assert not any(value[-12:] in report(error) for value in (credentials or {}).values())
    return error.message_detail


@on("minio")
def test_wrong_keys(db, folder):
    right = folder.server.credentials
    assert "SignatureDoesNotMatch" in refusal_of(db, folder, {**right, "secretKey": "not the secret"})
    assert "InvalidAccessKeyId" in refusal_of(db, folder, {**right, "accessKey": "nobody's key"})
    assert "403 (Forbidden): \"AccessDenied" in refusal_of(db, folder, None)


@on("minio")
def test_session_token_that_is_limited_to_a_prefix(db, folder):
    temporary = folder.server.temporary_credentials(folder.key)
    assert read_with(db, folder, temporary) == sums_of(3)
    assert "403" in refusal_of(db, folder, folder.server.temporary_credentials("elsewhere"))


@on("minio")
def test_temporary_keys_from_a_file_that_is_renewed(db, folder):
    file = db.write("keys.json", json.dumps(folder.server.temporary_credentials("elsewhere")))
    folder.connect(None, credentialsFile=file)
    folder.table()
    assert db.error().sqlstate == "42501"
    db.write("keys.json", json.dumps(folder.server.temporary_credentials(folder.key)))
    assert db.rows(SUMS) == sums_of(3)


@pytest.mark.parametrize("folder", ["minio", "azurite"], indirect=True)
def test_headers_are_signed(db, folder):
    names = ["X-Amz-Request-Payer", "x-amz-a", "x-amz-a-b", "X-Ms-Client-Request-Id", "x-goog-a", "X-Key"]
    headers = json.dumps(dict.fromkeys(names, "requester"))
    assert read_with(db, folder, {**folder.server.credentials, "headers": headers}) == sums_of(3)


@on("minio")
def test_anonymous_and_missing_buckets(db, folder):
    bucket = replace(folder.server, bucket="public")
    folder.connect(bucket.credentials)
    db.table(COLUMNS, bucket.url(""), server="store")
    assert "NoSuchBucket" in db.error().message_detail

    bucket.make_bucket()
    bucket.put("a.csv", numbered(3))
    folder.connect(None)
    for path, actions in (("a.csv", ["s3:GetObject"]), ("", ["s3:GetObject", "s3:ListBucket"])):
        bucket.open_to_all(*actions)
        db.table(COLUMNS, bucket.url(path), server="store")
        assert db.rows(SUMS) == sums_of(3)


@on("azurite")
def test_shared_access_signature(db, folder):
    assert read_with(db, folder, {"sasToken": container_sas("rl")}) == sums_of(3)
    assert read_with(db, folder, {"sasToken": "?" + container_sas("r")}, "a.csv") == sums_of(3)
    assert "Authorization" in refusal_of(db, folder, {"sasToken": container_sas("r").replace("=r&", "=rl&")})


@on("azurite")
def test_wrong_account_key(db, folder):
    assert "Authorization" in refusal_of(db, folder, {"accountKey": base64.b64encode(b"x" * 32).decode()})
    folder.connect({"accountKey": "not base64!"})
    folder.table()
    assert "accountKey" in db.error().message_primary


@on("hdfs")
def test_user_without_permission(db, folder):
    folder.server.call("PUT", f"{folder.key}/a.csv", "SETPERMISSION", permission="600")
    assert read_with(db, folder, folder.server.credentials) == sums_of(3)
    assert "Permission denied" in refusal_of(db, folder, {"user": "stranger"})
