"""Train the paper's verifier on BERT, RoBERTa, DeBERTa or OPT: `accelerate launch -m train_scripts.train_verifier`."""

import argparse
import logging
import math
from statistics import fmean, mode
from typing import Any

from evigenerate.data.claims import LABELS, SUPPORTS, Claim
from evigenerate.metrics import verification_metrics
from evigenerate.text import most_relevant, readable
from evigenerate.verification.verdicts import decide, fit_calibration
from evigenerate.verification.verifiers import ModelVerifier
from ficclaim_core.models.loading import load_pretrained
from ficclaim_core.models.nli import DEFAULT_NLI, NLIScorer
from ficclaim_core.storage.cache import cache_key
from ficclaim_core.storage.outputs import Outputs, add_force_option
from hub_cards.options import add_push_options
from train_scripts.claims.data import ClaimSplits, add_data_options, load_splits, sample
from train_scripts.claims.results import write_results
from train_scripts.common.hub import model_outputs, run_trainer
from train_scripts.common.settings import TrainingSettings, add_training_options, settings_from, start_accelerator

logger = logging.getLogger(__name__)

PAPER_SETTINGS = TrainingSettings(epochs=10, batch_size=8, learning_rate=1e-5, weight_decay=0.0, schedule="constant")
EVALUATION_BATCH = 32

Example = tuple[str, str, int]
"""Evidence, claim and label."""


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="train_verifier", description=__doc__)
    add_data_options(parser)
    add = parser.add_argument
    add("--base_model", default=DEFAULT_NLI, help="a Hub name or a folder (default: %(default)s)")
    add("--no_evidence", action="store_true", help="train a claim-only classifier")
    add("--freeze_embeddings", action="store_true", help="leave the word vectors alone, which saves time and memory")
    add_training_options(parser, PAPER_SETTINGS)
    add_force_option(parser)
    add_push_options(parser)
    return parser


def build_model(arguments: argparse.Namespace) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    from evigenerate.verification.modeling_verifier import ClaimVerifierConfig, ClaimVerifierModel
    from ficclaim_core.models.fast_deberta import speed_up

    tokenizer = load_pretrained(AutoTokenizer.from_pretrained, arguments.base_model)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    encoder = load_pretrained(
        AutoModel.from_pretrained, arguments.base_model, dtype=torch.float32, use_safetensors=True
    )
    encoder.get_input_embeddings().requires_grad_(not arguments.freeze_embeddings)
    speed_up(encoder)
    config = ClaimVerifierConfig(
        encoder_config=encoder.config,
        pooling="first" if tokenizer.cls_token else "last",
        reads_evidence=not arguments.no_evidence,
        id2label=dict(enumerate(LABELS)),
        label2id={label: index for index, label in enumerate(LABELS)},
    )
    return ClaimVerifierModel(config, encoder), tokenizer


def examples_of(claims: list[Claim], scorer: NLIScorer) -> tuple[list[Example], int]:
    """The examples, and how many had evidence so long that they keep only the window most about the claim."""
    examples, shortened = [], 0
    for claim in claims:
        sentences = [readable(text) for text in claim.evidence or ()] if scorer.config.reads_evidence else []
        kept, text = " ".join(most_relevant(claim.text, sentences, ModelVerifier.window_words)), readable(claim.text)
        [window] = most_relevant(text, [kept[start:end] for start, end in scorer.windows(kept, text)], 0)
        shortened += window != " ".join(sentences)
        examples.append((window, text, LABELS.index(claim.label)))
    return examples, shortened


def run(arguments: argparse.Namespace, outputs: Outputs) -> None:
    import torch

    from train_scripts.common.loop import forget_checkpoint, predict, train

    settings = settings_from(arguments)
    whole = load_splits(arguments, None if arguments.no_evidence else arguments.evidence_field)
    splits = ClaimSplits(
        sample(whole.train, arguments.max_train, settings.seed),
        sample(whole.validation, arguments.max_eval),
        sample(whole.test, arguments.max_eval),
    )
    accelerator = start_accelerator(settings.seed)
    model, tokenizer = build_model(arguments)
    scorer = NLIScorer.from_model(model, tokenizer)
    (training, validation, test), shortened = zip(*(examples_of(c, scorer) for c in vars(splits).values()), strict=True)
    if sum(shortened):
        logger.warning(
            f"{sum(shortened)} claims have evidence too long for the model. Each keeps its most relevant window."
        )

    def collate(examples: list[Example]) -> dict[str, Any]:
        evidence, claims, labels = map(list, zip(*examples, strict=True))
        return {**tokenizer(evidence, claims, padding=True, return_tensors="pt"), "labels": torch.tensor(labels)}

    def lengths(examples: list[Example]) -> list[int]:
        return [len(evidence) + len(claim) for evidence, claim, _ in examples]

    def probabilities(examples: list[Example]) -> list[float]:
        def of_batch(batch: Any) -> list[float]:
            return model(**batch).logits.float().softmax(-1)[:, LABELS.index(SUPPORTS)].tolist()

        return predict(accelerator, examples, collate, of_batch, EVALUATION_BATCH, lengths(examples))

    def validate(_: Any) -> float:
        """The paper keeps the checkpoint of lowest loss."""
        pairs = zip(probabilities(validation), splits.validation, strict=True)
        return fmean(math.log(max(p if claim.label == SUPPORTS else 1 - p, 1e-9)) for p, claim in pairs)

    history = train(
        accelerator,
        model,
        training,
        collate,
        settings,
        arguments.output_dir,
        run_id=cache_key(arguments.base_model, training),
        validate=validate,
        lengths=lengths(training),
    )
    calibration = fit_calibration(probabilities(validation), [str(claim.label) for claim in splits.validation])
    figures: dict[str, Any] = {"metrics": None, "baseline": None}
    if test:
        labels = [str(claim.label) for claim in splits.test]
        commonest = [mode(str(claim.label) for claim in splits.train)] * len(test)
        figures["metrics"] = verification_metrics(labels, [decide([p])[0] for p in probabilities(test)])
        figures["baseline"] = {"name": "always the commonest label", **verification_metrics(labels, commonest)}
    if accelerator.is_main_process:
        model.config.calibration = {"temperature": calibration.temperature, "threshold": calibration.threshold}
        method = {name: getattr(arguments, name) for name in ("no_evidence", "freeze_embeddings")}
        method["calibration"] = model.config.calibration
        with outputs.files_in(arguments.output_dir, last=["config.json", "results.json"]) as draft:
            model.save_pretrained(draft)
            tokenizer.save_pretrained(draft)
            write_results(
                draft, arguments, settings, splits, history, task="claim-verification", method=method, **figures
            )
        forget_checkpoint(arguments.output_dir)
        scored = f" Test accuracy: {figures['metrics']['accuracy']:.3f}." if test else ""
        logger.info(f"Saved the verifier in {arguments.output_dir}.{scored}")
    accelerator.wait_for_everyone()


def main(argv: list[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    return run_trainer("train_verifier", arguments, lambda: run(arguments, model_outputs(arguments)))


if __name__ == "__main__":
    raise SystemExit(main())
