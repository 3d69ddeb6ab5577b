"""Every stage as a Transformers pipeline, and one that joins them. Importing this module registers their tasks."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, fields, replace
from itertools import islice
from typing import Any

from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoModelForSequenceClassification, Pipeline
from transformers.pipelines import PIPELINE_REGISTRY

import evigenerate.verification.modeling_verifier  # noqa: F401 (registers the class)
from evigenerate.checker import ClaimChecker
from evigenerate.config import DEFAULT_LLM, CheckerConfig, as_llm
from evigenerate.correction.correctors import T5Corrector
from evigenerate.correction.t5 import DEFAULT_BASE, DEFAULT_CORRECTOR, reads_masked_claims
from evigenerate.data.claims import Claim, as_claim
from evigenerate.generation.evidence import Evidence, EvidenceGenerator
from evigenerate.generation.filters import DEFAULT_FILTER, filter_evidence
from evigenerate.verification.verifiers import ModelVerifier, open_verifier
from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM, llm_from_model
from ficclaim_core.models.nli import DEFAULT_NLI, NLIScorer

ITEMS_PER_BATCH = 64


class _Stage(Pipeline):
    """A stage's model works on whole texts, so `_forward` takes a batch of them and pads it by itself.

    `model` is a Transformers model or an `LLM`. An option may be given when the pipeline is made or when it is called.
    """

    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False
    options: tuple[str, ...] = ()
    returns: tuple[str, ...] = ()
    """The fields of a result, if not all."""
    _prepared: tuple[dict[str, Any], Any] | None = None

    def __init__(self, model: Any, tokenizer: Any = None, task: str = "", **options: Any) -> None:
        options.pop("local_files_only", None)
        if not isinstance(model, LLM):
            super().__init__(model, tokenizer, task=task, **options)
            return
        # Pipeline's own set-up moves weights to a device, and an endpoint has none.
        self.model, self.tokenizer, self.task = model, None, task
        self._batch_size = options.pop("batch_size", None)
        options.pop("dtype", None)
        self._forward_params = self._sanitize_parameters(**options)[1]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.model.model!r})" if isinstance(self.model, LLM) else super().__repr__()

    def __call__(self, inputs: Any, batch_size: int | None = None, **options: Any) -> Any:
        """One result for one input, a list for a list or a tuple, and an iterator for a dataset or a generator.

        Args:
            inputs: A text, a mapping with `claim` and perhaps `evidence` and `id`, or many of them.
            batch_size: How many are worked on together.
            options: Those that the class lists, each as in `evigenerate.config.CheckerConfig`.
        """
        options = self._forward_params | self._sanitize_parameters(**options)[1]
        is_one = isinstance(inputs, str | Mapping) or not isinstance(inputs, Iterable)
        results = self._run([inputs] if is_one else inputs, batch_size or self._batch_size or ITEMS_PER_BATCH, options)
        if is_one:
            return next(results)
        return list(results) if isinstance(inputs, list | tuple) else results

    def _run(self, inputs: Iterable[Any], batch_size: int, options: dict[str, Any]) -> Iterator[dict[str, Any]]:
        # What is prepared holds loaded models, so it is kept while the options stay the same. Sources are read anew.
        if self._prepared is None or self._prepared[0] != options or options.get("sources"):
            self._prepared = (options, self._prepare(**options))
        work = self._prepared[1]
        items = map(self.preprocess, inputs)
        while batch := list(islice(items, batch_size)):
            yield from map(self.postprocess, self._forward(batch, work))

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        if unknown := sorted(set(options) - set(self.options)):
            raise TypeError(f"{type(self).__name__} has no option {unknown[0]!r}. It has: {', '.join(self.options)}.")
        return {}, options, {}

    @abstractmethod
    def _prepare(self, **options: Any) -> Any:
        """What `_forward` needs for every batch of one call: unless that is overridden, a `ClaimChecker`."""

    def preprocess(self, item: Any) -> Any:
        return as_claim(item)

    def _forward(self, items: list[Any], work: Any) -> list[Any]:
        return work.check(items)

    def postprocess(self, result: Any) -> dict[str, Any]:
        return {name: value for name, value in asdict(result).items() if name in self.returns or not self.returns}

    def _llm(self) -> LLM:
        return self.model if isinstance(self.model, LLM) else llm_from_model(self.model, self._required_tokenizer())

    def _verifier(self, labels: Mapping[str, str] | None) -> Any:
        if isinstance(self.model, LLM):
            return open_verifier("llm", self.model)
        return ModelVerifier(NLIScorer.from_model(self.model, self._required_tokenizer(), labels))

    def _required_tokenizer(self) -> Any:
        if self.tokenizer is None:
            raise FicClaimError("The model came without its tokenizer. Pass tokenizer= as well.")
        return self.tokenizer


class EvidencePipeline(_Stage):
    """`evigenerate-evidence`: a claim in; `text`, `hints` and `transcript` out. Given `evidence` enters the prompt."""

    options = ("strategy", "prompts", "secondary_llm", "turns")

    def _prepare(self, **options: Any) -> EvidenceGenerator:
        return CheckerConfig(**options).writer(self._llm()).generator

    def _forward(self, claims: list[Claim], generator: EvidenceGenerator) -> list[Evidence]:
        return generator.generate([claim.text for claim in claims], [claim.evidence or () for claim in claims])


class FilterPipeline(_Stage):
    """`evigenerate-filter`: a text or a result of `evigenerate-evidence` in; the same with a shorter `text` out."""

    options = ("filter", "secondary_llm")

    def preprocess(self, item: Any) -> Evidence:
        row: Any = {"text": item} if isinstance(item, str) else item
        if not isinstance(row, Mapping) or not isinstance(row.get("text"), str):
            raise FicClaimError("There is nothing to filter. Give a text, or a result of evigenerate-evidence.")
        return replace(Evidence(""), **{field.name: row[field.name] for field in fields(Evidence) if field.name in row})

    def _prepare(self, **options: Any) -> tuple[str, LLM, LLM | None]:
        return options.get("filter", DEFAULT_FILTER), self._llm(), as_llm(options.get("secondary_llm"))

    def _forward(self, generated: list[Evidence], work: tuple[str, LLM, LLM | None]) -> list[Evidence]:
        return filter_evidence(work[0], generated, *work[1:])


class VerificationPipeline(_Stage):
    """`evigenerate-verify`: `claim` and `evidence` in; `verdict`, `confidence` and the decisive sentence out."""

    options = ("binary", "labels")
    returns = ("id", "claim", "verdict", "confidence", "evidence", "error")

    def _prepare(self, **options: Any) -> ClaimChecker:
        return ClaimChecker(self._verifier(options.get("labels")), binary=options.get("binary", False))


class CorrectionPipeline(_Stage):
    """`evigenerate-correct`: `claim` and `evidence` in; the claim itself, a re-verified `correction` or None out."""

    options = ("verifier", "masked")
    returns = ("id", "claim", "verdict", "correction", "error")

    def _prepare(self, **options: Any) -> ClaimChecker:
        if isinstance(self.model, LLM):
            checker = CheckerConfig(llm=self.model, verifier=options.get("verifier"), corrector="llm").build()
        else:
            masked = options.get("masked", getattr(self.model.config, "reads_masked_claims", True))
            corrector = T5Corrector.from_model(self.model, self._required_tokenizer(), masked)
            checker = CheckerConfig(verifier=options.get("verifier"), corrector=corrector).build()
        return replace(checker, writer=None, explain=False)


class EviGeneratePipeline(_Stage):
    """`evigenerate`: a claim in, a checked claim out. `model` is the verifier; the options are `CheckerConfig`'s."""

    options = tuple(field.name for field in fields(CheckerConfig) if field.name != "verifier")

    def _prepare(self, **options: Any) -> ClaimChecker:
        if isinstance(self.model, LLM):
            options.setdefault("llm", self.model)
        return CheckerConfig(verifier=self._verifier(options.get("labels")), **options).build()


class _AutoCorrector:
    """Loads a corrector with the note of whether it wants masks. The default base gets the shipped adapter."""

    @staticmethod
    def from_pretrained(name: str, **options: Any) -> Any:
        name = str(DEFAULT_CORRECTOR) if name == DEFAULT_BASE else name
        model = AutoModelForSeq2SeqLM.from_pretrained(name, **options)
        model.config.reads_masked_claims = reads_masked_claims(name)
        return model


def _register(task: str, stage: type[_Stage], loader: type, default: str) -> None:
    PIPELINE_REGISTRY.register_pipeline(task, stage, loader, default={"model": (default, "main")}, type="text")
    # These pipelines need the installed package, so `save_pretrained` must not write them out as remote code.
    del stage._registered_impl


_register("evigenerate-evidence", EvidencePipeline, AutoModelForCausalLM, DEFAULT_LLM)
_register("evigenerate-filter", FilterPipeline, AutoModelForCausalLM, DEFAULT_LLM)
_register("evigenerate-verify", VerificationPipeline, AutoModelForSequenceClassification, DEFAULT_NLI)
_register("evigenerate-correct", CorrectionPipeline, _AutoCorrector, DEFAULT_BASE)
_register("evigenerate", EviGeneratePipeline, AutoModelForSequenceClassification, DEFAULT_NLI)
