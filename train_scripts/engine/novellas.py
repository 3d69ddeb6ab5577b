"""The project's own novellas, whose repeated details are marked, and drafts of them with natural slips.

A mark is `{kind:fact|words}` or `{kind:fact|words|wrong words}`. After a line `=====`, each line lists a name with
what an earlier draft might have called it: `person | Owen Pruitt | Pruitt>Prentice, Owen>Evan`.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ficclaim_core.storage.files import read_text
from train_scripts.engine.renames import with_renames
from train_scripts.engine.slips import Change, FaultyStory, Slip

NOVELLAS = Path(__file__).parent / "data" / "novellas"

_MARK = re.compile(r"\{(?P<kind>\w+):(?P<fact>[^{}|]+)\|(?P<words>[^{}|]+)(?:\|(?P<wrong>[^{}|]+))?\}")
_RENAME = re.compile(r"([^\s,|>]+)>([^,|>\n]+)")
_KINDS = {"age": "number", "relationship": "kinship", "scene": "event"}


@dataclass
class Novella:
    id: str
    text: str
    facts: dict[tuple[str, str], list[Change]]
    """By kind and name: each place that gives the fact, with its wrong words if it has any."""
    renames: dict[str, str]

    @classmethod
    def read(cls, path: Path) -> "Novella":
        marked, _, cast = read_text(path).partition("\n=====")
        text, facts, done = "", defaultdict(list), 0
        for mark in _MARK.finditer(marked):
            text += marked[done : mark.start()] + mark["words"]
            facts[mark["kind"], mark["fact"]].append(
                Change(len(text) - len(mark["words"]), len(text), mark["wrong"] or "")
            )
            done = mark.end()
        repeated = {fact: places for fact, places in facts.items() if any(place.new for place in places[1:])}
        return cls(path.stem, text + marked[done:], repeated, dict(_RENAME.findall(cast)))

    def drafts(self, count: int, names: int) -> Iterator[FaultyStory]:
        """`count` drafts, which between them get every fact wrong once. Each also gets `names` names wrong."""
        shuffler = random.Random(self.id)
        facts = shuffler.sample(sorted(self.facts), len(self.facts))
        known = [[place[:2] for place in places] for places in self.facts.values()]
        for number in range(count):
            slips = [self._slip(fact, shuffler) for fact in facts[number::count]]
            chosen = shuffler.sample(sorted(self.renames.items()), min(names, len(self.renames)))
            yield FaultyStory(self.id, self.text, with_renames(self.text, slips, dict(chosen), shuffler), known)

    def renamed(self, rounds: int, names: int) -> Iterator[FaultyStory]:
        """Drafts with `names` wrong names and no other slip, which between them get every name wrong `rounds` times."""
        shuffler, count = random.Random(self.id), max(1, round(len(self.renames) / names))
        for _ in range(rounds):
            renames = shuffler.sample(sorted(self.renames.items()), len(self.renames))
            for chosen in (dict(renames[number::count]) for number in range(count)):
                yield FaultyStory(self.id, self.text, with_renames(self.text, [], chosen, shuffler))

    def _slip(self, fact: tuple[str, str], shuffler: random.Random) -> Slip:
        places = self.facts[fact]
        change = shuffler.choice([place for place in places if place.new])
        # An author may as well leave the first mention behind.
        if self.text[slice(*places[0][:2])] == self.text[slice(*change[:2])] and shuffler.random() < 0.25:
            change = places[0]._replace(new=change.new)
        evidence = [place[:2] for place in places if place.start != change.start]
        return Slip(_KINDS.get(fact[0], fact[0]), [change], evidence)


def load_novellas(split: str, folder: Path = NOVELLAS) -> list[Novella]:
    return [Novella.read(path) for path in sorted((folder / split).glob("*.txt"))]
