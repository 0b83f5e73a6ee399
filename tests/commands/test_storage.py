"""Publishing and reading through a real S3 server on loopback."""

import json
import logging
import os
import shutil
import subprocess
import sys
import threading
import uuid
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import fsspec
import ponds
import pytest
from moto.core import DEFAULT_ACCOUNT_ID
from moto.s3.models import s3_backends
from moto.server import create_backend_app
from ponds import lemmend
from werkzeug.serving import make_server

from lemmend import LemmendError
from lemmend import open as open_export
from lemmend.corpus.checksums import hash_files, read_checksums, write_checksums

FIXTURES = Path(__file__).parents[1] / "fixtures"
EXPORT = FIXTURES / "artifacts-1" / "ponds" / "exports" / "000001"
RELEASE = FIXTURES / "release-1"
PART = "tokens/part-00000.parquet"
KEY_ID, SECRET = "DUMMYKEYID", "dummy/secret+value"


class Service:
    """Moto's S3, with a record of the requests and a way to refuse some."""

    def __init__(self):
        self.app, self.requests, self.refuses = create_backend_app("s3"), [], lambda method, path: False

    def __call__(self, environ, respond):
        request = environ["REQUEST_METHOD"], environ["PATH_INFO"]
        self.requests.append(request)
        if not self.refuses(*request):
            return self.app(environ, respond)
        respond("403 Forbidden", [("Content-Type", "application/xml")])
        return [f"<Error><Code>AccessDenied</Code><Message>No entry for {KEY_ID}</Message></Error>".encode()]


@contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


@pytest.fixture
def service(monkeypatch, tmp_path, caplog):
    caplog.set_level(logging.ERROR, "werkzeug")
    for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(fsspec.config, "conf", {})
    service = Service()
    with serving(make_server("127.0.0.1", 0, service, threaded=True)) as endpoint:
        for name, value in {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": tmp_path / "none",
            "AWS_SHARED_CREDENTIALS_FILE": tmp_path / "none",
        }.items():
            monkeypatch.setenv(name, str(value))
        yield service


class Bucket:
    """The server's own view, which is quicker than a request for each object."""

    def __init__(self):
        self.backend, self.name = s3_backends[DEFAULT_ACCOUNT_ID]["aws"], f"b{uuid.uuid4().hex}"
        self.keys = self.backend.create_bucket(self.name, "us-east-1").keys
        self.url = f"s3://{self.name}/ponds"

    def put(self, name, content):
        self.backend.put_object(self.name, f"ponds/{name}", content)


@pytest.fixture
def bucket(service):
    return Bucket()


@pytest.fixture
def artifacts(tmp_path):
    return shutil.copytree(FIXTURES / "artifacts-1", tmp_path / "artifacts")


def variant(folder, **manifest):
    shutil.copytree(EXPORT, folder)
    (folder / "manifest.json").write_text(json.dumps(json.loads((EXPORT / "manifest.json").read_bytes()) | manifest))
    write_checksums(folder, hash_files(folder, read_checksums(folder)))
    return folder


def test_a_published_release_opens_verifies_and_compares(bucket, artifacts):
    local = ponds.release(artifacts, "1.1.0", "--publish", bucket.url)
    exact = f"{bucket.url}/releases/1.1.0"
    assert lemmend("verify", exact, "--json").json == lemmend("verify", local, "--json").json
    remote = open_export(bucket.url)
    assert remote.manifest["release"]["version"] == "1.1.0"
    assert all(remote.arrow(table).equals(open_export(local).arrow(table)) for table in remote.tables)
    assert lemmend("diff", RELEASE, exact, "--json").json == lemmend("diff", RELEASE, local, "--json").json
    assert not any(secret.encode() in key.value for key in bucket.keys.values() for secret in (KEY_ID, SECRET))


def test_the_other_reading_commands_take_a_url(bucket, tmp_path):
    lemmend("publish", RELEASE, bucket.url)
    for command, *arguments in (("search", "pond"), ("explain", "frogs", 2), ("count", "pond")):
        outcome = lemmend(command, bucket.url, *arguments)
        assert (outcome.status, outcome.out) == (0, lemmend(command, RELEASE, *arguments).out)
    assert lemmend("restore", bucket.url, tmp_path / "restored").status == 0
    assert lemmend("convert", bucket.url, tmp_path / "text", "--to", "txt").status == 0


@pytest.mark.parametrize("broken", [PART, "manifest.json"])
def test_a_broken_upload_is_never_seen_and_can_be_finished(service, bucket, tmp_path, broken):
    later = variant(tmp_path / "later", created="later")
    assert lemmend("publish", EXPORT, bucket.url).status == 0
    service.refuses = lambda method, path: method == "PUT" and path.endswith(broken)
    outcome = lemmend("publish", later, bucket.url)
    assert (outcome.status, "lemmend publish" in outcome.err, KEY_ID in outcome.err) == (1, True, False)
    assert open_export(bucket.url).manifest["created"] != "later"
    with pytest.raises(LemmendError, match="not a whole one"):
        open_export(f"{bucket.url}/exports/000002")

    service.refuses = lambda method, path: False
    assert lemmend("publish", later, bucket.url, "--json").json == {"published": f"{bucket.url}/exports/000002"}
    assert [path for method, path in service.requests if method == "PUT"][-1].endswith("manifest.json")
    assert open_export(bucket.url).manifest["created"] == "later"
    assert lemmend("verify", bucket.url).status == 0


def test_nothing_is_sent_or_fetched_twice(service, bucket):
    lemmend("publish", EXPORT, bucket.url)
    service.requests.clear()
    assert lemmend("publish", EXPORT, bucket.url).status == 0
    assert "PUT" not in dict(service.requests)
    corpus = open_export(bucket.url)
    assert corpus.files("tokens") == corpus.files("tokens")
    assert sum(method == "GET" and path.endswith(".parquet") for method, path in service.requests) == 1


def test_what_is_published_is_never_replaced(bucket, artifacts, tmp_path):
    assert lemmend("publish", RELEASE, bucket.url).status == 0
    outcome = lemmend("publish", artifacts / "ponds" / "releases" / "1.0.0", bucket.url)
    assert (outcome.status, "another release" in outcome.err) == (1, True)
    outcome = lemmend("publish", variant(tmp_path / "other", corpus="lakes"), bucket.url)
    assert (outcome.status, "a URL of its own" in outcome.err) == (2, True)
    bucket.put("releases/2/SHA256SUMS", b"from another machine")
    assert lemmend("release", "2", "--artifacts", artifacts, "--publish", bucket.url).status == 1
    assert not (artifacts / "ponds" / "releases" / "2").exists()
    assert lemmend("verify", f"{bucket.url}/releases/1.0.0").status == 0


def test_damage_is_found_among_over_a_thousand_objects(bucket):
    lemmend("publish", RELEASE, bucket.url)
    extra = [f"a-note-{number:04}" for number in range(1001)]
    for name in (*extra, PART, "marked-as-a-folder/"):
        bucket.put(f"releases/1.0.0/{name}", b"")
    bucket.backend.delete_object(bucket.name, "ponds/releases/1.0.0/report.html")
    found = lemmend("verify", bucket.url, "--json").json
    assert (found["changed"], found["missing"], found["extra"]) == ([PART], ["report.html"], extra)
    with pytest.raises(LemmendError, match="changed or missing"):
        open_export(bucket.url).arrow("tokens", doc_id="frogs")


def test_no_access_and_no_bucket_are_told_plainly(service, bucket):
    outcome = lemmend("publish", EXPORT, "s3://no-such-bucket/ponds")
    assert (outcome.status, "bucket does not exist" in outcome.err) == (1, True)
    service.refuses = lambda method, path: True
    outcome = lemmend("verify", bucket.url)
    assert (outcome.status, "Forbidden" in outcome.err) == (1, True)


@pytest.mark.parametrize("url", [f"s3://{KEY_ID}:{SECRET}@bucket/ponds", f"s3://bucket/ponds?signature={SECRET}"])
def test_a_credential_in_a_url_is_refused_and_not_shown(service, artifacts, url):
    for outcome in (lemmend("verify", url), lemmend("release", "2", "--artifacts", artifacts, "--publish", url)):
        assert (outcome.status, "secret" in outcome.err, "environment" in outcome.err) == (2, False, True)
    assert not service.requests


def test_a_missing_extra_is_named(service):
    script = "import sys; sys.modules['s3fs'] = None; from lemmend.cli import main; main(['verify', 's3://b/ponds'])"
    assert "s3 extra" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr


def test_a_shared_folder_is_published_to_and_a_web_server_read(service, tmp_path):
    assert lemmend("publish", RELEASE, tmp_path / "www").status == 0
    assert lemmend("verify", tmp_path / "www").status == 0
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))) as site:
        url = f"{site}/www/releases/1.0.0"
        assert lemmend("verify", url, "--json").json == lemmend("verify", RELEASE, "--json").json
        assert open_export(url).arrow("tokens").equals(open_export(RELEASE).arrow("tokens"))
