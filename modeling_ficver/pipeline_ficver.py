"""`pipeline("plot-hole-detection")`, with the default engine's model or any other FicVer."""

from collections.abc import Iterable, Mapping, Sized
from typing import Any, cast

from transformers import Pipeline

from ficclaim_core.errors import FicClaimError
from ficclaim_core.text.document import Sentence
from modeling_ficver.book.modeling import FicVerBookModel
from modeling_ficver.book.suspects import Suspect
from modeling_ficver.configuration_ficver import DetectorConfig
from modeling_ficver.inference import find_evidence, score_story
from modeling_ficver.processing_ficver import FicVerProcessor, StoryInput, refuse_bare_sentences, story_sentences
from modeling_ficver.windows import Scores

TASK = "plot-hole-detection"


class PlotHolePipeline(Pipeline):
    """Text or a row in; out, the flagged sentences in story order, each with its offsets, score and evidence."""

    _load_processor = _load_image_processor = _load_video_processor = False
    _load_feature_extractor = _load_tokenizer = False

    def __init__(self, model: Any, **options: Any) -> None:
        self.is_for_books = isinstance(model, FicVerBookModel)
        if not self.is_for_books and not isinstance(model.config, DetectorConfig):
            raise FicClaimError(f"{TASK} got a {model.config.model_type} model. Give a FicVer model or a baseline.")
        super().__init__(model, **options)
        if not self.is_for_books:
            self.story_processor = FicVerProcessor(model.config)

    def __call__(self, inputs: Any, **options: Any) -> Any:
        """One story gives a list of flags, and several stories give a list of those.

        Args:
            inputs: A story's text, a dataset's row, or a list or a dataset of those.
            options: `threshold` stands in for the model's own, and 0 gives every sentence.
        """
        if isinstance(inputs, Sized) and not isinstance(inputs, str | bytes | Mapping):
            inputs = list(cast(Iterable[StoryInput], inputs))
            if not inputs:
                return []
            refuse_bare_sentences(inputs)
        # The windows of one story are batched, but transformers cannot pad graphs to batch several stories.
        options |= {"batch_size": 1, "num_workers": 0}
        return super().__call__(inputs, **options)

    def save_pretrained(self, save_directory: Any, **options: Any) -> None:
        """Saves the model alone. A `custom_pipelines` entry would make every later load ask to trust remote code."""
        self.model.save_pretrained(save_directory, **options)

    def _sanitize_parameters(self, threshold: float | None = None, **_: Any) -> tuple[dict, dict, dict]:
        return {}, {}, {} if threshold is None else {"threshold": threshold}

    def preprocess(self, story: StoryInput) -> dict[str, Any]:
        return {"sentences": story_sentences(story)}

    def _forward(self, inputs: dict[str, Any]) -> dict[str, Any]:
        if self.is_for_books:
            return inputs | {"suspects": self.model(inputs["sentences"])}
        texts = [sentence.text for sentence in inputs["sentences"]]
        return inputs | {"scores": score_story(self.model, self.story_processor, texts)}

    def postprocess(self, outputs: dict[str, Any], threshold: float | None = None) -> list[dict[str, Any]]:
        sentences: list[Sentence] = outputs["sentences"]
        threshold = self.model.config.threshold if threshold is None else threshold
        if self.is_for_books:
            return _flags(sentences, [one for one in outputs["suspects"] if one.confidence >= threshold])
        scores: Scores = outputs["scores"]
        flagged = [index for index, score in enumerate(scores.probabilities) if score > threshold or not threshold]
        evidence = find_evidence(self.story_processor, [sentence.text for sentence in sentences], scores, flagged)
        return [
            _describe(sentences, index)
            | {"score": float(scores.probabilities[index])}
            | {"evidence": _describe(sentences, evidence[index]) if index in evidence else None}
            for index in flagged
        ]


def _flags(sentences: list[Sentence], suspects: list[Suspect]) -> list[dict[str, Any]]:
    """One for each sentence, from its surest suspect. `suspects` come surest first."""
    surest = {suspect.passage: suspect for suspect in reversed(suspects)}
    return [
        _describe(sentences, index) | {"score": one.confidence, "evidence": _describe(sentences, one.evidence)}
        for index, one in sorted(surest.items())
    ]


def _describe(sentences: list[Sentence], index: int) -> dict[str, Any]:
    span = sentences[index].span
    return {"index": index, "sentence": span.quote, "start": span.start, "end": span.end}
