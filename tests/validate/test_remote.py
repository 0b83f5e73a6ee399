"""Inputs in object storage, against moto's S3 server on loopback."""

import logging
import traceback

import fsspec
import pytest
import s3fs
from moto.core import DEFAULT_ACCOUNT_ID
from moto.s3.models import s3_backends
from moto.server import ThreadedMotoServer
from tables import tsv

from lemmend.errors import LemmendError, UsageError
from lemmend.tasks.validate import mirror
from lemmend.tasks.validate.finding import remote


@pytest.fixture(scope="module")
def server():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    moto = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    moto.start()
    yield "http://{}:{}".format(*moto.get_host_and_port())
    moto.stop()


@pytest.fixture
def bucket(server, monkeypatch):
    """The server's own store, which is much quicker to fill than through requests."""
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setitem(fsspec.config.conf, "s3", {"endpoint_url": server, "key": "dummy", "secret": "hush"})
    store = s3_backends[DEFAULT_ACCOUNT_ID]["aws"]
    store.create_bucket("ponds", "us-east-1")
    yield store
    store.reset()


@pytest.fixture
def fetched(monkeypatch):
    keys, get = [], s3fs.S3FileSystem._get_file

    def noted(system, key, *more, **settings):
        keys.append(key)
        return get(system, key, *more, **settings)

    monkeypatch.setattr(s3fs.S3FileSystem, "_get_file", noted)
    return keys


def test_the_copy_follows_the_prefix_and_only_changes_are_fetched(bucket, fetched, tmp_path, read, monkeypatch):
    monkeypatch.setattr(remote, "BATCH", 2)
    for number in range(1000):  # Marks of folders, which fill the first page of the listing.
        bucket.put_object("ponds", f"carrel/empty/{number}/", b"")
    ids = [f"{number:04}" for number in range(5)]
    for doc_id in ids:
        bucket.put_object("ponds", f"carrel/pos/{doc_id}.pos", tsv("cat", doc_id).encode())
    for key in ("carrel/txt/", "carrel/old/[1]*.txt", "carrel-2/pos/other.pos"):
        bucket.put_object("ponds", key, b"")
    copy = mirror("s3://ponds/carrel", tmp_path)
    assert (copy.name, len(fetched)) == ("carrel", 6)

    fetched.clear()
    bucket.put_object("ponds", "carrel/pos/0004.pos", tsv("cow", "0004").encode())
    for key in ("carrel/pos/0000.pos", "carrel/old/[1]*.txt"):
        bucket.delete_object("ponds", key)
    (copy / "pos/0001.pos").write_text("damaged")
    found = read(mirror("s3://ponds/carrel/", tmp_path))
    assert sorted(fetched) == ["ponds/carrel/pos/0001.pos", "ponds/carrel/pos/0004.pos"]
    assert (found.ids, found.column("token")[-2:], found.skipped) == (ids[1:], ["cat", "cow"], [])


def test_one_object_is_a_file_and_its_copy_outlives_it(bucket, tmp_path, read):
    bucket.put_object("ponds", "a.pos", tsv("cat", "a").encode())
    copy = mirror("s3://ponds/a.pos", tmp_path)
    bucket.delete_object("ponds", "a.pos")
    with pytest.raises(UsageError, match="does not exist"):
        mirror("s3://ponds/a.pos", tmp_path)
    assert read(copy).faults == [] and read(copy).ids == ["a"]


@pytest.mark.parametrize("key", ["../../../out.pos", "pos/..\\..\\out.pos"])
def test_a_key_that_leads_outside_is_refused(bucket, tmp_path, key):
    bucket.put_object("ponds", f"carrel/{key}", b"x")
    with pytest.raises(LemmendError, match="leads outside"):
        mirror("s3://ponds/carrel", tmp_path / "copy")
    assert not list(tmp_path.rglob("*.pos"))


def test_a_url_with_a_credential_is_refused_without_showing_it(bucket, server, tmp_path):
    for url in ("s3://dummy:hush@ponds/gone", server.replace("//", "//dummy:hush@") + "/ponds/gone?Signature=hush"):
        with pytest.raises(LemmendError, match="credentials in the environment") as caught:
            mirror(url, tmp_path)
        assert "hush" not in "".join(traceback.format_exception(caught.value))
