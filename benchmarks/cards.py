"""Writes the cards in hub_cards/rendered from the recorded results: `python -m benchmarks.cards`.

Run it after recording a benchmark or replacing shipped weights.
"""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.record import RESULTS, ROOT
from ficclaim_core.storage.files import read_json, write_text
from ficclaim_core.storage.tables import markdown_table
from hub_cards import dataset_card
from hub_cards.artifacts import SHIPPED, read_run, weights_hash
from hub_cards.model import model_card
from train_scripts.common.hub import summarise

Section = dict[str, Any]

FICVER_CONFIGS = ("one_error", "two_errors", "five_errors")
FEVER = (
    "It learned from the train split of FEVER (Thorne et al., 2018; CC BY-SA 3.0), whose claims were labelled by its "
    "annotators. Each refuted claim was paired automatically with the most similar supported one."
)
EDITS = (
    "It learned from model-written, model-labelled edits of public-domain stories (Standard Ebooks and FairytaleQA) "
    "and of stories that a model wrote. It saw no Reddit text. The figures are the whole engine's, and a table of "
    "settings is one adapter's."
)
NEGATIONS = (
    "It learned from the train split of a bare `ficclaim build`: model-written stories, negated by rules. It saw no "
    "Reddit text. Its negations and graphs came from rules, where the paper used an LLM and CoreNLP. It finds "
    "an LLM's negations far less often than the rules'."
)
PLANTED = {
    "slips-local": "Natural slips in four books",
    "planted-local-stories": "Errors planted in short stories",
    "planted-local-novel": "Errors planted in a novel",
}


def rendered_files() -> dict[Path, str]:
    """Every generated file, with the text that it should have."""
    planted = [s for name, title in PLANTED.items() for s in _sections(name, {"default": title}, plot=name)]
    judge = {"license": "mit", "provenance": EDITS, "measured": planted, **_planted_scores()}
    corrected = _sections("evigenerate_correct", {"scores": "Refuted FEVER test claims, with gold evidence"})
    corrector = {"license": "cc-by-sa-3.0", "dataset": "fever/fever", "provenance": FEVER, "measured": corrected}
    weights = {
        "corrector": ("corrector", "evigenerate/corrector_adapter", corrector),
        "screen": ("judge", "modeling_ficver/book/weights/screen", judge),
        "judge": ("judge", "modeling_ficver/book/weights/judge", judge),
        "engine": ("engine", "modeling_ficver/book/weights", judge),
    }
    for config in FICVER_CONFIGS:
        scored = _sections("ficver-shipped", {"f1": "F1 on unseen stories"}, config=config)
        weights[config] = ("ficver", f"modeling_ficver/weights/{config}", {"provenance": NEGATIONS, "measured": scored})
    cards, shipped = {"ficclaim": _dataset_card()}, {}
    for name, (kind, folder, known) in weights.items():
        cards[name] = model_card(kind, replace(read_run(ROOT / folder, kind, summarise), **known), folder)
        # On the Hub, a link into this repository's docs would be broken.
        shipped[weights_hash(ROOT / folder)] = known | {"measured": [s | {"plot": None} for s in known["measured"]]}
    beside_weights = {ROOT / weights[config][1] / "README.md": cards.pop(config) for config in FICVER_CONFIGS}
    cards["ficver"] = beside_weights[ROOT / weights["five_errors"][1] / "README.md"]
    files = beside_weights | {SHIPPED.with_name(f"{name}.md"): card for name, card in cards.items()}
    return files | {SHIPPED: json.dumps(shipped, indent=2, ensure_ascii=False) + "\n"}


def _recorded(name: str) -> dict[str, Any]:
    return read_json(RESULTS / f"{name}.json")


def _sections(name: str, titles: dict[str, str], plot: str | None = None, **cells: str) -> list[Section]:
    """The recorded tables that `titles` names, cut to the rows with those `cells`. The first has the `plot`."""
    recorded = _recorded(name)
    sections = [
        {"title": title, "command": recorded["command"], "table": markdown_table(rows)}
        for table, title in titles.items()
        if (rows := [row for row in recorded["tables"].get(table, ()) if cells.items() <= row.items()])
    ]
    if sections and plot and (ROOT / "docs" / "images" / f"{plot}.png").exists():
        sections[0]["plot"] = f"../../docs/images/{plot}.png"
    return sections


def _planted_scores() -> dict[str, Any]:
    rows = _recorded("planted-local-stories")["tables"]["default"]
    scores = {f"whole engine: {name}": value for name, value in rows[0].items() if isinstance(value, float)}
    return {"dataset": "Errors planted in short stories", "scores": scores}


def _dataset_card() -> str:
    blind = "`grounded`: errors against harmless edits without the story, ROC-AUC (0.5 is chance)"
    measured = [
        *_sections("dataset_default", {"variety": "The variety of the stories"}),
        *_sections("grounded_shortcut", {"blind": blind}),
    ]
    return dataset_card(_recorded("dataset_default")["manifest"], measured=measured)


def main() -> None:
    for path, text in rendered_files().items():
        write_text(path, text)


if __name__ == "__main__":
    main()
