"""Every command in the manual goes through its real parser, and every example that can run here is run."""

import argparse
import csv
import json
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from benchmarks.readers.manuscripts import WRITERS
from benchmarks.record import ROOT, pages
from ficclaim_core.models.embedding import DEFAULT_ENCODER
from ficclaim_core.models.nli import DEFAULT_NLI
from ficclaim_core.storage.files import write_text
from ficclaim_dataset.sources.bundled import bundled_stories
from modeling_ficver import PRETRAINED
from tests.support.claim_models import save_encoder, save_t5, ship_rows, write_rows
from tests.support.every_batch import answer
from tests.support.fake_engine import FakeEngine
from tests.support.ficver import save_tiny_encoder, tiny_model
from tests.support.libraries import go_offline
from tests.support.llm_server import LLMServer
from tests.support.manual import SCRIPTS, as_module, examples, run_module

pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules:RuntimeWarning")

ONLY_PARSED = re.compile(
    r"^(?:make|pip|\.|\.venv\S*) ?|-m venv|activate\.bat"  # installing and testing
    r"|\[|\b(?:DATA|DATASET|DIR|FILE|PATH)\b|-m benchmarks\."  # a form to fill in, or a measurement
    r"|train_engine|ficver_table|several_gpus"  # hours of work, or GPUs
    r"|--grounded published|ficclaim download|--stories (?:public-domain|reddit|books)"  # downloads
    r"|--negator authors|flawedfictions| install |train_scripts.cast"
)
# Added to a command, where they override its own sizes.
SMALLER = {
    "ficclaim build": "--max-stories 3 --draws 2 --num-proc 1",
    "evigenerate dataset": "--claims 60",
    "train_scripts.train_": "--epochs 1",
    "train_scripts.grid": "--claims 60 '--verifier_options=--epochs 1' '--corrector_options=--epochs 1'",
}
STORY = ["Chapter 1", "Mara's eyes were blue. Tom painted the boat.", "Chapter 2", "Mara's eyes were brown."]


class Parsed(BaseException):
    """Stops a command once it has read its arguments."""


def page_name(page):
    return page.relative_to(ROOT).as_posix()


def commands(page):
    return [example for example in examples(page) if isinstance(example, list)]


def assert_parses(words):
    for inner in re.findall(r"\$\((.*?)\)", " ".join(words)):
        assert_parses(inner.split())
    if words[0] == "make":
        assert re.search(f"^{words[1]}:", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE), words
    elif words[0] == "pip":
        from pip._internal.commands import create_command

        options, _ = create_command(words[1]).parse_args(words[2:])
        assert all((ROOT / name).is_file() for name in options.constraints), words
    elif not re.search(r"activate(\.bat)?$|benchmarks\.NAME", " ".join(words)):
        module, arguments = as_module([word.strip("[]").replace("URL", "http://localhost/v1") for word in words])
        source = Path(find_spec(module).origin).read_text("utf-8")
        # A benchmark without options has no parser, and would run.
        if module.startswith("benchmarks.") and ".parse_args(" not in source:
            return
        with pytest.MonkeyPatch.context() as patch, pytest.raises(Parsed):
            for name in ("parse_args", "parse_intermixed_args"):
                patch.setattr(argparse.ArgumentParser, name, then_stop(getattr(argparse.ArgumentParser, name)))
            pytest.fail(f"exit code {run_module(module, arguments)}: {shlex.join(words)}")


def then_stop(parse):
    def stop(*arguments, **options):
        parse(*arguments, **options)
        raise Parsed

    return stop


@pytest.mark.parametrize("page", list(filter(commands, pages())), ids=page_name)
def test_every_command_is_accepted_by_its_parser(page):
    for words in commands(page):
        assert_parses(words)


@pytest.mark.parametrize("command", ["plotcheck a.txt --colour", "accelerate launch -m train_scripts.publish ficclaim"])
def test_a_wrong_command_would_be_noticed(command):
    with pytest.raises(pytest.fail.Exception, match="exit code 2"):
        assert_parses(command.split())


@pytest.mark.parametrize("page", pages(), ids=page_name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_help_imports_nothing_heavy():
    scripts = [path for path in (ROOT / "train_scripts").glob("*.py") if '"__main__"' in path.read_text("utf-8")]
    modules = [*SCRIPTS.values(), *(f"train_scripts.{path.stem}" for path in scripts)]
    code = (
        "import sys; from tests.support.manual import run_module\n"
        f"assert not any(run_module(module, ['--help']) for module in {modules})\n"
        "sys.exit(' '.join({'accelerate', 'datasets', 'openai', 'torch', 'transformers'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def write_inputs():
    """The files that the pages suppose their reader to have."""
    shutil.copytree(ROOT / "examples", "examples")
    Path("chapters").mkdir()
    for name in ("novel", "book", "book1", "book2", "a", "b", "draft1", "chapters/ch2", "chapters/ch10"):
        Path(f"{name}.docx").write_bytes(WRITERS[".docx"](STORY))
    for name in ("story.txt", "gatsby.txt"):
        write_text(Path(name), "\n\n".join(STORY))
    write_text(Path("notes.txt"), "Mara's eyes are green.")
    write_text(Path("dismissed.txt"), "pc-0123456789")
    write_rows(Path("claims.jsonl"), ship_rows(2)), write_rows(Path("fever.jsonl"), ship_rows())
    documents = {"1": {"text": " ".join(STORY), "doc_type": "story"}}
    write_text(Path("ContraDoc.json"), json.dumps({"pos": documents, "neg": documents}))
    posts = zip(bundled_stories().values(), ("test", "test", "train"), strict=False)
    with Path("posts.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("body", "split", "ups"), *((p["text"], s, 1000) for p, s in posts)])


def use_tiny_models(monkeypatch):
    """A folder with a Hub model's name is opened in its place."""
    go_offline(monkeypatch)
    encoder = save_tiny_encoder(DEFAULT_ENCODER)
    for config in PRETRAINED:
        tiny_model(encoder, ngram_buckets=64).save_pretrained(config)
        monkeypatch.setitem(PRETRAINED, config, Path(config))
    for name in (DEFAULT_NLI, "FacebookAI/roberta-base"):
        save_encoder(name)
    monkeypatch.setattr("evigenerate.correction.correctors.DEFAULT_CORRECTOR", save_t5("google/flan-t5-base"))
    monkeypatch.setattr("plotcheck.local.LocalEngine", FakeEngine)


def rank_the_sheet(*copies):
    header, *rows = csv.reader(Path("sheet.csv").read_text("utf-8-sig").splitlines())
    for name in copies:
        with Path(name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *([*row[:3], *[1 + n % 2] * 3] for n, row in enumerate(rows))])


def runnable(page):
    """The pages of results give the commands that made their figures."""
    found = [] if page.parent.name == "results" else examples(page)
    return [one for one in found if isinstance(one, str) or not ONLY_PARSED.search(" ".join(one))]


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(runnable, pages())), ids=page_name)
def test_a_pages_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_inputs()
    # The engine's adapters fit only the real models.
    if page.name != "engine.md":
        use_tiny_models(monkeypatch)
    with LLMServer(answer) as server:

        def served(text):
            return re.sub(r"https?://[^\s\"]+|\bURL\b", server.url, text)

        for example in runnable(page):
            if isinstance(example, str):
                exec(served(example), {})
                continue
            command = shlex.join(example)
            module, arguments = as_module([served(word) for word in example])
            arguments = [str(one) for word in arguments for one in (Path().glob(word) if "*" in word else [word])]
            arguments += [word for part, more in SMALLER.items() if part in command for word in shlex.split(more)]
            if command.startswith("evigenerate ranks"):
                rank_the_sheet("ann.csv", "bo.csv")
            assert run_module(module, arguments) in ((0, 1) if module == "plotcheck" else (0,)), command
