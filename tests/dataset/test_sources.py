import csv
import gzip
import json
from pathlib import Path

import pandas
import pytest

from ficclaim_dataset import Recipe, read_manifest
from ficclaim_dataset.sources.cleaning import strip_notes
from ficclaim_dataset.sources.corpus import gather_stories
from ficclaim_dataset.tables import json_rows
from tests.support.stories import story, write_json_lines

TEXTS = [story(1) + ' "Café, señor; £5," she said.', story(2)]


@pytest.fixture
def gather(tmp_path_factory):
    """The (split, id, text) of each story that a build would use."""

    def run(*sources, **options):
        corpus = gather_stories(Recipe(stories=sources, **options), tmp_path_factory.mktemp("corpus"))
        shards = [(split, shard) for split in corpus.stories for shard in corpus.shards(split)]
        return [(split, row["id"], " ".join(row["sentences"])) for split, path in shards for _, row in json_rows(path)]

    return run


def as_gzip():
    Path("s.jsonl.gz").write_bytes(gzip.compress("\r\n".join(json.dumps({"text": t}) for t in TEXTS).encode()))
    return "s.jsonl.gz"


def as_folder():
    Path("tales/more").mkdir(parents=True)
    Path("tales/a.txt").write_text(TEXTS[0], encoding="utf-16")
    Path("tales/more/b.md").write_text(TEXTS[1], encoding="utf-8")
    Path("tales/._a.txt").write_bytes(b"\0\5")
    return "tales"


def as_kaggle():
    lines = [f"<sos> {text.replace('. ', '. <nl> <nl> ', 3)} <eos>\n" for text in TEXTS]
    Path("reddit_short_stories.txt").write_text("".join(lines), encoding="utf-8")
    return "reddit_short_stories.txt"


def as_excel_csv():
    with Path("s.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["My stories"], ["Title", " Text"], *(["t", t] for t in TEXTS), []])
    return "s.csv"


def as_hub_dataset():
    Path("repo").mkdir()
    write_json_lines(Path("repo/train.jsonl"), [{"text": text} for text in TEXTS])
    return "hf:repo"


@pytest.mark.parametrize("write", [as_gzip, as_folder, as_kaggle, as_excel_csv, as_hub_dataset])
def test_every_format_gives_the_same_stories(gather, write):
    assert sorted(text for _, _, text in gather(write())) == sorted(TEXTS)


def test_splits_follow_the_source_and_never_share_a_near_copy(gather):
    reworded = " ".join("thing" if number % 15 == 0 else word for number, word in enumerate(story(1).split()))
    rows = [
        {"id": "first", "split": "test", "text": story(1)},
        {"id": "copy", "split": "test", "text": story(1).upper()},
        {"id": "reworded", "split": "train", "text": reworded},
        {"id": "with a sequel", "text": f"{story(1)} {story(3, 90)}"},
        {"id": "first", "split": "dev", "text": story(2)},
    ]
    found = [(split, name.split("-")[0]) for split, name, _ in gather(write_json_lines(Path("s.jsonl"), rows))]
    assert found == [("test", "first"), ("test", "with a sequel"), ("validation", "first")]


def test_hashed_splits_do_not_depend_on_order(gather):
    rows = [{"text": story(seed)} for seed in range(40)]
    forward, backward = (gather(write_json_lines(Path("s.jsonl"), each)) for each in (rows, rows[::-1]))
    assert sorted(forward) == sorted(backward)
    assert {split for split, _, _ in forward} == {"train", "validation", "test"}


def test_votes_and_length_limit_the_stories(gather):
    votes = {"liked": "1,200", "ignored": 999, "unknown": None}
    rows = [{"id": name, "score": score, "body": story(name)} for name, score in votes.items()]
    rows += [{"id": name, "score": 5000, "body": story(name, size)} for name, size in (("short", 5), ("long", 300))]
    found = gather(write_json_lines(Path("s.jsonl"), rows), text_column="body", min_score=1000)
    assert [name for _, name, _ in found] == ["liked"]


def test_the_folder_records_which_text_has_no_licence(build):
    rows = [{"text": story(1), "license": "<b>CC0</b> | x"}, {"text": story(2)}]
    source = write_json_lines(Path("s.jsonl").resolve(), rows)
    build("--stories", source)
    manifest, card = read_manifest("ficclaim"), Path("ficclaim/README.md").read_text("utf-8")
    assert not manifest["licensed"]
    assert [(each["name"], each["unlicensed_stories"]) for each in manifest["sources"]] == [("s.jsonl", 1)]
    assert "Do not redistribute" in card
    assert "<b>" not in card
    build("--stories", source, "--license", "MIT")
    assert read_manifest("ficclaim")["licensed"]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("s.jsonl", b'{"text": "a"}\n{"text": "b', "line 2: not a JSON object"),
        ("s.jsonl", b'{"body": "a"}', "--text-column"),
        ("s.jsonl", b'{"text": ["a"]}', "one string"),
        ("s.jsonl", b'{"text": "a", "split": "holdout"}', "holdout"),
        ("s.jsonl", b"", "empty"),
        ("s.jsonl.gz", gzip.compress(b'{"text": "a"}' * 50)[:-9], "damaged"),
        ("s.csv", b"title,body\na,b", "--text-column"),
        ("s.csv", b"id,text\n1,Well, well", "more cells"),
        ("s.csv", b'id,text\n1,"never closed', "bad CSV"),
        ("s.jsonl", b'{"text":' + b"[" * 100_000, "nest"),
        ("s.tex", b"He left.", "LaTeX"),
        ("s.parquet", b"PAR1", "damaged"),
        ("s.txt", bytes(range(256)) * 4, "binary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_source_gets_one_line(refusal, name, content, reason):
    Path(name).write_bytes(content)
    assert reason in refusal("build", "--stories", name)


@pytest.mark.parametrize(
    "post",
    [
        "{} --- r/TalesByMe",
        "{}\n\n*****\n\nMy first story here. If you enjoyed it, see [my sub](https://example.org/r/x_(y)).",
        "{} EDIT: Wow, gold! I went to bed. I woke up. It blew up. Edit 2: typos",
        "{} Thanks for reading! &#x200B; [Part 2](https://example.org/2)",
        "[Part 2](https://example.org/2) is up! {}",
        "Edit: fixed the ending. {}",
    ],
)
def test_reddit_notes_are_stripped(post):
    text = f'"Wait," said Ann. {story(1)} "Go home."'
    assert strip_notes(post.format(text)) == text


@pytest.mark.parametrize(
    "ending",
    [
        '"Thanks for reading my palm," he said.',
        "She would edit the will, and/or burn it.",
        "Part two began.",
        "Edith - his wife - was waiting. She smiled.",
        '"Edith-" he began. She was gone.',
        "Editor: Where were you?",
    ],
)
def test_a_storys_own_words_stay(ending):
    assert strip_notes(f"{story(1)} {ending}") == f"{story(1)} {ending}"


@pytest.mark.parametrize(
    ("name", "columns", "options", "is_cut"),
    [
        ("s.jsonl", {}, {}, False),
        ("s.jsonl", {"score": 5}, {}, False),
        ("s.jsonl", {"subreddit": "nosleep"}, {}, True),
        ("s.jsonl", {"url": "https://reddit.example/1"}, {}, True),
        ("reddit.jsonl", {}, {}, True),
        ("reddit.jsonl", {}, {"keep_notes": True}, False),
    ],
)
def test_only_posts_lose_their_notes_and_the_cut_is_counted(gather, caplog, name, columns, options, is_cut):
    caplog.set_level("INFO")
    kept = f"{story(1)} Thank you for reading to me, she whispered."
    source = write_json_lines(Path(name), [{"text": f"{kept} Thanks for reading!", **columns}])
    [(_, _, text)] = gather(source, **options)
    assert text == (kept if is_cut else f"{kept} Thanks for reading!")
    assert ("cut: 1, by 3 words" in caplog.text) == is_cut


def test_a_folders_other_files_are_counted(tmp_path_factory):
    folder = Path(as_folder())
    for name in ("c.docx", "d.docx", "README.md"):
        (folder / name).write_text(story(name), encoding="utf-8")
    corpus = gather_stories(Recipe(stories=[folder]), tmp_path_factory.mktemp("corpus"))
    assert corpus.stories.total() == 2
    assert {reason.split(",")[0]: count for reason, count in corpus.skipped.items()} == {
        "in .docx files": 2,
        "in a folder's README": 1,
    }


def test_a_manuscript_gives_its_story_and_not_its_markup(gather):
    Path("s.html").write_text(f"<title>Mine</title><p>{TEXTS[0]}</p>", encoding="utf-8")
    assert [text for *_, text in gather("s.html")] == [TEXTS[0]]


def test_what_pandas_writes_is_read_and_its_empty_cells_are_skipped(gather):
    rows = [{"text": text} for text in (*TEXTS, float("nan"))]
    pandas.DataFrame(rows).to_parquet("s.parquet")
    for source in ("s.parquet", write_json_lines(Path("s.jsonl"), rows)):
        assert sorted(text for *_, text in gather(source)) == sorted(TEXTS)


def test_a_link_inside_the_story_keeps_its_words():
    assert strip_notes(f"He held [a fish](https://example.org/f). {story(1)}").startswith("He held a fish. ")


def test_an_output_path_under_a_file_is_named_in_plain_words(refusal):
    Path("taken").touch()
    message = refusal("build", "--out", "taken/ficclaim")
    assert "taken" in message
    assert "Errno" not in message
