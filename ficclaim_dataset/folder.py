"""The built folder: Parquet files, a manifest, the dataset card and the loading script."""

import hashlib
import json
import logging
import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ficclaim_core import __version__
from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.models.loading import HUB_ID
from ficclaim_core.storage.files import read_json, write_json, write_text
from ficclaim_core.storage.outputs import Outputs
from ficclaim_core.storage.versions import require_known_format
from ficclaim_dataset.negators import open_negator
from ficclaim_dataset.recipe import AUTHORS, DEFAULT_CONFIGS, GROUNDED, SPLITS, Recipe, error_count
from ficclaim_dataset.sources.corpus import StoryShards
from hub_cards import dataset_card

if TYPE_CHECKING:
    from datasets import Dataset

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
MANIFEST, CARD, SCRIPT = "ficclaim.json", "README.md", "builder/ficclaim.py"
# Paths and addresses of this machine stay out of a folder that may be published.
_PRIVATE_OPTIONS = ("stories", "base_url", "context_tokens", "concurrency", "timeout")

Manifest = dict[str, Any]


class NoRowsError(FicClaimError):
    """No story could take the errors that were asked for."""


def build(
    recipe: Recipe | None = None,
    out: str | Path = "ficclaim",
    configs: Sequence[str] = DEFAULT_CONFIGS,
    num_proc: int = 1,
    force: bool = False,
) -> Manifest:
    """Write a folder that `datasets.load_dataset` opens, whole or not at all, and return its manifest.

    Args:
        recipe: The stories, and how errors are planted in them. By default, the bundled stories and rules.
        out: The folder to write.
        configs: The names of the configs to build.
        num_proc: How many processes share the work.
        force: Replace an earlier build even if it has been changed. Your other files in `out` are kept.
    """
    recipe, out = recipe or Recipe(), Path(out)
    for config in configs:
        error_count(config)
    if num_proc < 1:
        raise FicClaimError(f"--num-proc is {num_proc}. Give a number above 0.")
    if recipe.negator != AUTHORS:
        open_negator(recipe)
    outputs, own = Outputs(map(Path, recipe.stories), force), _own_files(out)
    outputs.check_folder(out, own)
    with outputs.folder(out, own) as draft:
        with tempfile.TemporaryDirectory(dir=draft, ignore_cleanup_errors=True) as scratch:
            built, corpora = _build_configs(recipe, list(dict.fromkeys(configs)), num_proc, draft, Path(scratch))
        sources = _sources(corpora)
        manifest = {
            "format_version": FORMAT_VERSION,
            "written_by": f"ficclaim {__version__}",
            "recipe": {key: value for key, value in asdict(recipe).items() if key not in _PRIVATE_OPTIONS},
            "licensed": not any(source["unlicensed_stories"] for source in sources),
            "sources": sources,
            "skipped_stories": dict(sum((corpus.skipped for corpus in corpora), Counter())),
            "configs": built,
        }
        write_json(draft / MANIFEST, manifest)
        write_text(draft / CARD, dataset_card(manifest))
        write_text(draft / SCRIPT, Path(__file__).with_name("builder.py").read_text("utf-8"))
    return manifest


def read_manifest(folder: str | Path) -> Manifest:
    """What a built folder holds, how it was made, and whether all its text is `licensed`."""
    path = Path(folder) / MANIFEST
    unreadable = FicClaimError(f"{folder}: no readable {MANIFEST}. Give a folder that `ficclaim build` wrote.")
    if not path.is_file():
        raise unreadable
    try:
        manifest = read_json(path)
        require_known_format(manifest["format_version"], FORMAT_VERSION, folder)
        _data_files(manifest)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise unreadable from None
    return manifest


def open_split(dataset: str, config: str, split: str) -> "Dataset":
    """One split of a built folder or a Hub dataset. A mistyped folder's name is not sent to the Hub."""
    from datasets import load_dataset

    if Path(dataset).exists() or not HUB_ID.fullmatch(dataset):
        configs = read_manifest(dataset)["configs"]
        if config not in configs:
            raise FicClaimError(f"{dataset} has no config {config!r}. Choose from {', '.join(configs)}.")
        if split not in configs[config]["splits"]:
            raise FicClaimError(f"{config} has no {split} rows. Choose from {', '.join(configs[config]['splits'])}.")
        dataset = str(Path(dataset).resolve())
    try:
        return load_dataset(dataset, config, split=split)
    except Exception as error:  # The Hub client, the network and Arrow each raise their own kinds.
        raise FicClaimError(
            f"{dataset}: cannot be loaded ({first_line(error)}). Check it, or build it again."
        ) from None


def _data_files(manifest: Manifest) -> list[str]:
    splits = [split for config in manifest["configs"].values() for split in config["splits"].values()]
    return [name for split in splits for name in split["files"]]


def _own_files(out: Path) -> set[str]:
    return {MANIFEST, CARD, SCRIPT, *_data_files(read_manifest(out))} if (out / MANIFEST).is_file() else set()


def _build_configs(
    recipe: Recipe, configs: list[str], num_proc: int, folder: Path, scratch: Path
) -> tuple[dict[str, Any], list[StoryShards]]:
    from ficclaim_dataset.builder import gather, uses_edition

    corpora: dict[bool, StoryShards] = {}
    for config in configs:
        if (kind := uses_edition(recipe, config)) not in corpora:
            corpora[kind] = gather(recipe, config, Path(tempfile.mkdtemp(dir=scratch)))
    built = {}
    for config in configs:
        entry = _build_config(recipe, config, corpora[uses_edition(recipe, config)], num_proc, folder, scratch)
        if entry["splits"]:
            built[config] = entry
        else:
            outcomes = ", ".join(f"{count} {outcome}" for outcome, count in entry["edits"].items()) or "none found"
            logger.warning(f"{config} is left out: no story has enough sentences that can be edited ({outcomes}).")
    if not built:
        raise NoRowsError("No config has any row. Give longer stories, fewer errors or another negator.")
    return built, list(corpora.values())


def _build_config(
    recipe: Recipe, config: str, corpus: StoryShards, num_proc: int, folder: Path, scratch: Path
) -> Manifest:
    from datasets.exceptions import DatasetGenerationError

    from ficclaim_dataset.builder import FicClaim

    with tempfile.TemporaryDirectory() as cache:
        builder = FicClaim(config_name=config, corpus=corpus, cache_dir=cache, **asdict(recipe))
        try:
            # An LLM runs its own requests at once, and neither its connections nor its weights should be forked.
            uses_llm = (recipe.grounded if config == GROUNDED else recipe.negator) == "llm"
            workers = num_proc if num_proc > 1 and not uses_llm else None
            builder.download_and_prepare(str(scratch / config), file_format="parquet", num_proc=workers)
        except DatasetGenerationError as error:
            if isinstance(error.__cause__, FicClaimError | OSError):
                raise error.__cause__ from None
            raise FicClaimError(f"{config} could not be built ({first_line(error.__cause__ or error)}).") from error
    splits, edits = {}, Counter[str]()
    for split in SPLITS:
        counts = builder.tally(split, "counts")
        edits += builder.tally(split, "edits")
        # `datasets` cannot load a split with no rows, so such a split is not listed.
        if counts["rows"]:
            files = sorted((scratch / config).glob(f"*-{split}*.parquet"))
            splits[split] = {**counts, "files": _publish_files(files, folder, f"{config}/{split}")}
    return {"fingerprint": _rows_hash(folder, splits), "splits": splits, "edits": dict(sorted(edits.items()))}


def _publish_files(files: list[Path], folder: Path, prefix: str) -> list[str]:
    """Each name holds the hash of its content: `datasets` would go on serving old rows under an old name."""
    import pyarrow.parquet as parquet

    names: list[str] = []
    for path in (path for path in files if parquet.read_metadata(path).num_rows):
        with path.open("rb") as file:
            names.append(f"{prefix}-{len(names):05}-{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}.parquet")
        (folder / names[-1]).parent.mkdir(exist_ok=True)
        shutil.move(path, folder / names[-1])
    return names


def _rows_hash(folder: Path, splits: Manifest) -> str:
    """The same for the same rows, however many workers wrote them."""
    import pyarrow.parquet as parquet

    digest = hashlib.sha256()
    for split, name in ((split, name) for split, entry in splits.items() for name in entry["files"]):
        with parquet.ParquetFile(folder / name) as file:
            for batch in file.iter_batches(250, columns=["id", "sentences", "error_indices"]):
                for row in batch.to_pylist():
                    digest.update(json.dumps([split, row]).encode())
    return digest.hexdigest()[:16]


def _sources(corpora: list[StoryShards]) -> list[dict[str, Any]]:
    merged: dict[str, Counter[str | None]] = {}
    for name, licenses in (item for corpus in corpora for item in corpus.licenses.items()):
        merged[name] = merged.get(name, Counter()) | licenses
    return [
        {
            "name": name,
            "stories": licenses.total(),
            "licenses": {license: count for license, count in licenses.items() if license},
            "unlicensed_stories": licenses[None],
        }
        for name, licenses in merged.items()
    ]
