"""The paper's metrics. SARI is Thorne and Vlachos's variant: split on single spaces, and every 0/0 is 0."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from evigenerate.data.claims import REFUTES, SUPPORTS

SARI_PARTS = ("keep", "add", "delete", "final")
ROUGES = ("rouge1", "rouge2", "rougeL")
LONGEST_NGRAM = 4
RESAMPLES = 1000


def verification_metrics(labels: Sequence[str], verdicts: Sequence[str]) -> dict[str, float]:
    """Accuracy, and precision, recall and F1 averaged over the two labels. Any other verdict counts as wrong."""
    right = Counter(label for label, verdict in zip(labels, verdicts, strict=True) if label == verdict)
    precisions = [_ratio(right[name], verdicts.count(name)) for name in (SUPPORTS, REFUTES)]
    recalls = [_ratio(right[name], labels.count(name)) for name in (SUPPORTS, REFUTES)]
    return {
        "accuracy": _ratio(right.total(), len(labels)),
        "precision": fmean(precisions),
        "recall": fmean(recalls),
        "f1": fmean(map(_f1, precisions, recalls)),
    }


def correction_metrics(
    claims: Sequence[str], corrections: Sequence[str | None], references: Sequence[str]
) -> dict[str, float]:
    """SARI, ROUGE F1 and corpus BLEU, all from 0 to 1. A missing correction is scored as a copy of its claim."""
    from rouge_score.rouge_scorer import RougeScorer
    from sacrebleu import corpus_bleu

    predictions = [correction or claim for claim, correction in zip(claims, corrections, strict=True)]
    saris = [sari(old, new, [right]) for old, new, right in zip(claims, predictions, references, strict=True)]
    rouges = list(map(RougeScorer(ROUGES).score, references, predictions))
    return {
        **{f"sari_{part}": fmean(score[part] for score in saris) for part in SARI_PARTS},
        **{name: fmean(score[name].fmeasure for score in rouges) for name in ROUGES},
        "bleu": corpus_bleu(predictions, [list(references)], force=True).score / 100,
    }


def share_interval(outcomes: Sequence[bool]) -> str:
    """The 95% Wilson interval of the share that are true, as tables show it."""
    from scipy.stats import binomtest

    low, high = binomtest(sum(outcomes), len(outcomes)).proportion_ci(method="wilson")
    return f"{low:.2f} to {high:.2f}"


def mean_interval(scores: Sequence[float]) -> str:
    """The 95% bootstrap interval of their mean, as tables show it."""
    import numpy as np

    chance = np.random.default_rng(0)
    low, high = np.percentile([chance.choice(scores, len(scores)).mean() for _ in range(RESAMPLES)], [2.5, 97.5])
    return f"{low:.2f} to {high:.2f}"


def rounded(scores: dict[str, float]) -> dict[str, float]:
    """As tables show them."""
    return {name: round(score, 3) for name, score in scores.items()}


def sari(source: str, prediction: str, references: Sequence[str]) -> dict[str, float]:
    by_length = [_sari_of_ngrams(source, prediction, references, size) for size in range(1, LONGEST_NGRAM + 1)]
    keep, add, delete = map(fmean, zip(*by_length, strict=True))
    return {"keep": keep, "add": add, "delete": delete, "final": (keep + add + delete) / 3}


def _sari_of_ngrams(source: str, prediction: str, references: Sequence[str], size: int) -> tuple[float, float, float]:
    before = _ngrams([source] * len(references), size)
    after = _ngrams([prediction] * len(references), size)
    wanted = _ngrams(references, size)
    rightly_kept = before & after & wanted
    keep = _f1(_mean_share(rightly_kept, before & after), _mean_share(rightly_kept, before & wanted))
    added, to_add = set(after) - set(before), set(wanted) - set(before)
    add = _f1(_ratio(len(added & to_add), len(added)), _ratio(len(added & to_add), len(to_add)))
    return keep, add, _mean_share(before - after - wanted, before - after)


def _ngrams(texts: Sequence[str], size: int) -> Counter[tuple[str, ...]]:
    split = [text.lower().split(" ") for text in texts]
    return Counter(tuple(words[first : first + size]) for words in split for first in range(len(words) - size + 1))


def _mean_share(part: Counter[tuple[str, ...]], whole: Counter[tuple[str, ...]]) -> float:
    return _ratio(sum(part[gram] / count for gram, count in whole.items()), len(whole))


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _f1(precision: float, recall: float) -> float:
    return _ratio(2 * precision * recall, precision + recall)
