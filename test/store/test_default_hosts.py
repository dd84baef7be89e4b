"""Where each scheme leads without an endpoint. No table is made: first_url.c only spells the URL."""

import subprocess
from pathlib import Path

import pytest

from support.cluster import PROJECT, pg_config

STATUS = "webhdfs/v1/a.csv?op=GETFILESTATUS"


@pytest.fixture(scope="module")
def module(cluster):
    """Takes from the build just the objects that it needs, since the extension exports none of them."""
    archive, library = cluster.dir / "objects.a", cluster.dir / "first_url.so"
    objects = [source.with_suffix(".o") for source in PROJECT.glob("src/*/**/*.c")]
    subprocess.run(["ar", "qcsT", archive, *objects], check=True)
    flags = [f"-I{PROJECT}/src", f"-I{pg_config('--includedir-server')}", *pg_config("--cppflags").split()]
    source = Path(__file__).with_name("first_url.c")
    subprocess.run(["cc", "-shared", "-fPIC", *flags, "-o", library, source, archive], check=True)
    return library


@pytest.fixture
def first_url(db, module):
    db.run(f"CREATE FUNCTION first_url(text, text, boolean) RETURNS text LANGUAGE c AS '{module}'")
    return "SELECT first_url(%s, %s, %s)"


@pytest.mark.parametrize(
    "bucket, region, path_style, url",
    [
        ("s3://bucket", None, False, "bucket.s3.us-east-1.amazonaws.com"),
        ("s3a://bucket", "eu-west-2", False, "bucket.s3.eu-west-2.amazonaws.com"),
        ("s3://with.dots", None, False, "s3.us-east-1.amazonaws.com/with.dots"),
        ("s3://bucket", None, True, "s3.us-east-1.amazonaws.com/bucket"),
        ("s3://bucket", "cn-north-1", False, "bucket.s3.cn-north-1.amazonaws.com.cn"),
        ("gs://bucket", None, False, "storage.googleapis.com/bucket"),
    ],
)
def test_buckets(db, first_url, bucket, region, path_style, url):
    assert db.value(first_url, [bucket, region, path_style]) == f"https://{url}/a.csv"


@pytest.mark.parametrize(
    "folder, url",
    [
        ("abfs://box@acct.dfs.core.windows.net", "https://acct.blob.core.windows.net/box/a.csv"),
        ("wasbs://box@acct.blob.core.chinacloudapi.cn", "https://acct.blob.core.chinacloudapi.cn/box/a.csv"),
        ("abfss://box@acct.z12.dfs.storage.azure.net", "https://acct.z12.blob.storage.azure.net/box/a.csv"),
        ("abfss://Ws@onelake.dfs.fabric.microsoft.com", "https://onelake.blob.fabric.microsoft.com/Ws/a.csv"),
        ("hdfs://name:8020", f"http://name:9870/{STATUS}"),
        ("webhdfs://name:50070", f"http://name:50070/{STATUS}"),
        ("swebhdfs://name", f"https://name:9871/{STATUS}"),
        ("swebhdfs://name:50470", f"https://name:50470/{STATUS}"),
    ],
)
def test_containers_and_name_nodes(db, first_url, folder, url):
    assert db.value(first_url, [folder, None, False]) == url


@pytest.mark.parametrize("host", ["a.dfs.core.windows.net.other.test", "a.dfs.other.test", "other.test"])
def test_host_that_is_not_azures_needs_an_endpoint(db, first_url, host):
    assert "endpoint" in db.error(first_url, [f"abfss://box@{host}", None, False]).message_detail
