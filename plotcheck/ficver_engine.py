"""The engine behind `--model`: a trained FicVer flags the passages."""

from collections.abc import Sequence
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.models.loading import best_device
from ficclaim_core.text.document import Sentence
from modeling_ficver import FicVerProcessor
from modeling_ficver.inference import find_evidence, load_detector, score_story, use_fast_dtype
from plotcheck.engine import Fact
from plotcheck.findings import Finding, Report
from plotcheck.local.facts import read_facts

# Doubtful findings reach down to this share of the model's threshold.
DOUBTFUL_SHARE = 0.25
_SHORTCUT_NOTE = (
    "FicVer finds what its training errors looked like. One trained on negated sentences also flags harmless denials, "
    "and misses changed names, numbers and colours."
)


class FicVerEngine:
    def __init__(self, model_dir: str | Path) -> None:
        self.model = load_detector(model_dir).to(best_device())
        if getattr(self.model.config, "baseline", None) == "llm":
            raise FicClaimError(f"{model_dir}: holds the LLM baseline, which has no weights. Use --llm MODEL instead.")
        use_fast_dtype(self.model)
        self.processor = FicVerProcessor(self.model.config)
        self.default_min_confidence: float = self.model.config.threshold

    def check(self, sentences: Sequence[Sentence]) -> Report:
        texts = [sentence.text for sentence in sentences]
        scores = score_story(self.model, self.processor, texts)
        floor = DOUBTFUL_SHARE * self.default_min_confidence
        flagged = [index for index, probability in enumerate(scores.probabilities) if probability > floor]
        evidence = find_evidence(self.processor, texts, scores, flagged)
        chosen = (
            "the sentence that it points at" if scores.evidence is not None else "the most closely related sentence"
        )
        explanation = f"FicVer scores this sentence as at odds with the story. The evidence is {chosen}."
        # Two sentences that flag each other are one contradiction, and the likelier error is its passage.
        findings: dict[frozenset[int], int] = {}
        for index in sorted(evidence, key=lambda index: (scores.probabilities[index], index)):
            findings[frozenset((index, evidence[index]))] = index
        report = Report(notes=self._notes(len(sentences)))
        for index in sorted(findings.values()):
            confidence, quoted = float(scores.probabilities[index]), (sentences[evidence[index]].span,)
            report.findings.append(Finding("other", confidence, explanation, None, sentences[index].span, quoted))
        return report

    def facts(self, sentences: Sequence[Sentence]) -> list[Fact]:
        return read_facts(sentences)

    def _notes(self, length: int) -> list[str]:
        window = self.model.config.max_sentences
        windowed = f"The model read overlapping windows of {window} sentences, and compared none further apart."
        return [_SHORTCUT_NOTE] if length <= window else [_SHORTCUT_NOTE, windowed]
