"""Stories by people, downloaded from their public repositories. Each is pinned by its commit and a checksum."""

import gzip
import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.progress import progress
from ficclaim_core.storage.files import read_json_lines
from ficclaim_core.storage.outputs import Outputs
from ficclaim_dataset.tables import Row

CATALOGUE = Path(__file__).parent.parent / "data" / "repositories.jsonl"
PUBLIC_DOMAIN, BOOKS = "public-domain", "books"
COLLECTIONS = (PUBLIC_DOMAIN, "public-domain-long", BOOKS, "reddit")


def collection_rows(name: str) -> Iterator[Row]:
    """The `id`, `source`, `license`, `split` and `text` of each story. A repository is fetched when it is reached."""
    from ficclaim_dataset.sources.conversion import ebook_text, fairytale_text

    for entry in (entry for entry in read_json_lines(CATALOGUE) if name in entry["stories"]):
        files = repository_files(entry)
        # A story lists its files unless one is named after it. The Reddit posts are all the files that match.
        listed = entry["stories"][name] or {Path(file).stem: [file] for file in sorted(files, key=_by_number)}
        for story, paths in listed.items():
            paths, story_id = paths or [f"{story}.xhtml"], entry["prefix"] + story
            if paths[0].endswith(".xhtml"):
                parts = [ebook_text(files[path], None if name == BOOKS else story) for path in paths]
            else:
                parts = [(fairytale_text if path.endswith(".csv") else _post_text)(files[path]) for path in paths]
            place = entry["folder"] + (paths[0] if len(paths) == 1 else "")
            yield {
                "id": story_id,
                "source": f"github.com/{entry['repository']}@{entry['commit'][:12]}:{place}",
                "license": entry["license"],
                "split": split_by_id(story_id),
                "text": "\n\n".join(filter(None, parts)),
            }


def download(folder: str | Path, collections: Sequence[str] = COLLECTIONS[:2], force: bool = False) -> list[Path]:
    """Write downloaded stories as `stories/NAME.jsonl.gz`, and books as `novels/TITLE.txt`. Returns the paths.

    Args:
        folder: Where they go. `train_engine` and the benchmarks take it as DATA.
        collections: Some of `public-domain`, `public-domain-long`, `books` and `reddit`.
        force: Replace files that you have changed.
    """
    outputs, written = Outputs(force=force), []
    for name in collections:
        if name not in COLLECTIONS:
            raise FicClaimError(f"There is no collection {name!r}. Choose from {', '.join(COLLECTIONS)}.")
        rows = list(progress(collection_rows(name), f"Downloading {name}"))
        if name == BOOKS:
            files = {f"{row['id']}.txt": f"{row['text']}\n".encode() for row in rows}
        else:
            lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            files = {f"stories/{name.replace('-', '_')}.jsonl.gz": gzip.compress(lines.encode(), 6, mtime=0)}
        outputs.check(Path(folder, file) for file in files)
        for file, content in files.items():
            outputs.write(Path(folder, file), content)
            written.append(Path(folder, file))
    return written


def files_checksum(files: dict[str, bytes]) -> str:
    """Of the files, since the bytes of an archive change with the server's compression."""
    listing = "".join(f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    return hashlib.sha256(listing.encode()).hexdigest()


def repository_files(entry: Row) -> dict[str, bytes]:
    """Those in a `repository`'s `folder` at a `commit` that match `files`. Together they must have its `sha256`."""
    from datasets import DownloadConfig, DownloadManager

    # A commit never changes, so the cached archive needs no request.
    manager = DownloadManager(download_config=DownloadConfig(use_etag=False), record_checksums=False)
    server = os.environ.get("FICCLAIM_GITHUB", "https://github.com").rstrip("/")
    url = f"{server}/{entry['repository']}/archive/{entry['commit']}.tar.gz"
    wanted = re.compile(f"[^/]+/{re.escape(entry['folder'])}({entry['files']})")
    archive, files = None, {}
    try:
        archive = manager.download(url)
        for path, file in manager.iter_archive(archive):
            if match := wanted.fullmatch(path):
                files[match[1]] = file.read()
        if files_checksum(files) != entry["sha256"]:
            raise ValueError("its files do not have the pinned checksum")
    except Exception as error:  # The network, fsspec and tarfile each raise their own kinds.
        if archive:
            Path(archive).unlink(missing_ok=True)
        raise FicClaimError(
            f"{url}: cannot be downloaded ({first_line(error)}). Try again while online, or set FICCLAIM_GITHUB to a "
            "mirror. What arrived before it is kept."
        ) from None
    return files


def _post_text(content: bytes) -> str:
    return content.decode().strip()


def _by_number(name: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", name)))


def split_by_id(story_id: str) -> str:
    return {0: "test", 1: "validation"}.get(int(hashlib.sha256(story_id.encode()).hexdigest(), 16) % 10, "train")
