"""MinIO on loopback, and enough of an S3 client to fill it."""

import hashlib
import hmac
import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from real_stores.cache import installed
from support.servers import Reply, free_ports, running, scratch_folder, send

ACCESS_KEY = "test-access-key"
SECRET_KEY = "test/secret+key"


@dataclass
class Minio:
    port: int
    bucket: str = "files"
    scheme: str = "s3"

    @property
    def credentials(self) -> dict[str, str]:
        return {"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}

    def url(self, key: str) -> str:
        return f"{self.scheme}://{self.bucket}/{key}"

    def signed(
        self,
        method: str,
        path: str,
        query: str = "",
        body: bytes = b"",
        headers: Mapping[str, str] | None = None,
        service: str = "s3",
    ) -> Reply:
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        digest = hashlib.sha256(body).hexdigest()
        signed = {"host": f"127.0.0.1:{self.port}", "x-amz-content-sha256": digest, "x-amz-date": now}
        lines = "".join(f"{name}:{value}\n" for name, value in signed.items())
        request = "\n".join((method, quote(path), query, lines, ";".join(signed), digest))
        scope = f"{now[:8]}/us-east-1/{service}/aws4_request"
        text = "\n".join(("AWS4-HMAC-SHA256", now, scope, hashlib.sha256(request.encode()).hexdigest()))
        key = f"AWS4{SECRET_KEY}".encode()
        for part in (*scope.split("/"), text):
            key = hmac.digest(key, part.encode(), "sha256")
        authorization = (
            f"AWS4-HMAC-SHA256 Credential={ACCESS_KEY}/{scope}, "
            f"SignedHeaders={';'.join(signed)}, Signature={key.hex()}"
        )
        all_headers = {**signed, **(headers or {}), "Authorization": authorization}
        return send(self.port, method, f"{quote(path)}?{query}", body, all_headers)

    def make_bucket(self) -> None:
        self.signed("PUT", f"/{self.bucket}")

    def put(self, key: str, content: bytes, encoding: str | None = None) -> None:
        headers = {"Content-Encoding": encoding} if encoding else {}
        self.signed("PUT", f"/{self.bucket}/{key}", body=content, headers=headers)

    def put_folder(self, key: str) -> None:
        self.put(f"{key}/", b"")

    def delete(self, key: str) -> None:
        self.signed("DELETE", f"/{self.bucket}/{key}")

    def open_to_all(self, *actions: str) -> None:
        resources = [f"arn:aws:s3:::{self.bucket}", f"arn:aws:s3:::{self.bucket}/*"]
        statement = {"Effect": "Allow", "Principal": "*", "Action": actions, "Resource": resources}
        policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
        self.signed("PUT", f"/{self.bucket}", "policy=", policy.encode())

    def temporary_credentials(self, prefix: str) -> dict[str, str]:
        """Good only for the keys under the prefix."""
        bucket = f"arn:aws:s3:::{self.bucket}"
        below = {"StringLike": {"s3:prefix": f"{prefix}/*"}}
        statements = [
            {"Effect": "Allow", "Action": "s3:GetObject", "Resource": f"{bucket}/{prefix}/*"},
            {"Effect": "Allow", "Action": "s3:ListBucket", "Resource": bucket, "Condition": below},
        ]
        policy = json.dumps({"Version": "2012-10-17", "Statement": statements})
        form = urlencode({"Action": "AssumeRole", "Version": "2011-06-15", "Policy": policy}).encode()
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        reply = self.signed("POST", "/", body=form, headers=headers, service="sts")
        found = dict(re.findall(r"<(\w+)>([^<]+)", reply.body.decode()))
        return {
            "accessKey": found["AccessKeyId"],
            "secretKey": found["SecretAccessKey"],
            "sessionToken": found["SessionToken"],
        }


@contextmanager
def minio_server() -> Iterator[Minio]:
    server = Minio(free_ports(1)[0])
    program = installed("minio") / "bin/minio"
    with scratch_folder() as folder:
        environment = {
            "HOME": str(folder),
            "MINIO_UPDATE": "off",
            "MINIO_CALLHOME_ENABLE": "off",
            "MINIO_BROWSER": "off",
            "AWS_EC2_METADATA_DISABLED": "true",
            "MINIO_ROOT_USER": ACCESS_KEY,
            "MINIO_ROOT_PASSWORD": SECRET_KEY,
        }
        command = [str(program), "server", "--address", f"127.0.0.1:{server.port}", str(folder / "data")]
        with running(
            command, folder / "log", lambda: send(server.port, "GET", "/minio/health/cluster"), environment
        ):
            server.make_bucket()
            yield server
