"""Small inputs for plotcheck's judges and engine."""

import json
import shutil

from plotcheck.local.engine import SHIPPED_WEIGHTS
from tests.support.claim_models import write_rows


def write_pairs(path, count=13):
    rows = [
        {
            "earlier": "Tom had a sister.",
            "later": "Mara is red" + " the ship" * number,
            "kind": (None, "object")[number % 2],
        }
        for number in range(count)
    ]
    return write_rows(path, rows)


def save_engine(folder, adapter):
    """The shipped ranker and matcher, with `adapter` as both judges."""
    shutil.copytree(SHIPPED_WEIGHTS / "matcher", folder / "matcher")
    for name in ("screen", "judge"):
        shutil.copytree(adapter, folder / name)
    shutil.copy(SHIPPED_WEIGHTS / "ranker.safetensors", folder)
    calibration = {"prior": 0, "screen": 0, "judge": 1, "bias": -9, "min_confidence": 0.5}
    (folder / "calibration.json").write_text(json.dumps(calibration), "utf-8")
    return folder
