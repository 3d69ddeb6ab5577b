"""What every run is compared with: a regex, and a word classifier that never sees the story."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from modeling_ficver.modeling_baselines import NOT
from modeling_ficver.windows import Scores
from train_scripts.ficver import metrics
from train_scripts.ficver.data import Example


def regex_figures(examples: Sequence[Example]) -> dict[str, Any]:
    scores = [Scores(np.array([float(bool(NOT.search(text))) for text in each.sentences])) for each in examples]
    return {"name": "regex", **metrics.all_figures(examples, scores, 0.5)}


class TfidfBaseline:
    """Logistic regression on one sentence's words and pairs of words, or on its `features`, with a threshold from
    `validation`.
    """

    def __init__(
        self, train: Sequence[Example], validation: Sequence[Example], features: Callable[[str], Any] | None = None
    ) -> None:
        labelled = {pair: None for each in train for pair in zip(each.sentences, each.labels.tolist(), strict=True)}
        words = TfidfVectorizer(token_pattern=r"n't|\w+?(?=n't)|\w+|[^\w\s]", ngram_range=(1, 2), sublinear_tf=True)
        if features:
            words = TfidfVectorizer(analyzer=features)
        self._model = make_pipeline(words, LogisticRegression(C=3, solver="liblinear"))
        self._model.fit(*zip(*labelled, strict=True))
        self._threshold = metrics.best_threshold(validation, self._scores(validation))

    def figures(self, examples: Sequence[Example]) -> dict[str, Any]:
        return metrics.all_figures(examples, self._scores(examples), self._threshold)

    def _scores(self, examples: Sequence[Example]) -> list[Scores]:
        texts = list({text: None for each in examples for text in each.sentences})
        known = dict(zip(texts, self._model.predict_proba(texts)[:, 1], strict=True))
        return [Scores(np.array([known[text] for text in each.sentences])) for each in examples]
