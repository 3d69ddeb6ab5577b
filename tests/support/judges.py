"""Small inputs for plotcheck's judges and engine."""

import shutil
from pathlib import Path

from modeling_ficver.book.modeling import SHIPPED_WEIGHTS
from tests.support.claim_models import write_rows

FORMAT_2 = Path(__file__).parents[1] / "fixtures" / "engine" / "format-2"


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
    """Weights of format 2, with `adapter` as both judges."""
    shutil.copytree(FORMAT_2, folder, dirs_exist_ok=True)
    shutil.copytree(SHIPPED_WEIGHTS / "matcher", folder / "matcher")
    for name in ("screen", "judge"):
        shutil.copytree(adapter, folder / name)
    return folder
