import gzip

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import decode_text, read_json_lines, read_text, replacing_file, replacing_folder
from ficclaim_core.terminal import printable


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_is_decoded_with_its_line_ends(tmp_path, encoding, pack):
    text = "“It cost £5,” said Renée.\r\nShe paid.\r\n"
    (tmp_path / "a").write_bytes(pack(text.encode(encoding)))
    assert read_text(tmp_path / "a") == text


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text",
    ["Mara’s eyes were blue.|Mara’s eyes were brown.|", "It wasn’t true.|", "Renée’s eyes are green.|Tom left.|"],
)
def test_a_short_windows_file_is_read_whatever_its_line_ends(tmp_path, text, line_end):
    text = text.replace("|", line_end)
    (tmp_path / "a").write_bytes(text.encode("cp1252"))
    assert read_text(tmp_path / "a") == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")), st.integers(0, 30))
@example("One +AGE- two ~{0!~} three", 9)
@example('<meta charset="windows-1252"> Renée’s', 9)
@example("# coding: latin-1\nRenée", 0)
@example("Hi \x1b[31m there \x07", 0)
def test_utf_8_is_never_taken_for_another_encoding(text, more):
    text += " She rowed out." * more
    assert decode_text(text.encode(), "a") == text


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_bad_json_line_is_named(tmp_path, line_end):
    (tmp_path / "a").write_text('{"a": 1}\n\n[2]\n', newline=line_end)
    with pytest.raises(FicClaimError, match="line 3"):
        list(read_json_lines(tmp_path / "a"))


def test_a_failed_write_leaves_the_old_output_and_no_litter(tmp_path):
    (tmp_path / "folder").mkdir()
    for old in (tmp_path / "file", tmp_path / "folder" / "file"):
        old.write_text("old")
    with pytest.raises(OSError, match="disk full"), replacing_file(tmp_path / "file") as draft:
        draft.write_text("half")
        raise OSError("disk full")
    with pytest.raises(OSError, match="disk full"), replacing_folder(tmp_path / "folder") as draft:
        (draft / "file").write_text("half")
        raise OSError("disk full")
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["old", "old"]


def test_printable_text_holds_no_control_codes():
    assert printable("a\x1b[31m\nb\u202ec\x9b") == "a\ufffd[31m b\ufffdc\ufffd"
