import errno
import os
import resource
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from bp_crossplane.workspace import Workspace, replace_folder, write_file, write_files


def tree(folder):
    return {
        str(path.relative_to(folder)): path.read_text() if path.is_file() else None
        for path in folder.rglob("*")
    }


@contextmanager
def no_room_beyond(size):
    """The kernel then refuses a write part-way, as it does on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_text_is_written_as_given_into_new_folders(tmp_path):
    path = tmp_path / "new" / "földer" / "file"

    assert write_file(path, "größe\r\n")
    assert path.read_bytes() == "größe\r\n".encode()


def test_a_file_with_the_same_content_is_not_touched(tmp_path):
    path = tmp_path / "file"
    path.write_text("same")
    os.utime(path, (1, 1))

    assert not write_file(path, b"same")
    assert path.stat().st_mtime == 1


def test_a_rewritten_file_keeps_its_mode_and_the_link_to_it(tmp_path):
    path, link = tmp_path / "file", tmp_path / "link"
    path.write_text("old")
    path.chmod(0o600)
    link.symlink_to(path)

    write_file(link, "new")

    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
    assert link.is_symlink()


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_what_is_not_a_file_is_never_replaced_by_one(tmp_path, make):
    make(tmp_path / "special")

    with pytest.raises(OSError, match="Not a regular file"):
        write_files({tmp_path / "first": "1", tmp_path / "special": "2"})

    assert tree(tmp_path) == {"special": None}


def test_a_full_disk_changes_none_of_the_files(tmp_path):
    (tmp_path / "small").write_text("old")
    large = tmp_path / "new" / "large"

    with pytest.raises(OSError, match="large") as failure, no_room_beyond(100):
        write_files({tmp_path / "small": "new", large: "x" * 1000})

    assert (failure.value.errno, failure.value.filename) == (errno.EFBIG, str(large))
    assert tree(tmp_path) == {"small": "old"}


def test_ctrl_c_waits_until_every_file_is_in_place(tmp_path, monkeypatch):
    replace = Path.replace

    def replace_and_interrupt(source, target):
        replace(source, target)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Path, "replace", replace_and_interrupt)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            write_files({tmp_path / "a": "1", tmp_path / "b": "2"})
    finally:
        signal.signal(signal.SIGINT, previous)

    assert tree(tmp_path) == {"a": "1", "b": "2"}


def test_a_folder_is_swapped_only_once_it_is_complete(tmp_path):
    write_file(tmp_path / "dist" / "old", "old")

    with replace_folder(tmp_path / "dist") as staging:
        (staging / "new").write_text("new")
        assert tree(tmp_path / "dist") == {"old": "old"}

    assert tree(tmp_path) == {"dist": None, "dist/new": "new"}


@pytest.mark.parametrize("folder", ["dist", "not/there/yet"])
def test_an_interrupted_folder_leaves_all_as_it_was(tmp_path, folder):
    write_file(tmp_path / "dist" / "old", "old")

    def interrupted_build():
        with replace_folder(tmp_path / folder) as staging:
            (staging / "half").write_text("ha")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted_build()

    assert tree(tmp_path) == {"dist": None, "dist/old": "old"}


def test_a_folder_that_does_not_fit_is_named(tmp_path):
    with (
        pytest.raises(OSError, match=r"too large: '.*/dist'"),
        no_room_beyond(10),
        replace_folder(tmp_path / "dist") as staging,
    ):
        (staging / "big").write_text("x" * 100)

    assert tree(tmp_path) == {}


def test_a_file_is_never_replaced_by_a_folder(tmp_path):
    (tmp_path / "dist").write_text("mine")

    with pytest.raises(NotADirectoryError), replace_folder(tmp_path / "dist"):
        pass

    assert tree(tmp_path) == {"dist": "mine"}


def test_writers_take_turns_and_leave_no_lock_file(tmp_path):
    workspace, counter = Workspace(tmp_path), tmp_path / "counter"
    counter.write_text("0")

    def increment(_):
        with workspace.lock(), workspace.lock():
            seen = int(counter.read_text())
            time.sleep(0.02)
            write_file(counter, str(seen + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(increment, range(8)))

    assert tree(tmp_path) == {"counter": "8"}


def test_the_next_writer_clears_up_after_one_that_was_killed(tmp_path):
    kept = tmp_path / "clusters/west/.hidden"
    left = [
        ".bp-1.tmp",
        "clusters/west/.bp-2.tmp",
        "clusters/east/.bp-3.tmp",
        "clusters/east/a/.bp-4.tmp",
    ]
    write_files(dict.fromkeys([kept, *(tmp_path / name for name in left)], "x"))

    with Workspace(tmp_path).lock():
        assert set(tmp_path.rglob("*")) == {kept, *kept.parents[:2]}
