"""The rule for outputs, which every command shares."""

import os
import shutil
import stat
from pathlib import Path

import pytest

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.outputs import Outputs

posix = pytest.mark.skipif(os.name != "posix", reason="needs modes, links and pipes")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.txt"


def test_an_empty_file_and_our_own_are_replaced(out):
    out.touch()
    for text in ("one", "two", "three"):
        Outputs().write(out, text)
        assert out.read_text() == text
    assert list(out.parent.iterdir()) == [out]


def test_an_edit_that_keeps_the_size_and_the_time_is_noticed(out):
    Outputs().write(out, "blue")
    before = out.stat()
    out.write_text("grey")
    os.utime(out, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(FicClaimError, match="you have edited it since"):
        Outputs().check([out])
    Outputs(force=True).write(out, "new")
    assert out.read_text() == "new"


def test_a_copy_of_an_output_is_the_users(out):
    Outputs().write(out, "text")
    with pytest.raises(FicClaimError, match="--force"):
        Outputs().check([Path(shutil.copy(out, out.with_name("kept.txt")))])


def test_an_edit_made_during_the_work_is_kept(out):
    Outputs().write(out, "old")
    with pytest.raises(FicClaimError, match="edited"), Outputs().file(out) as draft:
        draft.write_text("new")
        out.write_text("mine")
    assert out.read_text() == "mine"


def test_an_output_is_still_ours_after_a_failed_rename(out, monkeypatch):
    Outputs().write(out, "old")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(os, "replace", lambda *_: 1 / 0)
        Outputs().write(out, "lost")
    Outputs().write(out, "new")
    assert out.read_text() == "new"


@posix
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_refused_under_any_name_even_by_force(out, link):
    Outputs().write(source := out.with_name("in.txt"), "ours")
    link(source, out)
    with pytest.raises(FicClaimError, match="one of the inputs"):
        Outputs([source], force=True).check([out])


def test_in_an_input_folder_force_does_not_count(out):
    out.write_text("mine")
    with pytest.raises(FicClaimError, match="input folders"):
        Outputs([out.parent], force=True).check([out])
    for _ in range(2):
        Outputs([out.parent]).write(out.with_name("report.txt"), "ours")


@posix
def test_a_pipe_is_refused_even_by_force(out):
    os.mkfifo(out)
    with pytest.raises(FicClaimError, match="pipe"):
        Outputs(force=True).check([out])


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_mode_and_its_link(out, mode):
    Outputs().write(out, "old")
    out.chmod(mode)
    (link := out.with_name("link.txt")).symlink_to(out)
    Outputs().write(link, "new")
    assert link.is_symlink() and out.read_text() == "new"
    assert stat.S_IMODE(out.stat().st_mode) == mode


@posix
@pytest.mark.parametrize("whole", [True, False])
def test_a_replaced_folder_keeps_its_modes(tmp_path, whole):
    folder = tmp_path / "built"

    def write(text):
        with Outputs().folder(folder, ["a"]) if whole else Outputs().files_in(folder, last=["a"]) as draft:
            (draft / "a").write_text(text)

    write("old")
    folder.chmod(0o750)
    (folder / "a").chmod(0o600)
    write("new")
    assert [path.read_text() for path in folder.iterdir()] == ["new"]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, folder / "a")] == [0o750, 0o600]


def test_no_file_goes_into_a_folder_if_one_is_refused(tmp_path):
    (tmp_path / "b").write_text("mine")
    with pytest.raises(FicClaimError, match="your own file"), Outputs().files_in(tmp_path) as draft:
        for name in "ab":
            (draft / name).write_text("ours")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
