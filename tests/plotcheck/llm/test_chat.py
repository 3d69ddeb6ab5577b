import json
import re
from pathlib import Path

import pytest

from tests.support.llm_editor import filler

pytestmark = pytest.mark.usefixtures("default_engine")

ALIVE, DEAD = "Mara danced at the fair.", "Mara died in May."
BOOK = [DEAD, ALIVE, *filler(300)]
FOUND = {
    "passage": {"line": 2, "words": "danced at the fair"},
    "evidence": [{"line": 1, "words": "Mara died in May"}],
    "kind": "presence",
    "confidence": 0.9,
    "explanation": "Mara is dead by then.",
}


@pytest.fixture
def done(command, write):
    """Writes the book and its chat file, and gives the line that closes each part."""
    assert command(write("book.txt", "\n\n".join(BOOK)), "--chat", "attach.txt").code == 0
    codes = re.findall(r"Its code is (\w+)\.", Path("attach.txt").read_text("utf-8"))
    assert len(codes) > 1
    return [json.dumps({"done": code}) for code in codes]


@pytest.fixture
def answer(command, write):
    def answer(*replies, options=()):
        files = [write(f"reply{n}.txt", "Here:\n```json\n" + "\n".join(lines)) for n, lines in enumerate(replies)]
        return command("book.txt", "--format", "jsonl", *options, *(f"--chat-reply={file}" for file in files))

    return answer


def test_a_whole_reply_gives_findings_that_can_be_dismissed(done, answer, write):
    result = answer([json.dumps(FOUND), *done])
    assert (result.code, result.quotes, result.rows[0]["evidence"][0]["quote"]) == (1, [ALIVE], DEAD)
    dismissed = write("dismissed.txt", result.rows[0]["id"])
    assert answer([json.dumps(FOUND), *done], options=["--ignore", dismissed]).code == 0


def test_a_cut_off_reply_leaves_text_unchecked_and_a_second_one_finishes(done, answer):
    first = [json.dumps(FOUND), done[0], '{"passage": {"line": 9']
    result = answer(first)
    assert (result.code, result.quotes) == (3, [ALIVE]) and re.search("Go on with parts? 2", result.err)
    assert answer(first, done[1:]).code == 1


def test_a_garbled_line_leaves_its_part_unchecked(done, answer):
    assert answer([json.dumps(FOUND).replace("dead", '"dead"'), *done]).code == 3


def test_an_invented_quote_is_dropped_and_counted(done, answer):
    result = answer([json.dumps(FOUND).replace("danced at the fair", "sang at the wedding"), *done])
    assert not result.rows and "Dropped 1 suspected error" in result.err


def test_text_that_was_edited_since_is_unchecked(done, answer, write):
    write("book.txt", "\n\n".join([*BOOK, "A new ending."]))
    result = answer(done)
    assert result.code == 3 and f"Go on with part {len(done)}," in result.err


@pytest.mark.parametrize("reply", ["I found no errors!", '{"done": "abcdef"}'])
def test_a_reply_that_covers_nothing_is_an_error(done, answer, reply):
    result = answer([reply])
    assert result.code == 2 and "answers no part" in result.err


def test_the_file_replaces_no_work(done, command, write):
    assert command("book.txt", "--chat", write("mine.txt", "Mine.")).code == 2
    assert command("book.txt", "--chat", "attach.txt").code == 0
    assert Path("mine.txt").read_text("utf-8") == "Mine."
