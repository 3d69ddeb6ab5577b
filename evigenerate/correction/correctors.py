"""Stage 4: a refuted claim is rewritten, and the rewrite is offered only if the verifier then supports it."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from evigenerate.correction.masking import corrector_evidence, corrector_input, heuristic_mask
from evigenerate.correction.t5 import DEFAULT_CORRECTOR, load_corrector, reads_masked_claims
from evigenerate.text import WORD, content_words, readable, stems, words_of
from evigenerate.verification.verifiers import ALONE, WITH_EVIDENCE, Case, Verifier
from ficclaim_core.llm import LLM
from ficclaim_core.models.batching import compute_cached
from ficclaim_core.models.loading import batches_by_length, model_fingerprint
from ficclaim_core.storage.cache import DiskCache
from ficclaim_core.text.lexicon import NEGATIONS
from ficclaim_core.text.tagging import tag_sentence

NO_CORRECTOR = "none"
BEAMS_BY_ATTEMPT = (1, 4)
TOKENS_PER_BATCH = 3072
TOKENS_BEYOND_THE_CLAIM = 24
EVIDENCE_WORDS_FOR_AN_LLM = 1000
LEAST_KEPT = 0.4
CACHE_FORMAT = 1


class Corrector(ABC):
    reads_evidence = True
    attempts = 1

    @abstractmethod
    def propose(self, cases: Sequence[Case], attempt: int = 0) -> list[list[str]]:
        """Rewrites of each claim, best first and not yet verified. A later attempt searches more widely."""

    def correct(self, cases: Sequence[Case], verifier: Verifier) -> list[str | None]:
        """For each claim, the first small rewrite that `verifier` is sure of, by the same evidence, or None."""
        corrections: list[str | None] = [None] * len(cases)
        tried = [{_essence(claim)} for claim, _ in cases]
        for attempt in range(self.attempts):
            waiting = [index for index, correction in enumerate(corrections) if correction is None]
            proposals = self.propose([cases[index] for index in waiting], attempt)
            queues = {
                index: filter(partial(self._keeps_the_rest, *cases[index]), _untried(texts, tried[index]))
                for index, texts in zip(waiting, proposals, strict=True)
            }
            while heads := {index: text for index, queue in queues.items() if (text := next(queue, None))}:
                predictions = verifier.predict([(text, cases[index][1]) for index, text in heads.items()])
                for (index, text), prediction in zip(heads.items(), predictions, strict=True):
                    if prediction.probability >= verifier.calibration.threshold:
                        corrections[index] = text
                        del queues[index]
        return corrections

    def _keeps_the_rest(self, claim: str, evidence: Sequence[str], rewrite: str) -> bool:
        """Any true sentence passes verification. A correction is an edit, whose new words come from the evidence."""
        if SequenceMatcher(None, _essence(claim), _essence(rewrite)).ratio() < LEAST_KEPT:
            return False
        if not self.reads_evidence:
            return True
        known = _lemmas(" ".join(evidence))
        added = _lemmas(rewrite) - _lemmas(claim)
        # Where the evidence has the claim's verb too, the false part is who did it, or to what.
        swaps_verb = added & _lemmas(rewrite, "VB") and (_lemmas(claim, "VB") - _lemmas(rewrite)) & known
        return added <= known and not swaps_verb


class T5Corrector(Corrector):
    """It reads the hundred words of evidence that share most with the claim. Its weights load on a cache miss."""

    attempts = len(BEAMS_BY_ATTEMPT)

    def __init__(self, name: str | Path = DEFAULT_CORRECTOR) -> None:
        self.name, self.masked = name, reads_masked_claims(name)
        self._fingerprint: str | None = model_fingerprint(name)
        self._cache = DiskCache("corrections")

    @classmethod
    def from_model(cls, model: Any, tokenizer: Any, masked: bool) -> "T5Corrector":
        """A corrector around a loaded model. Nothing is cached."""
        corrector = cls()
        corrector.__dict__.update(_loaded=(model, tokenizer), masked=masked, _fingerprint=None)
        return corrector

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        return load_corrector(self.name)

    def propose(self, cases: Sequence[Case], attempt: int = 0) -> list[list[str]]:
        beams = BEAMS_BY_ATTEMPT[attempt]
        read = [(readable(claim), corrector_evidence(claim, evidence)) for claim, evidence in cases]
        lengths = {pair: len(words_of(" ".join(pair))) for pair in read}
        written = compute_cached(
            read,
            lambda pairs: (json.dumps(texts).encode() for texts in self._generate(pairs, beams)),
            cache=self._cache if self._fingerprint else None,
            identity=(CACHE_FORMAT, self._fingerprint, beams),
            batches=lambda pairs: batches_by_length([lengths[pair] for pair in pairs], TOKENS_PER_BATCH // beams),
            label="Correcting claims",
        )
        return list(map(json.loads, written))

    def _generate(self, pairs: list[tuple[str, str]], beams: int) -> list[list[str]]:
        model, tokenizer = self._loaded
        inputs = [corrector_input(heuristic_mask(*pair) if self.masked else pair[0], pair[1]) for pair in pairs]
        limits = [len(ids) + TOKENS_BEYOND_THE_CLAIM for ids in tokenizer([pair[0] for pair in pairs])["input_ids"]]
        rows = model.generate(
            **tokenizer(inputs, padding=True, return_tensors="pt", verbose=False).to(model.device),
            max_new_tokens=max(limits),
            do_sample=False,
            num_beams=beams,
            num_return_sequences=beams,
        ).tolist()
        proposals = []
        for index, (pair, limit) in enumerate(zip(pairs, limits, strict=True)):
            ended = [row for row in rows[index * beams : (index + 1) * beams] if tokenizer.eos_token_id in row[:limit]]
            texts = tokenizer.batch_decode(ended, skip_special_tokens=True) if ended else []
            proposals.append([_respelled(text, " ".join(pair), tokenizer) for text in texts])
        return proposals


class LLMCorrector(Corrector):
    """The LLM's own correction."""

    def __init__(self, llm: LLM, reads_evidence: bool = True) -> None:
        self.llm, self.reads_evidence = llm, reads_evidence

    def propose(self, cases: Sequence[Case], attempt: int = 0) -> list[list[str]]:
        replies = self.llm.chat([self._prompt(*case) for case in cases], max_tokens=400, label="Correcting claims")
        return [[_bare(reply.text)] if reply.ok else [] for reply in replies]

    def _prompt(self, claim: str, evidence: Sequence[str]) -> str:
        shown = corrector_evidence(claim, evidence, EVIDENCE_WORDS_FOR_AN_LLM) if self.reads_evidence else ""
        return (shown and f'Evidence: "{shown}"\n') + (
            f'False claim: "{readable(claim)}"\n'
            "Change as few words as you can to make it true. Reply with the corrected claim alone."
        )


def open_corrector(name: str | None, llm: LLM) -> Corrector | None:
    """`llm`, `llm-alone`, `none`, or an adapter's or a model's name or folder."""
    if name in (WITH_EVIDENCE, ALONE):
        return LLMCorrector(llm, reads_evidence=name == WITH_EVIDENCE)
    return None if name == NO_CORRECTOR else T5Corrector(name or DEFAULT_CORRECTOR)


def _essence(text: str) -> tuple[str, ...]:
    return tuple(word for word in words_of(readable(text)) if word[0].isalnum())


def _lemmas(text: str, tag: str = "") -> set[str]:
    """The stems of the content words whose tag starts so. A negation is always allowed."""
    tokens = (token for token in tag_sentence(readable(text)) if token.tag.startswith(tag))
    return stems(" ".join(token.lemma for token in tokens if token.lemma not in NEGATIONS))


def _untried(texts: list[str], tried: set[tuple[str, ...]]) -> Iterator[str]:
    for text in texts:
        if content_words(text) and _essence(text) not in tried:
            tried.add(_essence(text))
            yield text


def _respelled(text: str, source: str, tokenizer: Any) -> str:
    """T5's vocabulary lacks many letters, so it writes `Dvořák` as `Dvoák`. The source has the spelling."""
    words = WORD.findall(source)
    lossy = {tokenizer.decode(tokenizer.encode(w), skip_special_tokens=True): w for w in words if not w.isascii()}
    return WORD.sub(lambda match: match[0] if match[0] in words else lossy.get(match[0], match[0]), text)


def _bare(reply: str) -> str:
    lines = [line.strip() for line in reply.splitlines() if line.strip() and not line.strip().endswith(":")]
    line = re.sub(r"(?i)^(?:corrected claim|correction|claim): *", "", lines[0]) if lines else ""
    return re.sub(r'^["“]([^"“”]*)["”]$', r"\1", line)
