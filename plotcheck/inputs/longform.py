"""Obsidian's Longform projects: an index note, whose properties list the scenes in order."""

import os
import re
from pathlib import Path

import yaml

from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.storage.files import read_text
from ficclaim_core.storage.parsing import DEEPEST_NESTING

_PROPERTIES = re.compile(r"(?s)---[ \t]*[\r\n](.*?)[\r\n]---")
_LONGEST_PROPERTIES = 200_000


def scenes_of(index: Path) -> list[Path] | None:
    """The scenes that `index` lists, or None if it is not the index of a project with scenes."""
    project = _project(index)
    if not isinstance(project, dict) or project.get("format") != "scenes":
        return None
    folder = index.parent / _file_name(str(project.get("sceneFolder", "")).strip("/"))
    scenes = [folder / _file_name(f"{name}.md") for name in dict.fromkeys(_flattened(project.get("scenes")))]
    if not scenes:
        raise FicClaimError(f"{index}: this Longform project lists no scenes. Add them in Longform's Scenes tab.")
    if any(Path(os.path.relpath(scene, index.parent)).parts[0] == os.pardir for scene in scenes):
        raise FicClaimError(
            f"{index}: it lists scenes outside its own folder. Compile the project, and give that file."
        )
    return scenes


def _file_name(name: str) -> str:
    """Obsidian names its files in UTF-8, whatever the locale is."""
    return os.fsdecode(name.replace("\0", "").encode(errors="replace"))


def _project(note: Path) -> object:
    if note.suffix.lower() != ".md" or not note.is_file() or not os.access(note, os.R_OK):
        return None
    with note.open("rb") as file:
        if b"longform:" not in file.read(_LONGEST_PROPERTIES).replace(b"\0", b""):
            return None
    found = _PROPERTIES.match(read_text(note))
    if not found or not re.search(r"(?:^|[\r\n])longform:", found[1]):
        return None
    try:
        _refuse_excess(found[1])
        # The base loader leaves a scene called 1.10 or No as it is written.
        properties = yaml.load(found[1], yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise FicClaimError(
            f"{note}: its Longform properties cannot be read ({first_line(error)}). Mend them in Obsidian."
        ) from None
    return properties.get("longform") if isinstance(properties, dict) else None


def _refuse_excess(properties: str) -> None:
    """Longform writes no aliases, with which a few lines could stand for endless scenes."""
    if len(properties) > _LONGEST_PROPERTIES:
        raise yaml.YAMLError(f"they are longer than {_LONGEST_PROPERTIES:,} characters")
    depth = 0
    for event in yaml.parse(properties, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > DEEPEST_NESTING or isinstance(event, yaml.AliasEvent):
            raise yaml.YAMLError(f"they use aliases, or nest deeper than {DEEPEST_NESTING} levels")


def _flattened(scenes: object) -> list[str]:
    """A list within the list is the indented scenes under the one before it."""
    if isinstance(scenes, list):
        return [name for item in scenes for name in _flattened(item)]
    return [str(scenes)] if scenes else []
