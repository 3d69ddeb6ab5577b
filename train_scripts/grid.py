"""Run EviGenerate's grid and print the paper's tables: `python -m train_scripts.grid`. A killed run resumes."""

import argparse
import logging
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from evigenerate.checker import ClaimChecker
from evigenerate.correction.correctors import NO_CORRECTOR, open_corrector
from evigenerate.data.claims import REFUTES, Claim, balanced_sample, read_labelled_claims
from evigenerate.data.dataset import check_room_for_dataset, describe, save_evidence_dataset, split_of
from evigenerate.generation.evidence import DEFAULT_TURNS, EvidenceGenerator
from evigenerate.generation.filters import DEFAULT_FILTER, FILTERS, EvidenceWriter, suits
from evigenerate.generation.prompts import DEFAULT_STRATEGY, find_prompt
from evigenerate.metrics import correction_metrics, mean_interval, rounded, sari, share_interval, verification_metrics
from evigenerate.output import as_tables
from evigenerate.text import sentences_of
from evigenerate.verification.verifiers import ALONE, WITH_EVIDENCE, open_verifier
from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM, open_llm
from ficclaim_core.llm.options import DEFAULT_TIMEOUT
from ficclaim_core.models.loading import load_pretrained
from ficclaim_core.processes import process_count
from ficclaim_core.storage.cache import cache_key
from ficclaim_core.storage.files import json_text
from ficclaim_core.storage.outputs import Outputs, add_force_option
from ficclaim_core.terminal import run_command
from hub_cards.options import add_push_options, add_unlicensed_option, check_push, push_if_asked
from hub_cards.upload import default_name
from train_scripts import train_corrector, train_verifier
from train_scripts.common.hub import summarise
from train_scripts.common.settings import settings_from

logger = logging.getLogger(__name__)

GRID_FORMAT = 1
DEFAULT, TRAIN = "default", "train:"
VERIFICATION, CORRECTION = "Verification", "Correction of the refuted claims"
CLAIMS_FOR_A_SLOT = 8
"""Claims go through all their turns in rounds this small, so that a server still has each dialogue in its cache."""

Row = dict[str, Any]


@dataclass
class GridCell:
    """One source of evidence, and the claims with that evidence."""

    columns: Row
    claims: list[Claim]
    llm: LLM
    dataset: Path | None = None
    has_evidence: bool = True


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="grid", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="labelled claims, in our format or Thorne and Vlachos's")
    add("--output_dir", type=Path, required=True, help="for each setting's dataset, trained models and grid.json")
    add("--claims", type=int, help="a balanced sample of this many (default: all that can be balanced)")
    add("--llm", nargs="+", required=True, metavar="MODEL[@URL]", help="the evidence LLMs")
    add("--secondary_llm", metavar="MODEL[@URL]", help="default: each evidence LLM itself")
    add("--strategy", nargs="+", default=[DEFAULT_STRATEGY], help="prompts; NAME+FILTER fixes that one's filter")
    add("--filter", nargs="+", default=[DEFAULT_FILTER], choices=FILTERS)
    models = f"`{DEFAULT}`, `{WITH_EVIDENCE}`, a name or folder, or `{TRAIN}BASE` to train one on each setting"
    add("--verifier", nargs="+", default=[DEFAULT], help=models)
    add("--corrector", nargs="+", default=[DEFAULT], help=f"{models}; or `{NO_CORRECTOR}`")
    add("--verifier_options", default="", help="for train_verifier, as in --verifier_options='--epochs 3'")
    add("--corrector_options", default="", help="the same for train_corrector")
    add("--evidence_field", help="add rows for the evidence given in this field")
    add("--prompts", type=Path, nargs="+", default=[], help="your own prompt files")
    add("--turns", type=int, default=DEFAULT_TURNS, help="a dialogue's limit (default: %(default)s)")
    add("--concurrency", type=int, help="requests at once")
    add("--timeout", type=float, default=DEFAULT_TIMEOUT, help="seconds to wait for a reply (default: %(default)g)")
    add("--seed", type=int, default=0, help="for drawing the claims")
    add_force_option(parser)
    add_push_options(parser, "how the id of each dataset and model starts (default: your name, and the folder's)")
    add("--license", metavar="NAME", help="of the claims, for the cards of what is pushed")
    add_unlicensed_option(parser)
    return parser


class Grid:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.outputs = Outputs([arguments.data, *arguments.prompts], arguments.force)
        labelled = read_labelled_claims(arguments.data, arguments.evidence_field)
        self.claims = balanced_sample(labelled, arguments.claims, arguments.seed)
        self.trains = any(name.startswith(TRAIN) for name in arguments.verifier + arguments.corrector)
        self.correctors = [name for name in arguments.corrector if name != NO_CORRECTOR]
        self.made: dict[str, Path] = {}
        """Each dataset and trained model, by how its Hub id ends."""

    def run(self) -> dict[str, list[Row]]:
        self._check_training()
        tables: dict[str, list[Row]] = {VERIFICATION: [], CORRECTION: []}
        for setting in self._settings():
            tables[VERIFICATION] += self._verification_rows(setting)
            tables[CORRECTION] += self._correction_rows(setting)
        if self.correctors and (refuted := self._refuted(self.claims)):
            copies = _scored_corrections(refuted, [None] * len(refuted))
            tables[CORRECTION].append({"strategy": "no evidence", "corrector": "copy the claim", **copies})
        return tables

    def _check_training(self) -> None:
        """A wrong option, or a base that cannot be had, must not wait until hours of evidence are written."""
        arguments, bases = self.arguments, set()
        for trainer, names, options in (
            (train_verifier, arguments.verifier, arguments.verifier_options),
            (train_corrector, arguments.corrector, arguments.corrector_options),
        ):
            for name in (name for name in names if name.startswith(TRAIN)):
                given = _trainer_arguments(trainer, name, arguments.data, arguments.output_dir, options)
                settings_from(given)
                bases.add(given.base_model)
        for base in sorted(bases):
            from transformers import AutoModel, AutoTokenizer

            load_pretrained(AutoTokenizer.from_pretrained, base)
            load_pretrained(AutoModel.from_pretrained, base, use_safetensors=True)

    def _settings(self) -> Iterator[GridCell]:
        arguments, methods = self.arguments, []
        for strategy, name in product(arguments.strategy, arguments.filter):
            prompt, _, fixed = strategy.partition("+")
            methods.append((find_prompt(prompt, arguments.prompts), fixed or name))
        if not (methods := [(prompt, name) for prompt, name in dict.fromkeys(methods) if suits(name, prompt)]):
            raise FicClaimError("That dialogue has no last paragraph. Add a summary to --filter.")
        secondary = self._open(arguments.secondary_llm) if arguments.secondary_llm else None
        for llm in map(self._open, arguments.llm):
            for prompt, name in methods:
                setting = self._generate(
                    EvidenceWriter(EvidenceGenerator(prompt, llm, secondary, arguments.turns), name)
                )
                yield setting
            # Any setting's dataset will do for training a claim-only verifier.
            yield replace(setting, columns={"LLM": llm.model, "strategy": "no evidence"}, has_evidence=False)
            if arguments.evidence_field:
                yield GridCell({"LLM": llm.model, "strategy": "given evidence"}, self.claims, llm)

    def _open(self, name: str) -> LLM:
        model, found, rest = name.partition("@http")
        options = {"concurrency": self.arguments.concurrency, "timeout": self.arguments.timeout}
        return open_llm(model, f"http{rest}" if found else None, **options)

    def _generate(self, writer: EvidenceWriter) -> GridCell:
        llm, strategy = writer.generator.llm, writer.generator.prompt.name
        name = f"{strategy}-{writer.filter}-{cache_key(llm.identity, writer.generator.secondary_llm.identity)[:6]}"
        folder = self.arguments.output_dir / "evidence" / name
        check_room_for_dataset(folder, len(self.claims), self.outputs)
        texts, size, written = [claim.text for claim in self.claims], CLAIMS_FOR_A_SLOT * llm.concurrency, []
        for first in range(0, len(texts), size):
            logger.info(f"Evidence from {llm.model}: {strategy}, {writer.filter}, {first:,} of {len(texts):,} done.")
            written += writer.write(texts[first : first + size])
        if errors := [evidence.error for evidence in written if evidence.error]:
            logger.warning(
                f"{len(errors)} claims got no evidence, and count as wrong: {errors[0]}. A second run asks again."
            )
        save_evidence_dataset(folder, self.claims, written, describe(writer, self.arguments.data), self.outputs)
        self.made[name] = folder
        claims = [replace(c, evidence=tuple(sentences_of(e.text))) for c, e in zip(self.claims, written, strict=True)]
        return GridCell({"LLM": llm.model, "strategy": strategy, "filter": writer.filter}, claims, llm, folder)

    def _verification_rows(self, setting: GridCell) -> Iterator[Row]:
        names = self.arguments.verifier
        if not setting.has_evidence:
            names = [ALONE, *(name for name in names if name.startswith(TRAIN))]
        claims = self._scored(setting.claims)
        for name in names:
            if setting.dataset or not name.startswith(TRAIN):
                more = self.arguments.verifier_options + " --no_evidence" * (not setting.has_evidence)
                verifier = open_verifier(self._model(name, setting, train_verifier, more), setting.llm)
                results = ClaimChecker(verifier, binary=True, explain=False).check(claims)
                verdicts = [str(r.verdict) if r.evidence or not verifier.reads_evidence else "" for r in results]
                yield setting.columns | {"verifier": name, **_scored_verdicts(claims, verdicts)}

    def _correction_rows(self, setting: GridCell) -> Iterator[Row]:
        """As in the paper, each corrector's first rewrite is scored, with no verifier before or after it."""
        claims = self._refuted(setting.claims)
        for name in (self.correctors if setting.has_evidence else [ALONE]) if claims and self.correctors else []:
            if setting.dataset or not name.startswith(TRAIN):
                model = self._model(name, setting, train_corrector, self.arguments.corrector_options)
                if corrector := open_corrector(model, setting.llm):
                    proposals = corrector.propose([(claim.text, claim.evidence or ()) for claim in claims])
                    scores = _scored_corrections(claims, [next(iter(texts), None) for texts in proposals])
                    yield setting.columns | {"corrector": name, **scores}

    def _model(self, name: str, setting: GridCell, trainer: Any, options: str) -> str | None:
        """The name to open, after training if `name` asks for it and no earlier run has finished that."""
        if not name.startswith(TRAIN):
            return None if name == DEFAULT else name
        identity = cache_key(trainer.__name__, name, options, repr(setting.claims))[:12]
        folder = self.arguments.output_dir / "models" / identity
        if not (folder / "results.json").exists():
            trainer.run(_trainer_arguments(trainer, name, setting.dataset, folder, options), self.outputs)
        self.made[f"{trainer.__name__.rpartition('_')[2]}-{identity}"] = folder
        return str(folder)

    def _scored(self, claims: list[Claim]) -> list[Claim]:
        """Once any model is trained, every row is scored on the test fifth, so that rows can be compared."""
        return [claim for place, claim in enumerate(claims) if not self.trains or split_of(place) == "test"]

    def _refuted(self, claims: list[Claim]) -> list[Claim]:
        return [claim for claim in self._scored(claims) if claim.label == REFUTES and claim.reference]


def _trainer_arguments(trainer: Any, name: str, data: Path | None, folder: Path, options: str) -> argparse.Namespace:
    given = ["--data", data, "--base_model", name.removeprefix(TRAIN), "--output_dir", folder]
    return trainer.build_parser().parse_args([*map(str, given), *shlex.split(options)])


def _scored_verdicts(claims: list[Claim], verdicts: list[str]) -> Row:
    labels = [str(claim.label) for claim in claims]
    interval = share_interval([label == verdict for label, verdict in zip(labels, verdicts, strict=True)])
    return {"claims": len(claims), **rounded(verification_metrics(labels, verdicts)), "accuracy, 95%": interval}


def _scored_corrections(claims: list[Claim], corrections: Sequence[str | None]) -> Row:
    texts, references = [claim.text for claim in claims], [claim.reference or "" for claim in claims]
    finals = [
        sari(old, new or old, [right])["final"] for old, new, right in zip(texts, corrections, references, strict=True)
    ]
    scores = rounded(correction_metrics(texts, corrections, references))
    return {"claims": len(claims), **scores, "sari_final, 95%": mean_interval(finals)}


def run(arguments: argparse.Namespace) -> None:
    if process_count() > 1:
        raise FicClaimError("The grid runs on one process. Start it with `python -m train_scripts.grid`.")
    check_push(arguments, arguments.output_dir)
    if arguments.push_to_hub and not (arguments.license or arguments.private or arguments.allow_unlicensed):
        raise FicClaimError("The claims state no licence. Add their --license, or --private, or --allow-unlicensed.")
    grid, report = Grid(arguments), arguments.output_dir / "grid.json"
    grid.outputs.check([report])
    tables = grid.run()
    grid.outputs.write(report, json_text({"format": GRID_FORMAT, "data": arguments.data.name, "tables": tables}))
    print(as_tables(tables), end="")
    stem = arguments.hub_model_id or default_name(arguments.output_dir)
    for ending, folder in grid.made.items():
        push_if_asked(arguments, folder, f"{stem}-{ending}", summarise)


def main(argv: list[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    return run_command("grid", lambda: run(arguments))


if __name__ == "__main__":
    raise SystemExit(main())
