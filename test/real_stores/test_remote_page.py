"""The examples of docs/remote-files.md, with its hosts and secrets replaced by the test servers'."""

from dataclasses import replace

import pytest

from real_stores.azurite import container_sas
from support.cluster import PROJECT, Cluster
from support.nginx import nginx_server
from support.pages import check_examples, examples_of

ORDERS = b"id,amount\n1,10.50\n2,4.25\n"


@pytest.mark.runs_page
def test_examples(minio, azurite, hdfs):
    with nginx_server() as nginx, Cluster() as cluster:
        for day in ("2025-03-01", "2025-03-02"):
            for store in (minio, azurite, hdfs):
                store.put(f"orders/day={day}/part-0.csv", ORDERS)
        for month in ("jan", "feb"):
            nginx.put(f"orders-{month}.csv", ORDERS)
        stand_ins = {
            "https://minio.example.com:9000": f"http://127.0.0.1:{minio.port}",
            "ACCESS KEY": minio.credentials["accessKey"],
            "SECRET KEY": minio.credentials["secretKey"],
            "https://example.com/": nginx.url(),
            "https://account.blob.core.windows.net": f"http://127.0.0.1:{azurite.port}",
            "SAS TOKEN": container_sas("rl"),
            "http://namenode.example.com:9870": f"http://127.0.0.1:{hdfs.port}",
        }
        examples = examples_of(PROJECT / "docs/remote-files.md")
        for shown, real in stand_ins.items():
            assert any(shown in example.sql for example in examples), shown
            examples = [replace(example, sql=example.sql.replace(shown, real)) for example in examples]
        check_examples(cluster, examples)
