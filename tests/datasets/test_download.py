import hashlib

import pytest

from cellgauge.datasets.download import fetch_files
from cellgauge.errors import InputError

BODY = b"gene,a,b\nACTB,1,2\n" * 50
SHA256 = hashlib.sha256(BODY).hexdigest()
NAME = "study/counts.csv"
TRUNCATED, UNAVAILABLE = (200, BODY[:100], len(BODY)), (503, b"", 0)


def entry(**file):
    return {"files": {"counts": {"name": NAME, **file}}}


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.fixture
def own_mirror(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mirror")
    (folder / NAME).parent.mkdir()
    (folder / NAME).write_bytes(BODY)
    return folder


@pytest.mark.parametrize("known", [{"sha256": SHA256}, {"md5": hashlib.md5(BODY).hexdigest()}, {}])
def test_a_download_arrives_once_and_is_recorded(server, tmp_path, known):
    wanted = entry(url=server.serve("counts", BODY), **known)
    for _ in range(2):
        assert fetch_files(wanted, tmp_path, None) == {NAME: SHA256}
    assert (tmp_path / NAME).read_bytes() == BODY
    (request,) = server.requests
    assert "cellgauge" in request["User-Agent"]
    assert "python" not in request["User-Agent"].lower()


@pytest.mark.parametrize(
    ("reply", "known", "cause"),
    [
        (BODY[::-1], {"sha256": SHA256}, "checksum"),
        (BODY[::-1], {"md5": hashlib.md5(BODY).hexdigest()}, "checksum"),
        (TRUNCATED, {}, "IncompleteRead"),
        ((202, b"", 0), {}, "empty"),
        ((404, b"gone", 4), {}, "404"),
    ],
    ids=["corrupt", "corrupt-md5", "truncated", "withheld", "gone"],
)
def test_a_failure_leaves_nothing_and_names_the_file_for_the_mirror(server, tmp_path, reply, known, cause):
    with pytest.raises(InputError, match=f"{cause}.*{NAME}.*mirror"):
        fetch_files(entry(url=server.serve("counts", reply), **known), tmp_path, None)
    assert len(server.requests) == 3
    assert files_in(tmp_path) == []


def test_a_flaky_server_is_tried_again(server, tmp_path):
    url = server.serve("counts", UNAVAILABLE, TRUNCATED, BODY)
    assert fetch_files(entry(url=url, sha256=SHA256), tmp_path, None) == {NAME: SHA256}
    assert files_in(tmp_path) == [tmp_path / NAME]


def test_a_damaged_earlier_copy_is_replaced(server, tmp_path):
    (tmp_path / NAME).parent.mkdir()
    (tmp_path / NAME).write_bytes(BODY[:10])
    assert fetch_files(entry(url=server.serve("counts", BODY), sha256=SHA256), tmp_path, None) == {NAME: SHA256}


def test_the_mirror_comes_first(server, tmp_path, own_mirror):
    assert fetch_files(entry(url=server.serve("counts", UNAVAILABLE), sha256=SHA256), tmp_path, own_mirror)
    assert (tmp_path / NAME).read_bytes() == BODY
    assert server.requests == []


def test_what_the_mirror_lacks_is_downloaded(server, tmp_path, own_mirror):
    (own_mirror / NAME).unlink()
    assert fetch_files(entry(url=server.serve("counts", BODY)), tmp_path, own_mirror) == {NAME: SHA256}


def test_the_mirror_is_held_to_the_same_checksum(tmp_path, own_mirror):
    (own_mirror / NAME).write_bytes(BODY[:-1])
    with pytest.raises(InputError, match=f"mirror's {NAME}.*checksum"):
        fetch_files(entry(sha256=SHA256), tmp_path, own_mirror)
    assert files_in(tmp_path) == []


def test_the_mirror_replaces_a_download_that_has_no_checksum(server, tmp_path, own_mirror):
    wanted = entry(url=server.serve("counts", b"<html>Sign in</html>"))
    fetch_files(wanted, tmp_path, None)
    assert fetch_files(wanted, tmp_path, own_mirror) == {NAME: SHA256}


def test_the_download_folder_may_be_its_own_mirror(own_mirror):
    assert fetch_files(entry(), own_mirror, own_mirror) == {NAME: SHA256}


def test_a_file_to_be_supplied_is_taken_from_the_mirror_or_left_out(tmp_path, own_mirror):
    wanted = entry(supplied_by="datasets.study.files.counts.path", sha256=SHA256)
    assert fetch_files(wanted, tmp_path, None) == {}
    assert fetch_files(wanted, tmp_path, own_mirror) == {NAME: SHA256}
