"""Who may read which URL, where credentials go, and that they show nowhere."""

import base64
import json
import re
from urllib.parse import quote

import pytest

from support.cluster import SETUP, Cluster, literal
from support.database import Database, option_list, report
from support.faulty import Answer, file_answer, redirect
from support.remote import COLUMNS, SUMS, make_role, make_server, numbered, sums_of

CONTENT = numbered(3)
TOKEN = "tok3n/0f+the=mapping"


def create(path):
    return f"CREATE FOREIGN TABLE t ({COLUMNS}) SERVER store OPTIONS (path {literal(path)})"


def act_as_author(db, roots, credentials=None, **options):
    """Goes on as a role whose only right is to use a server with these roots."""
    make_server(db, credentials, roots=roots, **options)
    make_role(db, "author")
    db.run("GRANT USAGE ON FOREIGN SERVER store TO author; SET ROLE author")


def redirect_once(web, location):
    web.respond = lambda asked: redirect(location) if "start" in asked.target else file_answer(asked, CONTENT)


def authorizations(web):
    return {asked.headers["Authorization"] for asked in web.log}


@pytest.mark.parametrize("path", ["pub/a.csv", "p%75b/a.csv", "pub/a..b/..c.csv", "pub/a.csv?up=/../"])
def test_url_within_the_roots(db, web, path):
    web.serve(CONTENT)
    act_as_author(db, f"/nowhere, {web.url('pub/')}")
    db.run(create(web.url(path).replace("http:", "HTTP:")))
    assert db.rows(SUMS) == sums_of(3)


@pytest.mark.parametrize(
    "path",
    [
        "public/a.csv",
        "Pub/a.csv",
        "pub%2Fa.csv",
        "?/pub/a.csv",
        "{pub,etc}/a.csv",
        "pub/../a.csv",
        "pub/{.,a}./a.csv",
        "pub/%2e%2E/a.csv",
        "pub/.%2e%2fa.csv",
        "pub/%252e%252e/a.csv",
        "pub/..;/a.csv",
        "pub/..%5Ca.csv",
        "pub/..%20/a.csv",
        "pub/..%00/a.csv",
    ],
)
def test_url_outside_the_roots(db, web, path):
    act_as_author(db, web.url("pub"))
    assert db.error(create(web.url(path))).sqlstate == "42501"
    infer = "SELECT * FROM csv_spark_schema(%s, server => 'store')"
    assert db.error(infer, [web.url(path)]).sqlstate == "42501"
    assert web.log == []


@pytest.mark.parametrize(
    "root, url, is_held",
    [
        ("https://files.test", "https://FILES.test:443/a.csv", True),
        ("https://files.test", "http://files.test/a.csv", False),
        ("https://files.test", "https://files.test:444/a.csv", False),
        ("https://files.test", "https://files.test.other.test/a.csv", False),
        ("https://files.test/get?id=1", "https://files.test/get?id=2", False),
        ("s3://bucket/in", "s3://bucket/in/*.csv", True),
        ("s3://bucket/in", "s3://bucket/in*/a.csv", False),
        ("s3://bucket", "s3://bucket2/a.csv", False),
        ("s3://bucket", "gs://bucket/a.csv", False),
        ("abfss://one@a.dfs.core.windows.net", "abfss://one@a.dfs.core.windows.net/a.csv", True),
        ("abfss://one@a.dfs.core.windows.net", "abfss://two@a.dfs.core.windows.net/a.csv", False),
        ("hdfs://name:8020/in", "hdfs://name:8020/in/../out", False),
    ],
)
def test_roots_match_scheme_host_and_port(db, web, root, url, is_held):
    act_as_author(db, root, endpoint=web.url(), proxy=web.url())
    if is_held:
        db.run(create(url))
    else:
        assert db.error(create(url)).sqlstate == "42501"
    assert web.log == []


def test_listed_name_cannot_climb(db, web):
    listing = b'{"FileStatuses":{"FileStatus":[{"pathSuffix":"%2e%2e","type":"DIRECTORY","length":0}]}}'
    web.respond = lambda asked: Answer(200, listing)
    act_as_author(db, "hdfs://name/in", endpoint=web.url())
    db.run(create("hdfs://name/in/*/out.csv"))
    assert db.error().sqlstate == "42501"
    assert not any("out" in asked.target for asked in web.log)


def test_scan_checks_the_owner_again(db, web):
    act_as_author(db, web.url("pub"))
    db.run(create(web.url("pub/a.csv")))
    db.run("RESET ROLE; REVOKE USAGE ON FOREIGN SERVER store FROM author")
    assert db.error().sqlstate == "42501"
    assert web.log == []


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_redirect_keeps_credentials_only_on_the_same_origin(db, web, other_web, status):
    hops = {"/start.csv": "next.csv", "/next.csv": other_web.url("end.csv")}
    web.respond = lambda asked: redirect(hops[asked.target], status)
    other_web.serve(numbered(10_000))
    make_server(db, {"bearerToken": TOKEN, "headers": "X-Key: 1", "hosts": web.url()})
    db.run(create(web.url("start.csv")))
    assert db.rows(SUMS) == sums_of(10_000)
    assert authorizations(web) == {f"Bearer {TOKEN}"} and authorizations(other_web) == {None}
    assert [{asked.headers["X-Key"] for asked in each.log} for each in (web, other_web)] == [{"1"}, {None}]


@pytest.mark.parametrize(
    "url, credentials",
    [
        ("s3://bucket/a.csv", {"accessKey": "key-id", "secretKey": "secret", "sessionToken": "SECRET"}),
        ("wasbs://box@a.blob.core.windows.net/a.csv", {"sasToken": "sig=SECRET"}),
        ("wasbs://box@a.blob.core.windows.net/a.csv", {"bearerToken": "SECRET"}),
    ],
)
def test_store_redirect_carries_no_credentials(db, web, other_web, url, credentials):
    web.respond = lambda asked: redirect(other_web.url("a.csv"), 307)
    other_web.serve(CONTENT)
    make_server(db, credentials, endpoint=web.url())
    db.run(create(url))
    assert db.rows(SUMS) == sums_of(3)
    assert all("SECRET" in f"{asked.target}{asked.headers}" for asked in web.log)
    assert not any("SECRET" in f"{asked.target}{asked.headers}" for asked in other_web.log)
    assert authorizations(other_web) == {None}


def test_redirects_stay_within_the_roots(db, web, other_web):
    act_as_author(db, web.url("pub"))
    db.run(create(web.url("pub/start.csv")))
    redirect_once(web, "/pub/end.csv")
    assert db.rows(SUMS) == sums_of(3)
    for location in ("/private.csv", "../private.csv", "%2e%2e/private.csv", other_web.url("pub/a.csv")):
        redirect_once(web, f"{location}?s=SECRET")
        error = db.error()
        assert error.sqlstate == "42501" and "outside the roots" in error.message_detail
        assert "SECRET" not in report(error)
    assert other_web.log == [] and not any("private" in asked.target for asked in web.log)


def test_redirects_are_to_http_only_and_end(db, web, other_web):
    db.table(COLUMNS, web.url("start.csv"))
    local = db.write("local.csv", CONTENT)
    port = other_web.server_port
    for location in (f"file://{local}", f"ftp://127.0.0.1:{port}/a", f"http://u:SECRET@127.0.0.1:{port}/a"):
        redirect_once(web, location)
        assert "redirected to" in db.error().message_detail and "SECRET" not in report(db.error())
    assert other_web.log == []
    redirect_once(web, "start.csv")
    assert "too many times" in db.error().message_detail


def test_credentials_for_an_endpoint_go_to_no_other_host(db, web, other_web):
    other_web.serve(CONTENT)
    make_server(db, {"bearerToken": TOKEN}, endpoint=web.url())
    db.run(create(other_web.url("a.csv")))
    assert db.rows(SUMS) == sums_of(3)
    assert authorizations(other_web) == {None}


@pytest.mark.parametrize("scheme", ["http", "webhdfs"])
@pytest.mark.parametrize(
    "secret",
    [
        {"bearerToken": "SECRET"},
        {"user": "SECRET", "password": "SECRET"},
        {"headers": "X-Key: SECRET"},
        {"delegationToken": "SECRET"},
    ],
)
def test_roots_get_no_credentials(db, web, other_web, scheme, secret):
    named, unnamed = (each.url().replace("http", scheme) for each in (web, other_web))
    for hosts in ({}, {"hosts": f"files.test, {web.url()}"}):
        db.run("RESET ROLE")
        act_as_author(db, f"{named},{unnamed}", {**secret, **hosts})
        db.run(create(f"{unnamed}a.csv"))
        assert "option hosts" in db.error().message_hint
    assert authorizations(other_web) == {None}
    assert not any("SECRET" in f"{asked.target}{asked.headers}" for asked in other_web.log)


@pytest.mark.parametrize("secret", [{"bearerToken": TOKEN}, {"headers": f"Authorization: {TOKEN}"}])
def test_file_is_not_missing_for_want_of_a_named_host(db, web, secret):
    web.respond = lambda asked: file_answer(asked, CONTENT) if asked.headers["Authorization"] else Answer(404)
    make_server(db, secret)
    db.table(COLUMNS, web.url("a.csv"), server="store", ignoreMissingFiles="true")
    assert "option hosts" in db.error().message_hint
    db.run(f"ALTER USER MAPPING FOR PUBLIC SERVER store OPTIONS (ADD hosts '{web.url()}')")
    assert db.rows(SUMS) == sums_of(3)


@pytest.mark.parametrize(
    "headers",
    ['{"X-Key": "a:b, c", "Authorization": "Token 1"}', '{"X-Key: a:b, c", Authorization: Token 1}'],
)
def test_headers(db, web, headers):
    web.serve(CONTENT)
    make_server(db, {"headers": headers, "bearerToken": "other"}, endpoint=web.url())
    db.run(create(web.url("a.csv")))
    assert db.rows(SUMS) == sums_of(3)
    sent = web.log[-1].headers
    assert sent["X-Key"] == "a:b, c" and sent.get_all("Authorization") == ["Token 1"]


@pytest.mark.parametrize(
    "headers",
    [
        "X-Key: SECRET\r\nX-More: 1",
        '{"X-Key": "SECRET\\nX-More: 1"}',
        '{"X-Key\\nX-More": "SECRET"}',
        '{"X-Key: SECRET\nX-More: 1"}',
        '{"X-Key": "SECRET"',
        "SECRET",
        "{X-Key: SECRET, NULL}",
        "{X-Key: SECRET, x-key: 2}",
        "Host: SECRET",
        "Range: SECRET",
        "If-None-Match: SECRET",
    ],
)
def test_bad_headers_are_refused_and_not_shown(db, headers):
    make_server(db)
    error = db.error(f"CREATE USER MAPPING FOR PUBLIC SERVER store OPTIONS (headers {literal(headers)})")
    assert '"headers"' in error.message_primary and "SECRET" not in report(error)


def test_whose_mapping_is_used(db, web):
    def token_of(sql):
        web.log.clear()
        db.run(f"SET ROLE reader; {sql}; RESET ROLE")
        (header,) = authorizations(web)
        return header.split()[1]

    def map_user(role):
        db.run(f"CREATE USER MAPPING FOR {role} SERVER store OPTIONS (bearerToken '{role}')")

    web.serve(CONTENT)
    make_server(db, endpoint=web.url())
    make_role(db, "reader")
    db.run(f"{create(web.url('a.csv'))}; CREATE VIEW v AS TABLE t; GRANT SELECT ON t, v TO reader")
    for role in ("postgres", "PUBLIC", "reader"):
        map_user(role)
        assert token_of("TABLE t") == role
    assert token_of("TABLE v") == "postgres"
    assert token_of("PREPARE cached AS TABLE t; EXECUTE cached") == "reader"
    db.run("ALTER USER MAPPING FOR reader SERVER store OPTIONS (SET bearerToken 'renewed')")
    assert token_of("EXECUTE cached") == "renewed"


def test_environment_gives_no_credentials_and_no_proxy(web, other_web, monkeypatch):
    for name in ("http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, other_web.url())
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("no_proxy", "localhost")
    web.serve(CONTENT)
    other_web.serve(numbered(4))
    with Cluster() as cluster:
        (cluster.dir / ".netrc").write_text("default login ann password secret\n")
        monkeypatch.setenv("HOME", str(cluster.dir))
        cluster.stop()
        cluster.start()
        cluster.query(SETUP)
        db = Database(cluster, cluster.dir)
        make_server(db, endpoint=web.url())
        for path in (web.url("a.csv"), "s3://bucket/a.csv"):
            db.table(COLUMNS, path, server="store")
            assert db.rows(SUMS) == sums_of(3)
        assert authorizations(web) == {None} and other_web.log == []

        make_server(db, proxy=other_web.url())
        db.run(create(web.url("a.csv").replace("127.0.0.1", "localhost")))
        assert db.rows(SUMS) == sums_of(4)


@pytest.mark.parametrize(
    "url, problem",
    [
        ("http://ann:SECRET@files.test/a.csv", "user mapping"),
        ("https://SECRET@files.test/a.csv", "user mapping"),
        ("s3://key:SECRET@bucket/a.csv", "user mapping"),
        ("s3a://key:SECRET/SECRET@bucket/a.csv", "port"),
        ("s3://bucket/a.csv?X-Amz-Signature=SECRET", "user mapping"),
        ("abfss://box@a.dfs.core.windows.net/a.csv?sv=1&sig=SECRET", "user mapping"),
        ("wasbs://a.blob.core.windows.net/a.csv", "CONTAINER@ACCOUNT"),
        ("s3://other.test#/a.csv", "host"),
        ("s3://other.test:443/a.csv", "bucket"),
        ("s3://../a.csv", "bucket"),
        ("http://files.test:99999/a.csv", "port"),
        ("http:///a.csv", "host"),
        ("ftp://files.test/a.csv", "scheme"),
    ],
)
def test_invalid_url(db, web, url, problem):
    make_server(db, endpoint=web.url(), proxy=web.url())
    message = report(db.error(create(url)))
    assert problem in message and "SECRET" not in message


@pytest.mark.parametrize(
    "options",
    [
        {"region": "x.other.test/"},
        {"endpoint": "ftp://files.test"},
        {"endpoint": "http://ann:SECRET@files.test"},
        {"proxy": "http://ann:SECRET@files.test"},
    ],
)
def test_invalid_server_option(db, options):
    error = db.error(f"CREATE SERVER bad FOREIGN DATA WRAPPER csv_spark_fdw OPTIONS ({option_list(options)})")
    assert f'"{next(iter(options))}"' in error.message_primary and "SECRET" not in report(error)


def test_text_stays_text(db, web):
    text = "a b\r\nX-Injected: 1"
    web.serve(CONTENT)
    make_server(db, {"sasToken": "?sig=a b#"}, endpoint=web.url())
    for path, target in (
        (web.url(f"{text}.csv?{text}"), "/a%20b%0D%0AX-Injected:%201.csv?a%20b%0D%0AX-Injected:%201"),
        (f"s3://bucket/{text}#&.csv", f"/bucket/{quote(text)}%23%26.csv"),
        ("wasb://box@a.blob.core.windows.net/a.csv", "/a/box/a.csv?sig=a%20b%23"),
    ):
        db.table(COLUMNS, path, server="store")
        assert db.rows(SUMS) == sums_of(3)
        assert web.log[-1].target == target

    alter = f"ALTER USER MAPPING FOR PUBLIC SERVER store OPTIONS (bearerToken {literal(text)})"
    assert "control character" in report(db.error(alter))
    assert not any("X-Injected" in asked.headers for asked in web.log)


@pytest.mark.parametrize(
    "credentials",
    [{"bearerToken": TOKEN}, {"user": "annabel", "password": TOKEN}],
)
def test_server_that_quotes_the_request(db, web, credentials):
    def complain(asked):
        return Answer(403, f"Refused {asked.target} with {asked.headers['Authorization']}".encode())

    web.respond = complain
    make_server(db, credentials, endpoint=web.url())
    db.run(create(web.url("a.csv?sig=SECRET%2Fx")))
    message = report(db.error())
    assert "Refused /a.csv" in message
    basic = base64.b64encode(f"annabel:{TOKEN}".encode()).decode()
    assert not any(secret[:6] in message for secret in ("SECRET", TOKEN, basic))


@pytest.mark.parametrize(
    "spell",
    [
        str,
        str.upper,
        lambda token: quote(token, safe=""),
        lambda token: token.replace("/", "\\/").replace("+", "\\u002B"),
        lambda token: token.replace("/", "&#x2F;"),
        lambda token: f"{token[:10]}...{token[-11:]}",
    ],
)
@pytest.mark.parametrize("name", ["sessionToken", "headers"])
def test_token_that_is_echoed_in_another_spelling(db, web, spell, name):
    token = "FwoG/ZXIvY+XdzEB/YaDH3k+Qm9z/Lw7c"
    value = f"X-Key: {token}" if name == "headers" else token
    keys = {"accessKey": "key-id", "secretKey": "secret", name: value}
    refusals = [Answer(400, f"bad {spell(token)} here".encode()), redirect(f"ftp://localhost/{spell(token)}")]
    for mapping, options in ((keys, {}), (None, {"credentialsFile": db.write("keys", json.dumps(keys))})):
        make_server(db, mapping, endpoint=web.url(), **options)
        db.run(create("s3://bucket/a.csv"))
        for refusal in refusals:
            web.respond = lambda asked: refusal
            message = report(db.error()).lower()
            assert "***" in message and not any(part in message for part in re.split("[/+]", token.lower()))


@pytest.mark.parametrize(
    "query, shown",
    [
        ("X-Amz-Credential=SECRET&X-Amz-Date=1&X-Amz-Signature=SECRET", ""),
        ("sv=2021&se=2099&sp=r&sig=SECRET", ""),
        ("Expires=1&Signature=SECRET&Key-Pair-Id=SECRET", ""),
        ("format=csv&token=SECRET", r"\?format=csv"),
        ("code=SECRET&k=SECRETSECRETSECRET", r"\?code=~\w{12}&k=~\w{12}"),
    ],
)
def test_signed_query_shows_nowhere(db, web, query, shown):
    web.serve(b"id,note\n1,a\nbad,b\n")
    db.table(f"{COLUMNS}, _file_path text, _file_name text", web.url(f"a.csv?{query}"))
    assert db.rows("SELECT DISTINCT _file_name, _file_path ~ %s FROM t", [rf"/a\.csv{shown}$"]) == [
        ("a.csv", True)
    ]
    assert web.log[-1].target == f"/a.csv?{query}"
    seen = [
        db.plan("SELECT note FROM t", "ANALYZE, VERBOSE"),
        report(db.error()),
        str(db.rows("SELECT * FROM csv_spark_check('t')")),
        str(db.rows("SELECT * FROM csv_spark_rejects('t')")),
    ]
    assert all("a.csv" in text and "SECRET" not in text for text in seen), seen


def test_shards_agree_when_each_has_its_own_signature(db, web):
    web.respond = lambda asked: file_answer(asked, asked.target[1:].split(".")[0].encode())
    names = [f"part-{n:02}" for n in range(20)]
    read = []
    for share in (1, 2):
        path = web.url(f"{{{','.join(names)}}}.csv?sig=node{share}")
        db.table("name text", path, header="false", shard=f"{share}/2")
        read += [name for name, in db.rows()]
    assert sorted(read) == names
