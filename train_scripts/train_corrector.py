"""Train a corrector on T5 or Flan-T5: `accelerate launch -m train_scripts.train_corrector`."""

import argparse
import logging
import random
from collections.abc import Sequence
from difflib import SequenceMatcher
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from evigenerate.correction.masking import (
    EVIDENCE_WORDS,
    corrector_evidence,
    corrector_input,
    heuristic_mask,
    random_mask,
)
from evigenerate.correction.t5 import fuse_activations, write_corrector_settings
from evigenerate.data.claims import REFUTES, SUPPORTS, Claim
from evigenerate.metrics import correction_metrics
from evigenerate.text import content_words, words_of
from ficclaim_core.errors import FicClaimError
from ficclaim_core.models.loading import fast_dtype, load_pretrained
from ficclaim_core.storage.cache import cache_key
from ficclaim_core.storage.outputs import Outputs, add_force_option
from hub_cards.options import add_push_options
from train_scripts.claims.data import ClaimSplits, add_data_options, load_splits, sample
from train_scripts.claims.results import write_results
from train_scripts.common.hub import model_outputs, run_trainer
from train_scripts.common.settings import TrainingSettings, add_training_options, settings_from, start_accelerator

if TYPE_CHECKING:
    import torch

logger = logging.getLogger(__name__)

PAPER_SETTINGS = TrainingSettings(epochs=3, batch_size=8, learning_rate=3e-5)
LEAST_SIMILARITY = 0.55
LONGEST_CORRECTION = 64
EVALUATION_BATCH = 32


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="train_corrector", description=__doc__)
    add_data_options(parser)
    add = parser.add_argument
    add("--base_model", default="google/flan-t5-base", help="a T5 or Flan-T5 (default: %(default)s)")
    add(
        "--objective",
        choices=("masks", "pairs"),
        default="masks",
        help="masks (the paper's, and the default): rebuild randomly masked true claims, and mask by the evidence in "
        "use. pairs: turn whole refuted claims into their `reference`",
    )
    add("--evidence_words", type=int, default=EVIDENCE_WORDS, help="read in training (default: %(default)s)")
    add("--lora_rank", type=int, default=32, help="0 trains and saves the whole model (default: %(default)s)")
    add("--lora_alpha", type=int, default=32, help="default: %(default)s")
    add("--lora_dropout", type=float, default=0.05, help="default: %(default)s")
    add(
        "--quantize",
        choices=("auto", "4bit", "8bit", "none"),
        default="auto",
        help="the frozen weights. auto, the default, is 4bit on a CUDA GPU that has bitsandbytes",
    )
    add_training_options(parser, PAPER_SETTINGS)
    add_force_option(parser)
    add_push_options(parser)
    return parser


def teaches_correction(claim: Claim, evidence: str) -> bool:
    """Whether the reference is an edit of the claim whose new words are in the evidence, not another fact."""
    reference = claim.reference or ""
    grounded = content_words(reference) - content_words(claim.text) <= content_words(evidence)
    return grounded and SequenceMatcher(None, words_of(claim.text), words_of(reference)).ratio() >= LEAST_SIMILARITY


def choose_examples(splits: ClaimSplits, arguments: argparse.Namespace) -> ClaimSplits:
    def correctable(claims: list[Claim]) -> list[Claim]:
        return [claim for claim in claims if claim.label == REFUTES and claim.reference]

    def usable(claims: list[Claim]) -> list[Claim]:
        if arguments.objective == "masks":
            return [claim for claim in claims if claim.label == SUPPORTS or claim.reference]
        return [claim for claim in correctable(claims) if teaches_correction(claim, evidence_of(claim, arguments))]

    train, validation = usable(splits.train), usable(splits.validation)
    if not train or not validation:
        needed = "supported claims" if arguments.objective == "masks" else "refuted claims with a close `reference`"
        raise FicClaimError(f"{arguments.data}: --objective {arguments.objective} needs more {needed}.")
    return ClaimSplits(
        sample(train, arguments.max_train, arguments.seed),
        sample(validation, arguments.max_eval),
        sample(correctable(splits.test), arguments.max_eval),
    )


def evidence_of(claim: Claim, arguments: argparse.Namespace) -> str:
    return corrector_evidence(claim.text, claim.evidence or (), arguments.evidence_words)


def quantization(choice: str, lora_rank: int, device: "torch.device") -> str:
    if lora_rank < 0:
        raise FicClaimError(f"--lora_rank is {lora_rank}. Give a rank above 0, or 0 to train the whole model.")
    if not lora_rank and choice not in ("auto", "none"):
        raise FicClaimError(f"--quantize {choice} freezes the weights, so it needs a --lora_rank above 0.")
    installed = find_spec("bitsandbytes") is not None
    if choice == "auto":
        return "4bit" if lora_rank and installed and device.type == "cuda" else "none"
    if choice != "none" and not installed:
        raise FicClaimError(f"--quantize {choice} needs bitsandbytes. Run `pip install 'ficclaim[quantized]'`.")
    return choice


def build_model(arguments: argparse.Namespace, bits: str, device: "torch.device") -> Any:
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForSeq2SeqLM, BitsAndBytesConfig

    options: dict[str, Any] = {"dtype": "float32", "use_safetensors": True}
    if arguments.lora_rank:
        # The frozen weights cannot overfit, so only the adapter has dropout.
        options |= {"dtype": fast_dtype(device), "dropout_rate": 0.0}
    if device.type == "cpu":
        # The fused attention's backward pass is the slower one on a CPU.
        options["attn_implementation"] = "eager"
    if bits != "none":
        options["device_map"] = {"": device}
        options["quantization_config"] = BitsAndBytesConfig(
            **{f"load_in_{bits}": True}, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=options["dtype"]
        )
    base = load_pretrained(AutoModelForSeq2SeqLM.from_pretrained, arguments.base_model, **options)
    fuse_activations(base)
    if not arguments.lora_rank:
        return base
    lora = {"r": arguments.lora_rank, "lora_alpha": arguments.lora_alpha, "lora_dropout": arguments.lora_dropout}
    return get_peft_model(base, LoraConfig(task_type="SEQ_2_SEQ_LM", **lora))


def save_adapter(model: Any, folder: Path) -> None:
    halved = {name: weight.half() for name, weight in model.state_dict().items() if "lora_" in name}
    model.save_pretrained(folder, state_dict=halved, save_embedding_layers=False)
    (folder / "README.md").unlink(missing_ok=True)


def run(arguments: argparse.Namespace, outputs: Outputs) -> None:
    from transformers import AutoTokenizer

    from train_scripts.common.loop import forget_checkpoint, predict, train

    settings = settings_from(arguments)
    other_kind = "adapter_config.json" if not arguments.lora_rank else "model.safetensors"
    if (arguments.output_dir / other_kind).exists():
        raise FicClaimError(f"{arguments.output_dir}: an adapter and a whole model cannot share it. Choose another.")
    splits = choose_examples(load_splits(arguments, arguments.evidence_field), arguments)
    accelerator = start_accelerator(settings.seed)
    bits = quantization(arguments.quantize, arguments.lora_rank, accelerator.device)
    tokenizer = load_pretrained(AutoTokenizer.from_pretrained, arguments.base_model)
    model = build_model(arguments, bits, accelerator.device)
    masks = arguments.objective == "masks"

    def read(claim: Claim, chance: random.Random | None = None) -> str:
        """The input in training, given `chance`, or else in use."""
        evidence, shown = evidence_of(claim, arguments), claim.text
        if masks:
            shown = random_mask(claim.reference or claim.text, chance) if chance else heuristic_mask(shown, evidence)
        return corrector_input(shown, evidence)

    def collate(claims: list[Claim]) -> dict[str, Any]:
        import torch

        # The loop seeds torch anew at each step, so the masks change by epoch and survive a resume.
        step_seed = torch.initial_seed() if model.training else 0
        inputs = [read(claim, random.Random(f"{step_seed}/{claim.text}")) for claim in claims]
        targets = tokenizer([claim.reference or claim.text for claim in claims], padding=True, return_tensors="pt")
        labels = targets["input_ids"].masked_fill(targets["attention_mask"] == 0, -100)
        return {**tokenizer(inputs, padding=True, return_tensors="pt"), "labels": labels}

    def lengths(claims: Sequence[Claim]) -> list[int]:
        return [len(ids) for ids in tokenizer([read(claim) for claim in claims])["input_ids"]]

    def target_tokens(claims: list[Claim]) -> int:
        return sum(map(len, tokenizer([claim.reference or claim.text for claim in claims])["input_ids"]))

    def validate(_: Any) -> float:
        def losses(batch: Any) -> list[float]:
            return [model(**batch).loss.item()] * len(batch["labels"])

        held_out = splits.validation
        return -fmean(predict(accelerator, held_out, collate, losses, EVALUATION_BATCH, lengths(held_out)))

    def encode(claims: list[Claim]) -> dict[str, Any]:
        return dict(tokenizer([read(claim) for claim in claims], padding=True, return_tensors="pt"))

    def generate(batch: Any) -> list[str]:
        written = model.generate(**batch, max_new_tokens=LONGEST_CORRECTION, do_sample=False)
        return tokenizer.batch_decode(written, skip_special_tokens=True)

    names = ("objective", "evidence_words", "lora_rank", "lora_alpha", "lora_dropout")
    method = {name: getattr(arguments, name) for name in names} | {"quantize": bits}
    run_id = cache_key(arguments.base_model, method, repr(splits.train))
    history = train(
        accelerator,
        model,
        splits.train,
        collate,
        settings,
        arguments.output_dir,
        run_id=run_id,
        validate=validate,
        lengths=lengths(splits.train),
        weigh=target_tokens,
    )
    figures: dict[str, Any] = {"metrics": None, "baseline": None}
    if test := splits.test:
        claims, references = [claim.text for claim in test], [claim.reference or "" for claim in test]
        written = predict(accelerator, test, encode, generate, EVALUATION_BATCH, lengths(test))
        figures["metrics"] = correction_metrics(claims, written, references)
        figures["baseline"] = {"name": "copy the claim", **correction_metrics(claims, claims, references)}
    if accelerator.is_main_process:
        with outputs.files_in(arguments.output_dir, last=["results.json"]) as draft:
            if arguments.lora_rank:
                save_adapter(model, draft)
            else:
                model.save_pretrained(draft)
                tokenizer.save_pretrained(draft)
            write_corrector_settings(draft, masks)
            write_results(
                draft, arguments, settings, splits, history, task="claim-correction", method=method, **figures
            )
        forget_checkpoint(arguments.output_dir)
        scored = f" SARI Final on refuted test claims: {figures['metrics']['sari_final']:.3f}." if test else ""
        logger.info(f"Saved the corrector in {arguments.output_dir}.{scored}")
    accelerator.wait_for_everyone()


def main(argv: list[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    return run_trainer("train_corrector", arguments, lambda: run(arguments, model_outputs(arguments)))


if __name__ == "__main__":
    raise SystemExit(main())
