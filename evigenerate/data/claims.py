"""Claims, from JSON Lines, CSV, a claim a line, Thorne and Vlachos's format, or a dataset on the Hub."""

import io
import json
import logging
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evigenerate.text import sentences_of
from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.storage.files import read_lines, read_text
from ficclaim_core.storage.parsing import NestingError, parse_json
from ficclaim_core.storage.tables import is_csv, plain_suffix, read_table

logger = logging.getLogger(__name__)

SUPPORTS, REFUTES, UNCERTAIN = "SUPPORTS", "REFUTES", "UNCERTAIN"
LABELS = (SUPPORTS, REFUTES)
LONGEST_CLAIM = 1000
HUB_PREFIX = "hf:"

_LABEL_NAMES = dict.fromkeys(("supports", "supported", "true"), SUPPORTS) | dict.fromkeys(
    ("refutes", "refuted", "false"), REFUTES
)
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Claim:
    text: str
    id: Any = None
    evidence: tuple[str, ...] | None = None
    """The sentences given with the claim, or None if evidence is to be found or generated."""
    label: str | None = None
    reference: str | None = None
    """The claim as it should read."""
    line: int | None = None


@dataclass(frozen=True)
class BadRow:
    line: int
    reason: str


def as_claim(item: "str | Mapping[str, Any] | Claim") -> Claim:
    """A pipeline's input as a `Claim`: a text, or a mapping with `claim` and perhaps `id` and `evidence`."""
    if isinstance(item, Claim):
        return item
    row = item if isinstance(item, Mapping) else {"claim": item}
    # The generating stages call their evidence `text`, so that one stage's result is the next one's input.
    field = next((name for name in ("evidence", "text") if row.get(name) is not None), None)
    return _claim_of_row(row, field, None)


def read_claims(path: Path, evidence_field: str | None = None) -> list[Claim | BadRow]:
    """Every row, in order. A row without an `id` gets its line number.

    Args:
        path: A file, or a Hub dataset as `hf:OWNER/NAME[:SPLIT[:CONFIG]]`.
        evidence_field: The field that holds each claim's evidence, if it is to be read.
    """
    claims: list[Claim | BadRow] = []
    for line, row in _rows(path):
        try:
            claims.append(BadRow(line, row) if isinstance(row, str) else _claim_of_row(row, evidence_field, line))
        except FicClaimError as error:
            claims.append(BadRow(line, str(error)))
    if not claims:
        raise FicClaimError(f"{path}: there are no claims in it. Give JSON Lines, CSV, or one claim a line.")
    return claims


def read_labelled_claims(path: Path, evidence_field: str | None = None) -> list[Claim]:
    """The claims labelled SUPPORTS or REFUTES, for training and measuring. What is left out is reported."""
    rows = read_claims(path, evidence_field)
    claims = [row for row in rows if isinstance(row, Claim) and row.label]
    bad = [row for row in rows if isinstance(row, BadRow)]
    if not claims:
        reason = f"line {bad[0].line}: {bad[0].reason}" if bad else "no row has a `label` of SUPPORTS or REFUTES."
        raise FicClaimError(f"{path}: {reason}")
    for row in bad:
        logger.warning(f"{path}, line {row.line}: {row.reason}")
    if unlabelled := len(rows) - len(claims) - len(bad):
        logger.warning(f"{path}: left out {unlabelled} rows that are labelled neither SUPPORTS nor REFUTES.")
    return claims


def balanced_sample(claims: Sequence[Claim], count: int | None = None, seed: int = 0) -> list[Claim]:
    """Distinct claims, supported and refuted in turn. A larger sample starts with the smaller one."""
    distinct = list({claim.text: claim for claim in claims}.values())
    random.Random(seed).shuffle(distinct)
    pairs = list(zip(*([claim for claim in distinct if claim.label == label] for label in LABELS), strict=False))
    count = 2 * len(pairs) if count is None else count
    if count % 2 or not 0 < count <= 2 * len(pairs):
        raise FicClaimError(
            f"A balanced set of {count} claims cannot be drawn: the rarer label has {len(pairs)}. "
            "Give claims of both labels, and ask for an even number, at most twice that."
        )
    return [claim for pair in pairs[: count // 2] for claim in pair]


def _rows(path: Path) -> Iterator[tuple[int, Mapping[str, Any] | str]]:
    """Each row with its line number. A text in place of a row says what is wrong with it."""
    if path.as_posix().startswith(HUB_PREFIX):
        yield from enumerate(_hub_rows(path.as_posix().removeprefix(HUB_PREFIX)), start=1)
        return
    if is_csv(path):
        yield from read_table(read_lines(path), str(path), ("claim", "mutated"))
        return
    text = read_text(path)
    if re.match(r"\s*(\[\s*[{\"]|\{\s*\n)", text) and _is_one_json_value(text):
        raise FicClaimError(f"{path}: this is one JSON value. Write it as JSON Lines, with one object a line.")
    is_json = plain_suffix(path) in (".jsonl", ".json", ".ndjson") or text.lstrip().startswith("{")
    for number, line in enumerate(io.StringIO(text, newline=""), start=1):
        if line.strip():
            yield number, _json_row(line) if is_json else {"claim": line.rstrip()}


def _hub_rows(address: str) -> Iterator[Mapping[str, Any]]:
    from datasets import ClassLabel, load_dataset

    name, split, config = [*address.split(":", 2), "", ""][:3]
    try:
        rows = load_dataset(name, config or None, split=split or "train")
    except Exception as error:  # `datasets` has no common class for a wrong name, a wrong split and a dead connection.
        raise FicClaimError(f"{name}: this dataset could not be loaded ({first_line(error)}).") from None
    named = {column: kind.names for column, kind in rows.features.items() if isinstance(kind, ClassLabel)}
    for row in rows:
        yield row | {column: dict(enumerate(names)).get(row[column]) for column, names in named.items()}


def _is_one_json_value(text: str) -> bool:
    try:
        parse_json(text, "the text")
    except ValueError:
        return False
    return True


def _json_row(line: str) -> Mapping[str, Any] | str:
    try:
        row = parse_json(line, "the row", parse_constant=lambda _: None)
    except NestingError as error:
        return str(error)
    except ValueError:
        row = None
    return row if isinstance(row, dict) else 'not a JSON object. Write it as {"claim": "..."}.'


def _claim_of_row(row: Mapping[str, Any], evidence_field: str | None, line: int | None) -> Claim:
    fields = {str(name).strip().lower(): value for name, value in row.items()}
    # Thorne and Vlachos's `evidence` holds only pointers, and their `original` is the correction.
    is_thorne = "mutated" in fields
    text = fields.get("mutated" if is_thorne else "claim")
    if not isinstance(text, str) or not any(character.isalnum() for character in text):
        raise FicClaimError("there is no claim. Give it as text, under the name `claim`.")
    if len(text) > LONGEST_CLAIM:
        raise FicClaimError(f"the claim has over {LONGEST_CLAIM} characters. Split it into single statements.")
    evidence = None
    if evidence_field is not None:
        name = evidence_field.strip().lower()
        evidence = _evidence(fields, "pipeline_text" if is_thorne and name == "evidence" else name)
    if _HALF_CHARACTER.search("".join([text, *(evidence or ())])):
        raise FicClaimError("the text holds a broken character. Save it again as UTF-8.")
    label = _LABEL_NAMES.get(str(fields.get("label", fields.get("verdict"))).strip().lower())
    reference = fields.get("original" if is_thorne else "reference")
    identifier = line if fields.get("id") in (None, "") else fields["id"]
    return Claim(text.strip(), identifier, evidence, label, reference if isinstance(reference, str) else None, line)


def _evidence(fields: Mapping[str, Any], name: str) -> tuple[str, ...]:
    if name not in fields:
        raise FicClaimError(f"there is no field `{name}`. This row has: {', '.join(fields)}.")
    value = fields[name] if fields[name] is not None else []
    if isinstance(value, str) and value.startswith("[") and _is_one_json_value(value):
        value = json.loads(value)
    if isinstance(value, str):
        return tuple(sentences_of(value))
    texts: list[Any] = [_evidence_text(item) for item in value] if isinstance(value, list | tuple) else [None]
    if not all(isinstance(text, str) for text in texts):
        raise FicClaimError(f"`{name}` is not evidence. Give a text or a list of texts.")
    return tuple(sentences_of(texts))


def _evidence_text(item: Any) -> Any:
    """The text of a plain item, of one of our own evidence objects, or of `[page, text]` or `[page, line, text]`."""
    if isinstance(item, Mapping):
        return item.get("text")
    return item[-1] if isinstance(item, list) and len(item) in (2, 3) else item
