"""A NameNode and a DataNode on loopback, and enough of a WebHDFS client to fill them."""

import getpass
import json
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from real_stores.cache import installed
from support.servers import Reply, accepts_connections, free_ports, running, scratch_folder, send

JERSEY = ("jsr311-api", "jersey1-core", "jersey1-server", "jersey1-servlet")
SERVER_PACKAGE = "org.apache.hadoop.hdfs.server"


@dataclass
class Hdfs:
    port: int
    rpc_port: int
    data_port: int

    @property
    def credentials(self) -> dict[str, str]:
        return {"user": getpass.getuser()}

    def url(self, key: str) -> str:
        return f"hdfs://127.0.0.1:{self.rpc_port}/{key}"

    def call(self, method: str, key: str, op: str, **parameters: str) -> Reply:
        query = urlencode({"op": op, "user.name": getpass.getuser(), **parameters}, quote_via=quote)
        return send(self.port, method, f"/webhdfs/v1/{quote(key)}?{query}")

    def put(self, key: str, content: bytes) -> None:
        """By way of a plain name, since this DataNode mangles percent signs."""
        location = urlsplit(self.call("PUT", "upload", "CREATE", overwrite="true").headers["Location"])
        send(self.data_port, "PUT", f"{location.path}?{location.query}", content)
        self.put_folder(key.rpartition("/")[0])
        self.call("PUT", "upload", "RENAME", destination=f"/{key}", renameoptions="OVERWRITE")

    def put_folder(self, key: str) -> None:
        self.call("PUT", key, "MKDIRS")

    def delete(self, key: str) -> None:
        self.call("DELETE", key, "DELETE")

    def has_data_node(self) -> bool:
        reply = send(self.port, "GET", "/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState")
        return any(bean["NumLiveDataNodes"] for bean in json.loads(reply.body)["beans"])


def write_properties(file: Path, properties: Mapping[str, object]) -> None:
    pairs = (f"<property><name>{k}</name><value>{v}</value></property>" for k, v in properties.items())
    file.write_text(f"<configuration>{''.join(pairs)}</configuration>")


def configure(server: Hdfs, folder: Path) -> list[str]:
    """Returns the command that runs a Hadoop class."""
    conf = folder / "conf"
    for application in ("hdfs", "datanode", "static"):
        (conf / "webapps" / application).mkdir(parents=True)
    core = {"fs.defaultFS": server.url(""), "hadoop.tmp.dir": folder / "data"}
    write_properties(conf / "core-site.xml", core)
    site = {
        "dfs.replication": 1,
        "dfs.blocksize": 1 << 20,
        "dfs.namenode.http-address": f"127.0.0.1:{server.port}",
        "dfs.datanode.hostname": "127.0.0.1",
        "dfs.datanode.address": "127.0.0.1:0",
        "dfs.datanode.ipc.address": "127.0.0.1:0",
        "dfs.datanode.http.address": f"127.0.0.1:{server.data_port}",
    }
    write_properties(conf / "hdfs-site.xml", site)
    jars = sorted((installed("hdfs") / "pyspark/jars").glob("*.jar"))
    classpath = [
        conf,
        *(f"/usr/share/java/{name}.jar" for name in JERSEY),
        *(jar for jar in jars if not jar.name.startswith(("jersey-", "javax.ws.rs"))),
    ]
    return [
        *"java -Xmx256m -XX:TieredStopAtLevel=1 -Djava.net.preferIPv4Stack=true".split(),
        "-Dlog4j.configuration=org/apache/spark/log4j-defaults.properties",
        *("-cp", ":".join(map(str, classpath))),
    ]


@contextmanager
def hdfs_server() -> Iterator[Hdfs]:
    server = Hdfs(*free_ports(3))
    with scratch_folder() as folder:
        java = configure(server, folder)
        name_node = [*java, f"{SERVER_PACKAGE}.namenode.NameNode"]
        data_node = [*java, f"{SERVER_PACKAGE}.datanode.DataNode"]
        subprocess.run([*name_node, "-format", "-force"], check=True, capture_output=True)
        with (
            running(name_node, folder / "name.log", lambda: accepts_connections(server.rpc_port)),
            running(data_node, folder / "data.log", server.has_data_node),
        ):
            yield server
