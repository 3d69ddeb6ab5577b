"""A checked draft's style sheet. It is kept beside the check, and made again when the writer merges or splits names."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from ficclaim_core import __version__
from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.cache import cache_key
from ficclaim_core.text.cast import Identities
from plotcheck.app.drafts import DraftFolder
from plotcheck.app.records import CheckRecord, load_record, save_record
from plotcheck.bible.building import build_bible
from plotcheck.bible.model import Bible
from plotcheck.inputs.manuscript import Manuscript
from plotcheck.local.facts import read_facts


@dataclass(frozen=True)
class _KeptSheet:
    key: str
    bible: Bible


def keep_sheet(folder: DraftFolder, story: Manuscript, check: CheckRecord) -> Bible:
    """It asks nothing of a model. No fact is disputed yet, since that changes with each of the writer's decisions."""
    bible = build_bible(story, check.model_facts or read_facts(story.sentences), ())
    save_record(folder.sheet_path, _KeptSheet(_key(check, story.identities), bible))
    return bible


def current_sheet(folder: DraftFolder, check: CheckRecord, identities: Identities) -> Bible:
    with suppress(FicClaimError):
        if (kept := load_record(folder.sheet_path, _KeptSheet)).key == _key(check, identities):
            return kept.bible
    return keep_sheet(folder, _with_identities(folder.read().manuscript, identities), check)


def _with_identities(story: Manuscript, identities: Identities) -> Manuscript:
    """Tagging is the slow part of the analysis, and is the same whoever is who."""
    if identities == story.identities:
        return story
    changed = replace(story, identities=identities)
    changed.sentences.tokens = story.sentences.tokens
    return changed


def _key(check: CheckRecord, identities: Identities) -> str:
    return cache_key(__version__, asdict(check), asdict(identities))
