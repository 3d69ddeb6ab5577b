from pathlib import Path

import pytest


def files_read(engine):
    return [Path(file).relative_to("book").as_posix() for file in dict.fromkeys(s.span.file for s in engine.calls[-1])]


@pytest.mark.parametrize(
    "names",
    [
        ["ch1.txt", "Ch2.md", "ch2b.txt", "ch10.txt"],
        ["a.txt", "b.txt", "c.txt", "d.txt"],
        ["Prologue.txt", "Chapter 1.txt", "Chapter 2.txt", "Epilogue.txt"],
        ["Chapter Two.txt", "Chapter Nine.txt", "Chapter Twenty.txt", "Chapter Twenty-One.txt"],
        ["Chapter IV.txt", "Chapter V.txt", "Chapter IX.txt", "Chapter X.txt"],
        ["part2/9.txt", "part2/10.txt", "part10/1.txt"],
        ["1 Epilogue of a reign.txt", "2 A start.txt", "10 A finish.txt"],
    ],
)
def test_a_folder_is_one_book_in_natural_order(plotcheck, write, engine, names):
    for name in names:
        write(f"book/{name}", f"Mara's eyes were {'brown' if name == names[-1] else 'blue'}.")
    [row] = plotcheck("book", "--format", "jsonl").rows
    assert files_read(engine) == names
    assert Path(row["evidence"][0]["file"]) == Path("book", names[0])


def test_what_is_no_chapter_is_left_out_and_listed(plotcheck, write, engine):
    for name in ("ch1.txt", "cover.png", "notes.md", ".hidden.txt", "~$ch1.docx", ".git/old.txt"):
        write(f"book/{name}", "Mara's eyes were blue.")
    options = ("--output", "book/report.html", "--bible", "book/bible.md", "--canon", "book/notes.md")
    assert plotcheck("book", *options).code == 0
    again = plotcheck("book", *options)
    assert again.code == 0
    assert files_read(engine) == ["notes.md", "ch1.txt"]
    assert all(f"{name} (" in again.err for name in ("cover.png", "notes.md", "report.html", "bible.md"))


def test_a_title_page_in_a_folder_is_listed_and_is_no_error(plotcheck, write):
    write("book/0.txt", "Part One\n\nCopyright © 2020 Ines Gray.")
    write("book/1.txt", "Mara's eyes were blue.")
    run = plotcheck("book")
    assert (run.code, "0.txt (no story in it)" in run.out) == (0, True)


def test_a_report_may_not_become_a_chapter(plotcheck, write):
    write("book/ch1.txt", "Mara's eyes were blue.")
    assert "as a chapter" in plotcheck("book", "--output", "book/marked.docx").err
    assert "one of the inputs" in plotcheck("book", "--output", "book/ch1.txt").err


def test_an_unreadable_chapter_is_an_error_but_the_book_is_checked(plotcheck, write):
    write("book/1.txt", "Mara's eyes were blue."), write("book/3.txt", "Mara's eyes were brown.")
    write("book/2.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
    result = plotcheck("book", "--format", "jsonl")
    assert (result.code, len(result.rows)) == (2, 1)
    assert "2.doc" in result.err


def test_a_folder_with_no_manuscript(plotcheck, write):
    write("book/cover.png", b"\x89PNG")
    result = plotcheck("book")
    assert result.code == 2
    assert "no manuscript" in result.err
