"""FicClaim's loading script: short stories in which some sentences contradict the rest."""

import hashlib
import inspect
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from dataclasses import fields as dataclass_fields
from pathlib import Path
from typing import Any

import datasets

from ficclaim_core.storage.files import write_json
from ficclaim_dataset.grounded import grounded_rows
from ficclaim_dataset.grounded.published import gather_edition
from ficclaim_dataset.negated import negated_rows
from ficclaim_dataset.negators import open_negator, sentence_negator
from ficclaim_dataset.recipe import AUTHORS, DEFAULT_CONFIGS, GROUNDED, SPLITS, Recipe, error_count
from ficclaim_dataset.sources.authors import authors_rows, gather_authors
from ficclaim_dataset.sources.bundled import BUNDLED
from ficclaim_dataset.sources.corpus import StoryShards, gather_stories
from ficclaim_dataset.tables import Row, json_rows

VERSION = datasets.Version("1.0.0")


@dataclass
class FicClaimConfig(datasets.BuilderConfig):
    fingerprint: str = ""
    """Covers the stories, the recipe and the code, which the cache of `datasets` would not notice changing."""


class FicClaim(datasets.GeneratorBasedBuilder):
    """`FicClaim(config_name="five_errors", stories=["stories.jsonl"], seed=1)`: it takes `Recipe`'s fields."""

    BUILDER_CONFIG_CLASS = FicClaimConfig
    BUILDER_CONFIGS = [FicClaimConfig(name=name, version=VERSION) for name in DEFAULT_CONFIGS]  # noqa: RUF012
    DEFAULT_CONFIG_NAME = DEFAULT_CONFIGS[0]
    DEFAULT_WRITER_BATCH_SIZE = 250

    def __init__(self, *, config_name: str | None = None, corpus: StoryShards | None = None, **options: Any) -> None:
        name = config_name or self.DEFAULT_CONFIG_NAME
        error_count(name)
        names = [option.name for option in dataclass_fields(Recipe) if option.name in options]
        self.recipe = Recipe(**{option: options.pop(option) for option in names})
        self.corpus = corpus or gather(self.recipe, name, self._scratch_folder())
        options.setdefault("dataset_name", "ficclaim")
        super().__init__(name=name, fingerprint=_fingerprint(self.recipe, self.corpus), **options)

    def _scratch_folder(self) -> Path:
        self._scratch = tempfile.TemporaryDirectory(prefix="ficclaim-")
        return Path(self._scratch.name)

    def __getstate__(self) -> dict[str, Any]:
        """A worker reads the scratch folder, but must not delete it."""
        return {key: value for key, value in self.__dict__.items() if key != "_scratch"}

    def _info(self) -> datasets.DatasetInfo:
        text, index = datasets.Value("string"), datasets.Value("int32")
        features = {
            "id": text,
            "story_id": text,
            "sentences": datasets.Sequence(text),
            "labels": datasets.Sequence(datasets.ClassLabel(names=["consistent", "error"])),
            "error_indices": datasets.Sequence(index),
            "original_sentences": datasets.Sequence(text),
        }
        if self.config.name == GROUNDED:
            features |= {
                "evidence_indices": datasets.Sequence(datasets.Sequence(index)),
                "evidence_needed": datasets.Sequence(index),
                "edited_indices": datasets.Sequence(index),
                "edit_kinds": datasets.Sequence(text),
            }
        return datasets.DatasetInfo(description=__doc__, features=datasets.Features(features))

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        shards = {split: [str(path) for path in self.corpus.shards(split)] for split in SPLITS}
        return [datasets.SplitGenerator(split, {"shards": paths}) for split, paths in shards.items() if paths]

    def _generate_examples(self, shards: list[str]) -> Iterator[tuple[str, Row]]:
        """`datasets` shares the list of shards among its `num_proc` workers."""
        for shard in map(Path, shards):
            stories = [story for _, story in json_rows(shard)]
            tally: Counter[str] = Counter()
            if self.config.name == GROUNDED:
                rows = list(grounded_rows(stories, self.recipe, tally))
            elif self.recipe.negator == AUTHORS:
                rows = [row for story in stories for row in authors_rows(story, self.config.name, self.recipe.draws)]
            else:
                rows = list(negated_rows(stories, self.config.name, self.recipe, open_negator(self.recipe), tally))
            counts = {
                "stories": len({row["story_id"] for row in rows}),
                "rows": len(rows),
                "errors": sum(len(row["error_indices"]) for row in rows),
            }
            write_json(self._tally_path(shard), {"counts": counts, "edits": tally})
            yield from ((row["id"], row) for row in rows)

    def tally(self, split: str, part: str) -> Counter[str]:
        """What the workers counted in a split that has just been generated: its `counts`, or its `edits` by outcome."""
        total: Counter[str] = Counter()
        for shard in self.corpus.shards(split):
            total.update(json.loads(self._tally_path(shard).read_bytes())[part])
        return total

    def _tally_path(self, shard: Path) -> Path:
        return shard.with_suffix(f".{self.config.name}.json")


def uses_edition(recipe: Recipe, config: str) -> bool:
    return config == GROUNDED and recipe.grounded == "published"


def gather(recipe: Recipe, config: str, folder: Path) -> StoryShards:
    if uses_edition(recipe, config):
        return gather_edition(recipe, folder)
    return (gather_authors if recipe.negator == AUTHORS else gather_stories)(recipe, folder)


def _fingerprint(recipe: Recipe, corpus: StoryShards) -> str:
    code = sorted(Path(inspect.getfile(Recipe)).parent.rglob("*.py"))
    code.append(BUNDLED)
    if recipe.negator not in ("llm", AUTHORS):
        code.append(Path(getattr(inspect.getmodule(sentence_negator(recipe.negator)), "__file__", None) or __file__))
    digest = hashlib.sha256(repr((recipe, corpus.fingerprint)).encode())
    for path in code:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
