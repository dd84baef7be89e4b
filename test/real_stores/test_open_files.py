"""HDFS files that are still being written, whose NameNode gives too short a length."""

import http.client
import time
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from support.remote import SUMS, numbered, sums_of
from support.servers import answers, send

ROWS = 30_000


def data_node_target(hdfs, method, key, op, **parameters):
    location = urlsplit(hdfs.call(method, key, op, **parameters).headers["Location"])
    return f"{location.path}?{location.query}"


@pytest.mark.parametrize("folder", ["hdfs"], indirect=True)
@pytest.mark.parametrize("written", [500_000, 1_800_000], ids=["first block", "second block"])
def test_file_that_is_still_being_written(db, folder, written):
    hdfs, key, content = folder.server, f"{folder.key}/a.csv", numbered(ROWS)

    def shows_its_last_block():
        body = send(hdfs.data_port, "GET", data_node_target(hdfs, "GET", key, "OPEN")).body
        return len(body) > written // 2**20 * 2**20

    with closing(http.client.HTTPConnection("127.0.0.1", hdfs.data_port)) as upload:
        target = data_node_target(hdfs, "PUT", key, "CREATE")
        upload.request("PUT", target, content[:written], {"Content-Length": str(len(content))})
        deadline = time.monotonic() + 60
        while not answers(shows_its_last_block) and time.monotonic() < deadline:
            time.sleep(0.1)
        folder.table()
        assert "still being written" in db.error(SUMS).message_detail
        upload.send(content[written:])
        assert upload.getresponse().status == 201
    assert db.rows(SUMS) == sums_of(ROWS)
