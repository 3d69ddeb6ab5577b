"""Reading users' text files, and writing outputs that appear whole or not at all."""

import codecs
import gzip
import io
import json
import math
import os
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.parsing import NestingError, parse_json

GZIP_MAGIC = b"\x1f\x8b"
BLOCK_BYTES = 1 << 20
# Text packs to about a third. A file that unpacks to far more, and is not small, is refused.
LARGEST_GZIP_RATIO = 100
SMALL_GZIP_BYTES = 20_000_000
LARGEST_UNPACKED_WHOLE = 500_000_000
SHORT_TEXT_BYTES = 200


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise FicClaimError(f"{path}: no such file. Check the name and the folder.") from None
    except OSError as error:
        raise FicClaimError(f"{path}: cannot be read ({error.strerror}). Give a file that you can open.") from None


def decode_text(data: bytes, name: str) -> str:
    """`data` as text, with its byte order mark dropped and its line ends untranslated."""
    import chardet

    # A line or two is too little to tell a Mac's accents from Windows' quotes, and line ends are no evidence.
    era = chardet.EncodingEra.MODERN_WEB if len(data) < SHORT_TEXT_BYTES else chardet.EncodingEra.ALL
    options: dict[str, Any] = {"encoding_era": era, "max_bytes": len(data) + 1, "exclude_encodings": ("utf-7", "hz")}
    found = chardet.detect(data.replace(b"\r", b"\n"), **options)
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := data.decode(found["encoding"] or "utf-8")):
            return text
    raise FicClaimError(f"{name}: this is binary data, not text. Save it as UTF-8 text.")


def read_text(path: Path) -> str:
    """A text file in any common encoding, gzipped or not."""
    data = read_bytes(path)
    if data.startswith(GZIP_MAGIC):
        data = b"".join(_unpacked(io.BytesIO(data), path, LARGEST_UNPACKED_WHOLE))
    return decode_text(data, str(path))


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


def _unpacked(packed: IO[bytes], path: Path, most: float = math.inf) -> Iterator[bytes]:
    size = 0
    try:
        with gzip.open(packed) as file:
            while block := file.read(BLOCK_BYTES):
                size += len(block)
                if size > min(most, max(SMALL_GZIP_BYTES, LARGEST_GZIP_RATIO * packed.tell())):
                    limit = f"{most // 1_000_000} MB" if size > most else f"{LARGEST_GZIP_RATIO} times its size"
                    raise FicClaimError(f"{path}: unpacks to more than the limit of {limit}. Unpack it yourself.")
                yield block
    except (OSError, EOFError, zlib.error):
        raise FicClaimError(f"{path}: the gzip file is damaged. Copy or compress it again.") from None


def read_lines(path: Path) -> Iterator[str]:
    """`read_text` as lines with their ends. UTF-8 is streamed; another encoding is recognised from the whole file."""
    if not _is_utf8_file(path):
        yield from io.StringIO(read_text(path), newline="")
        return
    with (gzip.open if _is_gzip(path) else open)(path, "rt", encoding="utf-8-sig", newline="") as file:
        yield from file


def numbered_json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a JSON Lines file, each with its line's number. The first bad line stops the reading."""
    for number, line in enumerate(read_lines(path), start=1):
        if not line.strip():
            continue
        try:
            row = parse_json(line.lstrip("\ufeff"), f"{path}, line {number}")
        except NestingError:
            raise
        except ValueError:
            row = None
        if not isinstance(row, dict):
            raise FicClaimError(f"{path}, line {number}: not a JSON object. Give one object a line.")
        yield number, row


def read_json_lines(path: Path) -> Iterator[dict[str, Any]]:
    return (row for _, row in numbered_json_lines(path))


def _is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(GZIP_MAGIC)) == GZIP_MAGIC


def _is_utf8_file(path: Path) -> bool:
    """False for a pipe, which can be read only once."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            for block in _unpacked(file, path) if _is_gzip(path) else iter(lambda: file.read(BLOCK_BYTES), b""):
                if "\0" in decoder.decode(block):
                    return False
        decoder.decode(b"", final=True)
    except (UnicodeDecodeError, OSError):
        return False
    return True


def real_path(path: Path) -> Path:
    """Where `path` leads. Unlike `Path.resolve`, it does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def same_file(one: Path, other: Path) -> bool:
    """Whether two names mean one file, through links or a file system that ignores case."""
    return one.samefile(other) if one.exists() and other.exists() else real_path(one) == real_path(other)


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.{suffix}")


@contextmanager
def replacing_file(path: Path) -> Iterator[Path]:
    """A scratch path to write to, which then replaces the file that `path` leads to, and takes its mode."""
    path = real_path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _beside(path, "part")
    try:
        if path.exists():
            draft.touch(mode=0o600)
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """A scratch folder to fill, which takes the place of `path`. The caller decides whether `path` may go."""
    path = real_path(path)
    draft, old = _beside(path, "part"), _beside(path, "old")
    draft.mkdir(mode=0o700 if path.exists() else 0o777, parents=True)
    try:
        yield draft
        if path.exists():
            for new in (*draft.rglob("*"), draft):
                if (earlier := path / new.relative_to(draft)).exists():
                    shutil.copymode(earlier, new)
            path.rename(old)
        draft.rename(path)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(old, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    with replacing_file(path) as draft:
        draft.write_bytes(text.encode())


def write_json(path: Path, value: Any) -> None:
    write_text(path, json_text(value))


def json_text(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"
