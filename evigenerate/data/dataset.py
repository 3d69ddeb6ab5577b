"""The evidence dataset: a folder of Parquet files that `datasets.load_dataset` opens and the Hub can host."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evigenerate.data.claims import LABELS, Claim
from evigenerate.generation.evidence import Evidence
from evigenerate.generation.filters import EvidenceWriter
from evigenerate.text import sentences_of
from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import read_json, write_json, write_text
from ficclaim_core.storage.outputs import Outputs
from ficclaim_core.storage.versions import require_known_format

DATASET_FORMAT = 1
DESCRIPTION_FILE = "evidence_dataset.json"
TEST_ONE_IN = 5
SPLITS = ("train", "test")

_README = """\
---
configs:
- config_name: default
  data_files:
  - split: train
    path: {train}
  - split: test
    path: {test}
---
# Generated evidence

Labelled claims, each with `evidence` that a language model wrote. The evidence is not a source, and some is false.
`{description}` names the model, the prompt and the file that the claims came from, whose licence they keep.
"""


def split_of(position: int) -> str:
    """Claims alternate by label, so every fifth pair goes to the test split and both splits are balanced."""
    return "test" if position // len(LABELS) % TEST_ONE_IN == TEST_ONE_IN - 1 else "train"


def check_room_for_dataset(folder: Path, claim_count: int, outputs: Outputs) -> None:
    if claim_count < TEST_ONE_IN * len(LABELS):
        raise FicClaimError(f"{claim_count} claims cannot be split 80/20. Give {TEST_ONE_IN * len(LABELS)} or more.")
    outputs.check_folder(folder, _own_files(folder))


def _own_files(folder: Path) -> set[str]:
    if not (folder / DESCRIPTION_FILE).is_file():
        return set()
    data = (f"data/{path.name}" for split in SPLITS for path in folder.glob(f"data/{split}-{'[0-9a-f]' * 12}.parquet"))
    return {DESCRIPTION_FILE, "README.md", *data}


def describe(writer: EvidenceWriter, claims_file: Path) -> dict[str, Any]:
    generator = writer.generator
    return {
        "claims_file": claims_file.name,
        "llm": generator.llm.model,
        "secondary_llm": generator.secondary_llm.model,
        "strategy": generator.prompt.name,
        "filter": writer.filter,
        "turns": generator.turns,
    }


def save_evidence_dataset(
    folder: Path, claims: Sequence[Claim], written: Sequence[Evidence], description: dict[str, Any], outputs: Outputs
) -> dict[str, int]:
    """Save the claims that got evidence, and return the size of each split."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    rows: dict[str, list[dict[str, Any]]] = {split: [] for split in SPLITS}
    for position, (claim, evidence) in enumerate(zip(claims, written, strict=True)):
        if not evidence.error:
            rows[split_of(position)].append(_row(claim, evidence))
    if not all(rows.values()):
        reason = next(evidence.error for evidence in written if evidence.error)
        raise FicClaimError(f"Too few claims got evidence: {reason}. Mend that, and run the same command again.")
    turn = pa.struct([("speaker", pa.string()), ("text", pa.string()), ("cut_off", pa.bool_())])
    texts = [(name, pa.string()) for name in ("id", "claim", "label", "reference", "evidence", "origin", "strategy")]
    schema = pa.schema([*texts, ("hints", pa.list_(pa.string())), ("transcript", pa.list_(turn))])
    # `datasets` caches by file name, so each name carries a hash of its rows.
    digests = {split: hashlib.sha256(json.dumps(rows[split]).encode()).hexdigest()[:12] for split in SPLITS}
    files = {split: f"data/{split}-{digest}.parquet" for split, digest in digests.items()}
    sizes = {split: len(rows[split]) for split in SPLITS}
    with outputs.folder(folder, _own_files(folder)) as draft:
        (draft / "data").mkdir()
        for split, name in files.items():
            pq.write_table(pa.Table.from_pylist(rows[split], schema), draft / name)
        write_text(draft / "README.md", _README.format(description=DESCRIPTION_FILE, **files))
        write_json(draft / DESCRIPTION_FILE, {"format": DATASET_FORMAT, **description, "rows": sizes, "files": files})
    return sizes


def read_description(folder: Path) -> dict[str, Any]:
    path = folder / DESCRIPTION_FILE
    if not path.is_file():
        raise FicClaimError(f"{folder}: not an evidence dataset. Make one with `evigenerate dataset`.")
    try:
        description = read_json(path)
        require_known_format(description["format"], DATASET_FORMAT, folder)
    except (ValueError, TypeError, KeyError):
        raise FicClaimError(f"{path}: the file is damaged. Make the dataset again.") from None
    return description


def load_evidence_dataset(folder: Path) -> tuple[list[Claim], list[Claim]]:
    """The training claims and the test claims, with their generated evidence."""
    import pyarrow.parquet as pq

    description = read_description(folder)
    try:
        train, test = (pq.read_table(folder / description["files"][split]).to_pylist() for split in SPLITS)
    except (OSError, ValueError, KeyError):
        raise FicClaimError(f"{folder}: a data file is missing or damaged. Make the dataset again.") from None
    return list(map(_claim, train)), list(map(_claim, test))


def _row(claim: Claim, evidence: Evidence) -> dict[str, Any]:
    return {
        "id": str(claim.id),
        "claim": claim.text,
        "label": claim.label,
        "reference": claim.reference,
        "evidence": evidence.text,
        "origin": "generated",
        "strategy": evidence.strategy,
        "hints": evidence.hints,
        "transcript": evidence.transcript,
    }


def _claim(row: dict[str, Any]) -> Claim:
    return Claim(row["claim"], row["id"], tuple(sentences_of(row["evidence"])), row["label"], row["reference"])
