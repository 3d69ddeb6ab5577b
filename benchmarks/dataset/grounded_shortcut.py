"""Can one sentence, without its story, show whether an edit is an error?

python -m benchmarks.dataset.grounded_shortcut [--grounded bundled published rules]
"""

import argparse
import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.record import record_row
from ficclaim_core.models.embedding import DEFAULT_ENCODER
from ficclaim_core.models.loading import fast_dtype, load_pretrained
from ficclaim_dataset import Recipe, build
from ficclaim_dataset.folder import open_split
from ficclaim_dataset.recipe import SPLITS
from ficclaim_dataset.tables import Row
from train_scripts.common.loop import Batch, predict, train
from train_scripts.common.settings import TrainingSettings, start_accelerator

SETTINGS = TrainingSettings(epochs=3, batch_size=16, learning_rate=1e-4)
EDITORS = ("bundled", "published", "rules")
RULE_STORIES = 1000
RESAMPLES = 500
_NEGATIVE = re.compile(r"(?i)\b(?:not|no|never)\b|n't\b")

Example = tuple[str, int]
Scorer = Callable[[Sequence[Example]], Sequence[float]]


def edited_sentences(folder: Path, split: str) -> list[Example]:
    rows = open_split(str(folder), "grounded", split)
    return [(row["sentences"][index], row["labels"][index]) for row in rows for index in row["edited_indices"]]


def auc(examples: Sequence[Example], scorer: Scorer) -> float:
    return roc_auc_score([label for _, label in examples], scorer(examples))


def fine_tuned(examples: dict[str, list[Example]], scratch: Path) -> Scorer:
    accelerator = start_accelerator(SETTINGS.seed)
    tokenizer = load_pretrained(AutoTokenizer.from_pretrained, DEFAULT_ENCODER)
    model = load_pretrained(AutoModelForSequenceClassification.from_pretrained, DEFAULT_ENCODER, num_labels=2)
    model.base_model.embeddings.requires_grad_(False)
    dtype = fast_dtype(accelerator.device)
    model.forward = torch.autocast(accelerator.device.type, dtype, enabled=dtype != torch.float32)(model.forward)

    def collate(batch: list[Example]) -> Batch:
        texts, labels = zip(*batch, strict=True)
        return {**tokenizer(list(texts), padding=True, return_tensors="pt"), "labels": torch.tensor(labels)}

    def margins(batch: Batch) -> list[float]:
        return model(**batch).logits.float().diff()[:, 0].tolist()

    def scorer(some: Sequence[Example]) -> list[float]:
        return predict(accelerator, some, collate, margins, 32, [len(text) for text, _ in some])

    lengths = [len(text) for text, _ in examples["train"]]
    validate = lambda _: auc(examples["validation"], scorer)  # noqa: E731
    train(
        accelerator, model, examples["train"], collate, SETTINGS, scratch, run_id="", validate=validate, lengths=lengths
    )
    return scorer


def word_model(examples: list[Example]) -> Scorer:
    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression())
    model.fit(*zip(*examples, strict=True))
    return lambda some: model.decision_function([text for text, _ in some])


def with_interval(examples: list[Example], scorer: Scorer) -> str:
    labels, scores = np.array([label for _, label in examples]), np.array(scorer(examples))
    samples = np.random.default_rng(0).integers(len(labels), size=(RESAMPLES, len(labels)))
    low, high = np.percentile([roc_auc_score(labels[some], scores[some]) for some in samples], [2.5, 97.5])
    return f"{roc_auc_score(labels, scores):.2f} ({low:.2f} to {high:.2f})"


def measure(recipe: Recipe, scratch: Path) -> Row:
    build(recipe, scratch / "dataset", ["grounded"])
    examples = {split: edited_sentences(scratch / "dataset", split) for split in SPLITS}
    scorers: dict[str, Scorer] = {
        "fine-tuned MiniLM": fine_tuned(examples, scratch),
        "words, logistic regression": word_model(examples["train"]),
        '"not" regex': lambda some: [float(bool(_NEGATIVE.search(text))) for text, _ in some],
        "length": lambda some: [len(text) for text, _ in some],
    }
    scores = {name: with_interval(examples["test"], scorer) for name, scorer in scorers.items()}
    return {"edits by": recipe.grounded, "test edits": len(examples["test"]), **scores}


def recipe_for(editor: str, data: Path | None) -> Recipe:
    if editor == "bundled":
        return Recipe()
    name = "public-domain" if editor == "published" else "reddit"
    stories = data_folder(data, name) / "stories" / f"{name.replace('-', '_')}.jsonl.gz"
    return Recipe(stories=[stories], grounded=editor, max_stories=RULE_STORIES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("--grounded", nargs="+", choices=EDITORS, default=EDITORS, help="the rows to measure again")
    options = parser.parse_args()
    for editor in options.grounded:
        with tempfile.TemporaryDirectory() as scratch:
            row = measure(recipe_for(editor, options.data), Path(scratch))
        record_row("grounded_shortcut", "python -m benchmarks.dataset.grounded_shortcut", "blind", row)


if __name__ == "__main__":
    main()
