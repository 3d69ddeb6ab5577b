"""How often the default engine's first stage puts an error's evidence among a sentence's 20 candidates.

python -m benchmarks.engine.candidate_recall DATA
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.engine.planted_cases import PlantedStory, load_planted, touches
from benchmarks.record import record
from ficclaim_core.models.embedding import Embedder, nearest
from ficclaim_core.readers import document_from_text
from plotcheck.local.candidates import MOST_CANDIDATES
from plotcheck.local.cascade import Cascade
from plotcheck.local.engine import SHIPPED_WEIGHTS
from plotcheck.local.story import Story


def recall(stories: list[PlantedStory]) -> dict[str, Any]:
    cascade, embedder, hits = Cascade(SHIPPED_WEIGHTS), Embedder(), []
    for planted in stories:
        story = Story(document_from_text(planted.text("broken")).sentences)
        stages = (cascade.pairing.candidates(story), cascade.shortlist(story))
        vectors = embedder.embed([sentence.text for sentence in story.sentences])
        alike = nearest(vectors, vectors, MOST_CANDIDATES + 1)
        for case in planted.cases:
            passage, *evidence = (
                {i for i, s in enumerate(story.sentences) if touches(s.span, planted.moved(bounds, "broken"))}
                for bounds in (case["passage"], *case["evidence"])
            )
            wanted = set().union(*evidence) - passage
            found = [any(passage & set(c[:2]) and wanted & set(c[:2]) for c in stage) for stage in stages]
            hits.append([*found, any(wanted.intersection(alike[index]) for index in passage)])
    columns = ("among the 20 candidates (%)", "passed on to the screen (%)", "trivial: among the 20 most similar (%)")
    return {"errors": len(hits), **dict(zip(columns, (100 * np.mean(hits, axis=0)).round(1).tolist(), strict=True))}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with stories/, novels/ and planted/")
    data = parser.parse_args().data
    rows = [
        {"cases": name, **recall(load_planted(data, data / "planted" / f"{name}.jsonl"))}
        for name in ("stories", "novel")
    ]
    record("candidate-recall", "python -m benchmarks.engine.candidate_recall DATA", {"recall": rows})
    print(*rows, sep="\n")
