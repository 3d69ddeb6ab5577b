"""Loading a saved model, and scoring stories with it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate.utils import send_to_device
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel

from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.models.loading import HUB_ID, fast_dtype, load_pretrained
from ficclaim_core.progress import progress
from modeling_ficver.configuration_ficver import DetectorConfig
from modeling_ficver.modeling_detector import Detector, HeldEncoder
from modeling_ficver.processing_ficver import FicVerProcessor
from modeling_ficver.windows import Scores, join_scores

WINDOWS_PER_BATCH = 8
# How much a word in common counts beside the cosine of two sentences, when no head points at the evidence.
SHARED_WORD_WEIGHT = 0.5


def load_detector(name: str | Path) -> Detector:
    """The model in a folder or a Hub repository. No code from there is run."""
    folder = Path(name)
    mend = "Give the --output_dir of a finished training run."
    if folder.exists() or folder.parent.exists() or not HUB_ID.fullmatch(str(name)):
        if not folder.is_dir():
            raise FicClaimError(f"{name}: no such folder. {mend}")
        if not (folder / "config.json").is_file():
            raise FicClaimError(f"{name}: holds no model (there is no config.json). {mend}")
    try:
        config = load_pretrained(AutoConfig.from_pretrained, name, trust_remote_code=False)
        if not isinstance(config, DetectorConfig):
            raise FicClaimError(f"{name}: holds a {config.model_type} model, not FicVer. {mend}")
        options = {"trust_remote_code": False, "use_safetensors": True, "output_loading_info": True}
        model, loading = load_pretrained(AutoModel.from_pretrained, name, **options)
    except (SafetensorError, RuntimeError, TypeError) as error:
        raise FicClaimError(f"{name}: the model is damaged ({first_line(error)}). Copy or train it again.") from None
    if loading["missing_keys"]:
        raise FicClaimError(f"{name}: the weights do not match config.json. Copy or train the model again.")
    return model


def use_fast_dtype(model: Detector) -> None:
    """Let the model train, and its own encoder compute, in the quickest precision of its device."""
    model.training_dtype = fast_dtype(model.device)
    for module in model.modules():
        if isinstance(module, HeldEncoder):
            module.compute_dtype = fast_dtype(model.device)
            if module.transformer.config.model_type == "deberta-v2":
                from ficclaim_core.models.fast_deberta import speed_up

                speed_up(module)


@torch.no_grad()
def score_batch(model: Detector, batch: Mapping[str, Any]) -> list[Scores]:
    """The scores of each window of a batch, without its padding."""
    output = model(**send_to_device(batch, model.device))
    probabilities = output.probabilities.cpu().numpy()
    evidence = None if output.evidence_logits is None else output.evidence_logits.argmax(-1).cpu().numpy()
    return [
        Scores(probabilities[row, :length], None if evidence is None else evidence[row, :length])
        for row, length in enumerate(batch["sentence_mask"].sum(-1).tolist())
    ]


def score_story(model: Detector, processor: FicVerProcessor, sentences: Sequence[str]) -> Scores:
    """The scores of a story of any length."""
    windows = processor.prepare([sentences])[0]
    scores = []
    for first in progress(range(0, len(windows), WINDOWS_PER_BATCH), "Scoring sentences, batch"):
        scores += score_batch(model, processor.collate(windows[first : first + WINDOWS_PER_BATCH]))
    return join_scores(windows, scores)


def find_evidence(
    processor: FicVerProcessor, sentences: Sequence[str], scores: Scores, flagged: Sequence[int]
) -> dict[int, int]:
    """For each flagged sentence, the one that best explains the flag, if the story has any other.

    That is the evidence head's choice. Without a head, it is the sentence nearest in meaning and in content words.
    """
    if not flagged or len(set(sentences)) < 2:
        return {}
    if scores.evidence is not None:
        return {index: int(scores.evidence[index]) for index in flagged}
    vectors = processor.embedder.embed(sentences)
    words = [_content_words(processor, sentence) for sentence in sentences]
    found = {}
    for index in flagged:
        similarity = vectors @ vectors[index]
        # The words can add at most their weight, so only sentences within it of the nearest can win.
        others = (other for other in np.argsort(-similarity).tolist() if sentences[other] != sentences[index])
        best_score = -np.inf
        for other in others:
            if similarity[other] + SHARED_WORD_WEIGHT <= best_score:
                break
            overlap = len(words[index] & words[other]) / max(1, len(words[index] | words[other]))
            if (score := similarity[other] + SHARED_WORD_WEIGHT * overlap) > best_score:
                found[index], best_score = other, score
    return found


def _content_words(processor: FicVerProcessor, sentence: str) -> set[str]:
    tokens = processor.reader.tag(sentence)
    return {token.lemma for token in tokens if token.tag.startswith(("NN", "VB", "JJ", "CD"))} - {"be", "have", "do"}
