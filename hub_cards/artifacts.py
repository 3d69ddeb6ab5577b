"""Recognises a built folder, and says which of its files go to the Hub and with what card."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from hub_cards.dataset import dataset_card, evidence_card
from hub_cards.errors import HubError
from hub_cards.model import PLOT, model_card, model_plot
from hub_cards.rendering import hub_license
from hub_cards.runs import RECORD_KEY, Run, Summarise, is_hub_id

CARD = "README.md"
SHIPPED = Path(__file__).parent / "rendered" / "shipped.json"
"""What is known of the package's own weights beyond their `results.json`, by `weights_hash`."""

_MANIFEST, _SCRIPT, _DESCRIPTION = "ficclaim.json", "builder/ficclaim.py", "evidence_dataset.json"
_ADAPTERS_OF_ENGINE = ("matcher", "screen", "judge")
_ENGINE_PROVENANCE = "The table is the large judge's. Each adapter's folder has its own `results.json`."
# Only what a trainer writes is sent, so checkpoints, notes and keys that share the folder stay at home.
_MODEL_FILES = (
    "*.safetensors *.safetensors.index.json config.json adapter_config.json generation_config.json "
    "processor_config.json "
    "configuration_*.py modeling_*.py tokenizer.json tokenizer_config.json special_tokens_map.json added_tokens.json "
    "tokenizer.model spiece.model spm.model vocab.json vocab.txt merges.txt "
    f"corrector.json calibration.json validation.json blend.json results.json stories.json predictions.jsonl {PLOT}"
).split()


@dataclass
class Artifact:
    """One repository's content: files of the folder, and the card's, which are generated."""

    repo_type: str
    files: dict[str, Path]
    card: dict[str, bytes]
    unlicensed_text: bool = False
    warnings: list[str] = field(default_factory=list)

    @property
    def content(self) -> dict[str, Path | bytes]:
        return {**self.files, **self.card}

    def supersedes(self, name: str) -> bool:
        """Whether a repository's file is left over from an earlier build. Those that people added are not."""
        ours = name.endswith(".parquet") if self.repo_type == "dataset" else _is_model_file(name)
        return ours and name not in self.content


def open_artifact(
    folder: Path, name: str, *, on_hub: bool = False, license: str | None = None, summarise: Summarise | None = None
) -> Artifact:
    """`name` is what the card's example opens. `license` stands in where the folder records none."""
    if not folder.is_dir():
        raise HubError(f"{folder}: no such folder. Give one that a build or a trainer wrote.")
    with _expecting_our_records(folder):
        if manifest := _record(folder / _MANIFEST):
            parts = [part for config in manifest["configs"].values() for part in config["splits"].values()]
            files = _existing(folder, [_MANIFEST, _SCRIPT, *(file for part in parts for file in part["files"])])
            return Artifact("dataset", files, {CARD: dataset_card(manifest, name).encode()}, not manifest["licensed"])
        if description := _record(folder / _DESCRIPTION):
            files = _existing(folder, [_DESCRIPTION, *description["files"].values()])
            card = evidence_card(description, name, license)
            return Artifact("dataset", files, {CARD: card.encode()}, not license)
        return _open_model(folder, name, on_hub, license, summarise)


def read_run(folder: Path, kind: str, summarise: Summarise | None = None) -> Run:
    if kind == "engine":
        return replace(read_run(folder / "judge", "judge", summarise), losses=[], provenance=_ENGINE_PROVENANCE)
    results = _record(folder / "results.json")
    if RECORD_KEY in results:
        return Run(**results[RECORD_KEY])
    return summarise(kind, results) if results and summarise else Run()


def weights_hash(folder: Path) -> str:
    digest = hashlib.sha256()
    for name, path in model_files(folder).items():
        if name.endswith(".safetensors"):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _open_model(folder: Path, name: str, on_hub: bool, license: str | None, summarise: Summarise | None) -> Artifact:
    kind, files = _kind_of(folder), model_files(folder)
    if not any(file.endswith(".safetensors") for file in files):
        raise HubError(f"{folder}: holds no weights. Run its training command again.")
    run = replace(read_run(folder, kind, summarise), **_record(SHIPPED).get(weights_hash(folder), {}))
    if license and run.license == "unknown":
        run.license = hub_license([license])
    plot = model_plot(run)
    card = {CARD: model_card(kind, run, name, on_hub=on_hub, plot=PLOT if plot else None).encode()}
    warnings = []
    if run.unlicensed:
        warnings.append("it learned from stories that state no licence, and its card says so")
    if run.base and not is_hub_id(run.base) and kind not in ("verifier", "whole-corrector"):
        warnings.append(f"it names {run.base}, a folder that other machines do not have, as its base model")
    return Artifact("model", files, card | ({PLOT: plot} if plot else {}), warnings=warnings)


def _kind_of(folder: Path) -> str:
    if _is_engine(folder):
        _existing(folder, [f"{adapter}/adapter_model.safetensors" for adapter in _ADAPTERS_OF_ENGINE])
        return "engine"
    model_type = str(_record(folder / "config.json", newest=2).get("model_type"))
    if model_type.startswith("ficver"):
        return "ficver"
    if model_type == "evigenerate-verifier":
        return "verifier"
    adapter = _record(folder / "adapter_config.json")
    if _record(folder / "corrector.json"):
        return "corrector" if adapter else "whole-corrector"
    if "classifier" in (adapter.get("modules_to_save") or ()):
        return "judge"
    raise HubError(
        f"{folder}: holds no finished dataset, model or adapter of ours. Give a build's or a trainer's output."
    )


def _is_engine(folder: Path) -> bool:
    if (folder / "config.json").is_file():
        return b'"ficver-book"' in (folder / "config.json").read_bytes()
    return (folder / "ranker.safetensors").is_file() and (folder / "calibration.json").is_file()


def _is_model_file(name: str) -> bool:
    folder, _, file = name.rpartition("/")
    is_wanted = any(fnmatchcase(file, pattern) for pattern in _MODEL_FILES) and not file.startswith(".")
    return is_wanted and folder in ("", *_ADAPTERS_OF_ENGINE)


def model_files(folder: Path) -> dict[str, Path]:
    patterns = ["*", *(f"{name}/*" for name in _ADAPTERS_OF_ENGINE if _is_engine(folder))]
    found = {path.relative_to(folder).as_posix(): path for pattern in patterns for path in folder.glob(pattern)}
    return {name: path for name, path in sorted(found.items()) if _is_model_file(name) and path.name != PLOT}


def _existing(folder: Path, names: list[str]) -> dict[str, Path]:
    for name in names:
        if not (folder / name).is_file():
            raise HubError(f"{folder}: {name} is missing. Build it again.")
    return {name: folder / name for name in names}


def _record(path: Path, newest: int = 1) -> dict[str, Any]:
    """A JSON file that one of our commands wrote, or nothing if it is not there."""
    if not path.is_file():
        return {}
    record = json.loads(path.read_bytes())
    if max(record.get(key, 0) for key in ("format", "format_version")) > newest:
        raise HubError(f"{path}: written by a newer release. Upgrade ficclaim.")
    return record


@contextmanager
def _expecting_our_records(folder: Path) -> Iterator[None]:
    from jinja2 import UndefinedError

    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, UndefinedError) as error:
        raise HubError(
            f"{folder}: one of its JSON files is damaged ({error!r:.100}). Build or train it again."
        ) from error
