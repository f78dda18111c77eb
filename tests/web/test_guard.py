import gzip

import pytest

import ensemble_tagger as et
from ensemble_tagger.limits import MAX_REQUEST_BYTES

TOKEN = "a-token-of-fair-length"


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9000", "127.0.0.1:8000", "[::1]:8000", "[::1]"])
def test_loopback_names_are_served(connect, host):
    assert connect().get("/api/health", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.test"},
        {"Host": "localhost.other.test:8000"},
        {"Host": "127.0.0.1.other.test", "Origin": "http://127.0.0.1.other.test"},
        {"Host": "localhost:80@other.test"},
        {"Host": ""},
        {"Origin": "http://other.test"},
        {"Origin": "http://localhost:8001"},
        {"Origin": "null"},
    ],
)
def test_foreign_hosts_and_origins_are_refused(connect, project, headers):
    client = connect()
    assert client.get("/review", headers=headers).status_code == 403
    assert client.post("/api/texts", content="Hello.", headers=headers).status_code == 403
    assert not project.exists()


def test_a_token_guards_everything(connect):
    client = connect(token=TOKEN)
    for path in (
        "/",
        "/review",
        "/static/base.css",
        "/openapi.json",
        "/api/project",
        "/?token=wrong",
        "/?token=é",
    ):
        assert client.get(path).status_code == 401
    assert client.get("/api/project", headers={"Authorization": "Bearer wrong"}).status_code == 401
    right = {"Authorization": f"Bearer {TOKEN}", "Host": "laptop.test"}
    assert client.get("/api/project", headers=right).status_code == 200
    assert client.get("/api/project", headers=right | {"Origin": "http://other.test"}).status_code == 403


def test_the_printed_address_signs_a_browser_in(connect):
    client = connect(token=TOKEN)
    assert client.get(f"/?token={TOKEN}").url == "http://localhost:8000/review"
    assert client.get("/api/project").status_code == 200


def test_only_loopback_is_served_without_a_token(needs):
    required_token = needs("ensemble_tagger.web.server").required_token
    assert [required_token(host, None) for host in ("127.0.0.1", "localhost", "::1")] == [None] * 3
    made = {required_token(host, "") for host in ("0.0.0.0", "::", "", "laptop.test")}
    assert len(made) == 4 and all(len(token) >= 32 for token in made)
    assert required_token("127.0.0.1", TOKEN) == TOKEN
    with pytest.raises(et.ConfigError, match="16 characters"):
        required_token("127.0.0.1", "short")


@pytest.mark.parametrize("path", ["/api/tag", "/api/texts"])
def test_large_requests_are_refused_with_or_without_a_length(client, path):
    body = b"a " * MAX_REQUEST_BYTES
    assert client.post(path, content=body).status_code == 413
    assert client.post(path, content=iter([body])).status_code == 413


def test_packed_text_has_the_same_limit(connect):
    reply = connect().post("/api/texts", content=gzip.compress((b"a " * 500 + b"\n") * 2500))
    assert reply.status_code == 400 and "2,000,000 characters" in reply.text


def test_no_file_is_reached_by_name(client):
    assert client.get("/static/%2e%2e/app.py").status_code == 404
    assert client.get("/api/export", params={"format": "../corpus", "content": "all"}).status_code == 400
    assert client.post("/api/tag", json={"text": "Hi", "model": "other.etm"}).status_code == 422
