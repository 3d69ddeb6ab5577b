"""Sheets on which people rank evidence without knowing which setting wrote it, and the report on their ranks."""

import logging
import random
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from statistics import correlation, fmean
from typing import Any

from evigenerate.data.dataset import load_evidence_dataset, read_description
from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.cache import cache_key
from ficclaim_core.storage.files import json_text, read_json, read_lines, read_text
from ficclaim_core.storage.outputs import Outputs
from ficclaim_core.storage.tables import BOM, csv_table, read_table
from ficclaim_core.storage.versions import require_known_format

logger = logging.getLogger(__name__)

CRITERIA = ("conciseness", "usefulness", "clarity")
KEY_FORMAT = 1
CLAIMS_ON_A_SHEET = 150

Ranks = dict[tuple[str, int], dict[str, float]]
"""One person's ranks: for a criterion and a claim's number, each setting's rank."""


def key_path(sheet: Path) -> Path:
    return sheet.with_suffix(".key.json")


def export_sheet(
    datasets: Sequence[Path], sheet: Path, count: int = CLAIMS_ON_A_SHEET, seed: int = 0, force: bool = False
) -> int:
    """Write the sheet and its key, and return the number of claims on it."""
    outputs, key_file = Outputs(datasets, force), key_path(sheet)
    outputs.check([sheet, key_file])
    settings: dict[str, dict[str, str]] = {}
    for folder in datasets:
        about = read_description(folder)
        name = f"{about['llm']}, {about['strategy']}, {about['filter']}"
        claims = [claim for split in load_evidence_dataset(folder) for claim in split]
        evidence = {claim.text: " ".join(claim.evidence or ()) for claim in claims}
        settings[f"{name} ({folder})" if name in settings else name] = evidence
    shared = sorted(set.intersection(*map(set, settings.values())))
    if len(settings) < 2 or not shared or count < 1:
        raise FicClaimError("There is nothing to rank. Give two or more datasets that were made from the same claims.")
    rows: list[list[str]] = []
    chance, items = random.Random(seed), {}
    chosen = chance.sample(shared, min(count, len(shared)))
    for number, claim in enumerate(chosen, start=1):
        for name in chance.sample(list(settings), len(settings)):
            # The hash ties a row to this key, and the letters keep spreadsheets from reading a number or a date.
            item = f"item{len(rows) + 1}-{cache_key(claim, settings[name][claim])[:4]}"
            items[item] = {"claim": number, "setting": name}
            rows.append([item, claim, settings[name][claim], *[""] * len(CRITERIA)])
    key = json_text({"format": KEY_FORMAT, "items": items})
    # People may hold copies of the earlier sheet, and their ranks mean nothing without its key.
    if not force and key_file.exists() and read_text(key_file) not in ("", key):
        raise FicClaimError(f"{key_file}: already exists, as another sheet's key. Choose another name, or add --force.")
    outputs.write(key_file, key)
    outputs.write(sheet, BOM + csv_table([["item", "claim", "evidence", *CRITERIA], *rows]))
    return len(chosen)


def report_ranks(sheets: Sequence[Path], key: Path) -> dict[str, list[dict[str, Any]]]:
    """Each setting's mean rank, and how far the people agree. A claim counts once all its evidence is ranked."""
    items = _read_key(key)
    people = [_read_sheet(sheet, items) for sheet in dict.fromkeys(sheets)]
    ranks: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for person in people:
        for (criterion, _), ranked in person.items():
            for setting, rank in ranked.items():
                ranks[setting][criterion].append(rank)
    rows = [
        {"setting": setting, **{name: _mean(ranks[setting][name]) for name in CRITERIA}}
        for setting in sorted(ranks, key=lambda setting: fmean(r for some in ranks[setting].values() for r in some))
    ]
    return {"Mean rank (1 is best)": rows, "Agreement": [_agreement(people, name) for name in CRITERIA]}


def _agreement(people: list[Ranks], criterion: str) -> dict[str, Any]:
    groups = sorted({group for person in people for group in person if group[0] == criterion})
    concordances, correlations = [], []
    for group in groups:
        rankings = [[rank for _, rank in sorted(person[group].items())] for person in people if group in person]
        if len(rankings) < 2:
            continue
        # Kendall's W, corrected for ties: the spread of the mean ranks over the mean spread of each person's.
        if spread := fmean(map(_spread, rankings)):
            concordances.append(_spread([fmean(ranks) for ranks in zip(*rankings, strict=True)]) / spread)
        correlations += [correlation(*pair) for pair in combinations(filter(_spread, rankings), 2)]
    return {
        "criterion": criterion,
        "claims ranked": len(groups),
        "by several people": len(concordances),
        "Kendall's W": _mean(concordances),
        "Spearman's rho": _mean(correlations),
    }


def _read_key(path: Path) -> dict[str, dict[str, Any]]:
    try:
        key = read_json(path)
        require_known_format(key["format"], KEY_FORMAT, path)
        return {item: {"claim": about["claim"], "setting": about["setting"]} for item, about in key["items"].items()}
    except (ValueError, TypeError, KeyError, AttributeError):
        raise FicClaimError(f"{path}: not a sheet's key. Give the .key.json file that came with the sheet.") from None


def _read_sheet(path: Path, items: dict[str, dict[str, Any]]) -> Ranks:
    from scipy.stats import rankdata

    size = len({about["setting"] for about in items.values()})
    given: Ranks = defaultdict(dict)
    for line, row in read_table(read_lines(path), str(path), ("item",)):
        place = f"{path}, line {line}"
        if isinstance(row, str):
            raise FicClaimError(f"{place}: {row}")
        if not (about := items.get(row["item"].strip().lower())):
            raise FicClaimError(f"{place}: {row['item']!r} is not in the key. Give the key that came with this sheet.")
        for criterion in CRITERIA:
            if cell := row.get(criterion, "").strip():
                rank, ranked = _rank(cell, size, place), given[criterion, about["claim"]]
                if ranked.setdefault(about["setting"], rank) != rank:
                    raise FicClaimError(f"{place}: {row['item']} is ranked twice. Keep one row.")
    whole = {group: ranked for group, ranked in given.items() if len(ranked) == size}
    if not whole:
        raise FicClaimError(f"{path}: no claim is ranked. Fill in {', '.join(CRITERIA)} for every row of a claim.")
    if len(whole) < len(given):
        logger.warning(f"{path}: left out {len(given) - len(whole)} rankings in which a row of the claim is blank.")
    return {group: dict(zip(r, rankdata(list(r.values())).tolist(), strict=True)) for group, r in whole.items()}


def _rank(cell: str, size: int, place: str) -> float:
    with suppress(ValueError):
        if 1 <= (rank := float(cell.replace(",", "."))) <= size:
            return rank
    raise FicClaimError(f"{place}: {cell!r} is not a rank. Give a number from 1 (best) to {size}.")


def _spread(ranks: Sequence[float]) -> float:
    return sum((rank - fmean(ranks)) ** 2 for rank in ranks)


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 3) if values else None
