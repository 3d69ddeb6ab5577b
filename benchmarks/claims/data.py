"""The public claims that the benchmarks read, downloaded once into the cache.

`benchmarks/data/claims.json` holds no outside text: it pins the repositories, lists the ids of our samples, and
names each refuted FEVER test claim's reference correction, which is a supported claim, by its checksum.
"""

import gzip
import hashlib
import json
import logging
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from benchmarks.inputs import OWN_CASES
from benchmarks.record import Rows
from evigenerate.data.claims import LABELS, REFUTES, SUPPORTS
from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.storage.cache import cache_folder
from ficclaim_core.storage.files import read_json, replacing_file
from ficclaim_dataset.sources.downloads import repository_files

logger = logging.getLogger(__name__)

PINS = read_json(OWN_CASES / "claims.json")
# FEVER's own files only point into Wikipedia. This edition, by Atanasova et al. (2020), has the sentences.
FEVER, FEVER_REVISION = "copenlu/fever_gold_evidence", "a6b8d891d393e97a4efac791afffb2d7de5e57c6"


def claims_file(data: Path | None, name: str) -> Path:
    """The file in the folder `data`, or without one, a download."""
    path = (data or cache_folder() / "benchmark-data") / "claims" / f"{name}.jsonl.gz"
    if not (data or path.exists()):
        lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in SOURCES[name]())
        with replacing_file(path) as draft:
            draft.write_bytes(gzip.compress(lines.encode()))
    return path


def _downloaded(name: str) -> bytes:
    [content] = repository_files(PINS["repositories"][name]).values()
    return content


def _sample(name: str, everything: Callable[[], Rows]) -> Rows:
    rows, wanted = {row["id"]: row for row in everything()}, PINS["samples"][name]
    found = [rows[one] for one in wanted if one in rows]
    if len(found) < len(wanted):
        logger.warning(f"{name}: the source has {len(found):,} of our {len(wanted):,} claims, so figures will differ.")
    return found


def _creak() -> Rows:
    return [
        {"id": row["ex_id"], "claim": row["sentence"], "label": SUPPORTS if row["label"] == "true" else REFUTES}
        for row in map(json.loads, _downloaded("creak").splitlines())
    ]


def _foolmetwice() -> Rows:
    return [
        {"id": row["id"], "claim": row["text"], "label": row["label"]}
        | {"evidence": [evidence["text"] for evidence in row["gold_evidence"]]}
        for row in map(json.loads, _downloaded("foolmetwice").splitlines())
    ]


def _storysumm() -> Rows:
    # One line of the file ends in a stray quotation mark.
    summaries = json.loads(_downloaded("storysumm").replace(b'", "\n', b'",\n'))
    for row in summaries.values():
        # One faithful summary has too few marks, and two of its sentences run together.
        if len(row["errors"]) != len(row["summary"]) and all(row["errors"]):
            row["summary"] = [part for text in row["summary"] for part in re.split(r"(?<=\.)(?=[A-Z])", text)]
            row["errors"] = [1] * len(row["summary"])
    fields = ("story", "summary", "errors", "label", "split")
    return [{"id": name} | {field: row[field] for field in fields} for name, row in summaries.items()]


@cache
def _fever() -> Rows:
    """The supported and refuted claims, each with the sentences of all its sets of evidence."""
    from datasets import load_dataset

    try:
        splits = load_dataset(FEVER, revision=FEVER_REVISION)
    except Exception as error:  # The Hub client, the network and Arrow each raise their own kinds.
        raise FicClaimError(
            f"{FEVER}: cannot be loaded ({first_line(error)}). Try again online, or give DATA."
        ) from None
    claims: dict[int, dict[str, Any]] = {}
    for row in (row for split in splits.values() for row in split if row["label"] in LABELS):
        number = int(row["original_id"])
        claim = claims.setdefault(number, {"id": number, "claim": row["claim"], "label": row["label"], "evidence": []})
        claim["evidence"] = list(dict.fromkeys([*claim["evidence"], *(text for _, _, text in row["evidence"])]))
    texts = {hashlib.sha256(row["claim"].encode()).hexdigest()[:12]: row["claim"] for row in claims.values()}
    for number, claim in claims.items():
        paired = texts.get(PINS["fever_references"].get(str(number)))
        claim["reference"] = claim["claim"] if claim["label"] == SUPPORTS else paired
    return list(claims.values())


SOURCES: dict[str, Callable[[], Rows]] = {
    "creak_train": _creak,
    "creak_sample": partial(_sample, "creak_sample", _creak),
    "fever_train": partial(_sample, "fever_train", _fever),
    "fever_test": partial(_sample, "fever_test", _fever),
    "foolmetwice_dev": _foolmetwice,
    "storysumm": _storysumm,
}
