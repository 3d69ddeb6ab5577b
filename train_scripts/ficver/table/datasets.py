"""Finds or builds the dataset of each of a table's runs."""

import argparse
import hashlib
import logging
from dataclasses import replace
from pathlib import Path

import ficclaim_dataset
from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.cache import cache_key
from ficclaim_dataset.folder import NoRowsError
from ficclaim_dataset.recipe import SPLITS
from train_scripts.ficver.results import dataset_record
from train_scripts.ficver.table.presets import Preset, TableRun

logger = logging.getLogger(__name__)

_LLM_OPTIONS = ("llm", "base_url", "context_tokens", "concurrency", "timeout")


class TableDatasets:
    def __init__(self, arguments: argparse.Namespace, preset: Preset) -> None:
        self._preset, self._given = preset, arguments.dataset
        options = {} if self._given else {"stories": arguments.stories, **preset.build}
        if options.get("negator") == "llm":
            options |= {name: getattr(arguments, name) for name in _LLM_OPTIONS}
        self._recipe = ficclaim_dataset.Recipe(**options)
        key = cache_key([*map(_contents, arguments.stories)], preset.build, self._recipe.llm)
        self._folder = arguments.output_dir / "datasets" / key[:8]

    def runs(self) -> list[TableRun]:
        """The preset's runs, but for points of a plot that the stories cannot give."""
        runs, folders = self._preset.runs(""), {}
        for config in dict.fromkeys(run.experiment.config for run in runs):
            try:
                folders[config] = self._given_with(config) if self._given else self._built(config)
            except NoRowsError:
                if config in self._preset.configs:
                    raise
                logger.warning(f"Leaving {config} out of the plot: too few stories can take so many errors.")
        runs = [run for run in runs if run.experiment.config in folders]
        return [TableRun(name, replace(experiment, dataset=folders[experiment.config])) for name, experiment in runs]

    def _given_with(self, config: str) -> str:
        if Path(self._given).is_dir() and config not in ficclaim_dataset.read_manifest(self._given)["configs"]:
            raise FicClaimError(f"{self._given}: has no {config}. Build it, or give --configs and --no_sweeps.")
        return self._given

    def _built(self, config: str) -> str:
        """Each config is built by itself, so that a stopped build loses only one."""
        folder = self._folder / config
        if dataset_record(str(folder), config)["fingerprint"] is None:
            logger.info(f"Building {config}.")
            ficclaim_dataset.build(self._recipe, folder, [config])
        splits = ficclaim_dataset.read_manifest(folder)["configs"][config]["splits"]
        if empty := [split for split in SPLITS if split not in splits]:
            raise NoRowsError(f"{config} has no {empty[0]} rows. Give more stories.")
        return str(folder)


def _contents(source: str) -> list[str]:
    """What stands for a source in a key, so that changed stories are built again."""
    path = Path(source)
    parts = [path.resolve().name if path.exists() else source]
    for file in filter(Path.is_file, (path, *sorted(path.rglob("*")))):
        with file.open("rb") as stream:
            parts += [file.relative_to(path).as_posix(), hashlib.file_digest(stream, "sha256").hexdigest()]
    return parts
