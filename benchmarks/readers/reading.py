"""How reading scales, and whether a novel reads the same from every format.

    python -m benchmarks.readers.reading DATA

DATA holds `novels/`. The second table needs pandoc and LibreOffice, with its English hyphenation patterns.
"""

import argparse
import html
import multiprocessing
import subprocess
import tempfile
import threading
import time
from bisect import bisect
from concurrent.futures import ProcessPoolExecutor
from difflib import SequenceMatcher
from itertools import accumulate
from pathlib import Path

import psutil

from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.readers.manuscripts import WRITERS, docx_of
from benchmarks.record import Rows, record
from ficclaim_core.readers import read_document
from ficclaim_core.text.document import Document
from ficclaim_core.text.sentences import split_sentences

SIZES = (50_000, 500_000)


def measure(path: Path) -> tuple[float, float]:
    """CPU seconds and the peak growth in MB, to read and split `path`. It is run in a fresh process."""
    split_sentences("The splitter loads. It does so once.")
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.02):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    start = time.thread_time()
    document = read_document(path)
    if not document.sentences:
        raise ValueError(f"{path} gave no sentences")
    seconds = time.thread_time() - start
    done.set()
    return seconds, (max(*sizes, process.memory_info().rss) - sizes[0]) / 1e6


def scaling(novel: Path, scratch: Path) -> Rows:
    paragraphs = novel.read_text("utf-8").encode("cp1252", "ignore").decode("cp1252").split("\n\n")
    totals = list(accumulate(len(paragraph.split()) for paragraph in paragraphs))
    writers = {**WRITERS, ".txt, one paragraph": lambda story: " ".join(story).encode()}
    rows: Rows = []
    for label, write in writers.items():
        rows.append({"format": label})
        for size in SIZES:
            path = scratch / f"book{label.partition(',')[0]}"
            path.write_bytes(write(paragraphs[: bisect(totals, size)]))
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                seconds, megabytes = pool.submit(measure, path).result()
            rows[-1] |= {f"CPU s, {size:,} words": round(seconds, 2), f"MB, {size:,} words": round(megabytes)}
        print(rows[-1])
    return rows


def typeset(paragraphs: list[str]) -> bytes:
    """A Word file laid out like a paperback: justified, indented and hyphenated, with a running head."""
    layout = '<w:pPr><w:ind w:firstLine="360"/><w:jc w:val="both"/></w:pPr>'
    body = "".join(f"<w:p>{layout}<w:r><w:t>{html.escape(text)}</w:t></w:r></w:p>" for text in paragraphs)
    page = (
        '<w:sectPr><w:headerReference w:type="default" r:id="header" '
        'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"/>'
        '<w:pgSz w:w="7920" w:h="12240"/></w:sectPr>'
    )
    head = '<w:p><w:r><w:t xml:space="preserve">A Novel / </w:t></w:r><w:fldSimple w:instr="PAGE"/></w:p>'
    language = '<w:docDefaults><w:rPrDefault><w:rPr><w:lang w:val="en-US"/></w:rPr></w:rPrDefault></w:docDefaults>'
    return docx_of(body + page, settings="<w:autoHyphenation/>", styles=language, header=head)


def saved_by_libreoffice(source: Path, suffix: str) -> Path:
    folder = source.parent / "office"
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", suffix, "--outdir", folder, source], check=True)
    return folder / f"{source.stem}.{suffix}"


def outline(document: Document) -> list[tuple[str, bool]]:
    """Each sentence, and whether it opens a paragraph."""
    before = [-1, *(sentence.paragraph for sentence in document.sentences)]
    return [(one.text, one.paragraph != last) for one, last in zip(document.sentences, before, strict=False)]


def agreement(novel: Path, scratch: Path) -> Rows:
    reference = read_document(novel)
    paragraphs = reference.text.strip().split("\n\n")
    (scratch / "source.html").write_bytes(WRITERS[".html"](paragraphs))
    (scratch / "typeset.docx").write_bytes(typeset(paragraphs))
    files = {"Standard Ebooks .epub": novel.with_suffix(".epub")}
    for suffix in ("md", "docx", "odt", "rtf", "epub"):
        files[f"pandoc .{suffix}"] = scratch / f"pandoc.{suffix}"
        subprocess.run(["pandoc", "-s", "source.html", "-o", f"pandoc.{suffix}"], cwd=scratch, check=True)
    for suffix in ("docx", "odt", "rtf", "html", "pdf"):
        files[f"LibreOffice .{suffix}"] = saved_by_libreoffice(scratch / "pandoc.odt", suffix)
    files["LibreOffice .pdf, hyphenated"] = saved_by_libreoffice(scratch / "typeset.docx", "pdf")

    expected, rows = outline(reference), []
    for label, path in files.items():
        document = read_document(path)
        found = outline(document)
        same = sum(block.size for block in SequenceMatcher(None, expected, found, False).get_matching_blocks())
        rows.append(
            {
                "file": label,
                "sentences": len(found),
                f"same as the .txt's {len(expected):,}": same,
                f"chapters (of {len(reference.headings)})": len({one.span.chapter for one in document.sentences}),
            }
        )
        print(rows[-1])
    return rows


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    novels = data_folder(parser.parse_args(argv).data, "books") / "novels"
    with tempfile.TemporaryDirectory() as folder:
        tables = {
            "agreement": agreement(novels / "the-sign-of-the-four.txt", Path(folder)),
            "scaling": scaling(novels / "war-and-peace.txt", Path(folder)),
        }
    record("reading", "python -m benchmarks.readers.reading DATA", tables)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
