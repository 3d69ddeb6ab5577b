"""From the model's suspects and the rules' clashes to findings: one for each slip, however many pairs it upsets."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product

from ficclaim_core.text.details import NAME, Detail
from ficclaim_core.text.story import Story
from modeling_ficver.book.readings import sentences_read
from modeling_ficver.book.suspects import Suspect
from plotcheck.findings import Finding
from plotcheck.inputs.canon import is_canon
from plotcheck.local.explanations import Explanation, explain_names, explain_sentences, explain_values, replaced
from plotcheck.local.rules import Clash

MOST_EVIDENCE = 3
# A second pair adds its sentence to a finding only when it is at least this share as sure as the first.
SUPPORTING_SHARE = 0.4


@dataclass
class _Group:
    confidence: float
    passage: int
    evidence: list[int]
    explanation: Explanation
    places: list[int] = field(default_factory=list)


def to_findings(
    story: Story, suspects: Iterable[Suspect], clashes: Iterable[Clash] = (), rule_confidence: float = 0.0
) -> list[Finding]:
    """In reading order. The most exact account of a slip leads its finding, and the others support it."""
    groups = _Groups(story)
    for clash in clashes:
        groups.add_clash(clash, rule_confidence)
    for suspect in sorted(suspects, key=lambda one: (-one.confidence, one.passage, one.evidence)):
        # The writer's notes are never the ones at fault.
        groups.add(suspect.reversed() if is_canon(story[suspect.passage]) else suspect)
    return [
        Finding(
            group.explanation.kind,
            round(group.confidence, 3),
            group.explanation.text,
            group.explanation.suggestion,
            story[group.passage].span,
            tuple(story[index].span for index in group.evidence[:MOST_EVIDENCE]),
            tuple(story[index].span for index in group.places),
        )
        for group in sorted(groups.all, key=lambda group: (group.passage, group.evidence[0]))
    ]


class _Groups:
    def __init__(self, story: Story) -> None:
        self.story, self.all = story, list[_Group]()
        self._by_key: dict[Hashable, _Group] = {}
        self._details: dict[int, list[Detail]] = defaultdict(list)
        self._uses: dict[str, list[int]] = defaultdict(list)
        for detail in story.details:
            self._details[detail.sentence].append(detail)
            if detail.slot == NAME:
                self._uses[detail.value].append(detail.sentence)

    def add_clash(self, clash: Clash, confidence: float) -> None:
        if group := self._by_key.get(clash.explanation) or self._by_key.get(("whole", clash.later)):
            group.places += [clash.later] * (clash.later not in (group.passage, *group.places))
        else:
            suggestion = clash.mend and replaced(self.story[clash.later].span.quote, *clash.mend)
            explanation = Explanation(clash.kind, clash.explanation, suggestion)
            self.all.append(group := _Group(confidence, clash.later, [clash.earlier], explanation))
        self._register(group, [clash.explanation, ("whole", clash.later), frozenset(clash[:2])])

    def add(self, suspect: Suspect) -> None:
        sought, own = self._keys(suspect)
        group = next((self._by_key[key] for key in sought if key in self._by_key), None)
        if group is None:
            if not suspect.values and self._is_echo(suspect):
                return
            self.all.append(group := self._new_group(suspect))
            own += [("touched", index) for index in (group.passage, *group.places)]
        elif suspect.confidence >= SUPPORTING_SHARE * group.confidence:
            group.confidence, taken = max(group.confidence, suspect.confidence), (group.passage, *group.places)
            # A name's rivals are other guesses, not more evidence.
            if not _is_of_names(suspect) and not group.places:
                group.evidence += [n for n in (suspect.evidence, suspect.passage) if n not in (*taken, *group.evidence)]
        else:
            own = []
        self._register(group, own)

    def _is_echo(self, suspect: Suspect) -> bool:
        """A short sentence is read with the end of the one before, and so takes the blame for that one's slip too."""
        own = suspect.passage, suspect.evidence
        read = product(*(sentences_read(self.story, index) for index in own))
        return any(pair != own and frozenset(pair) in self._by_key for pair in read)

    def _keys(self, suspect: Suspect) -> tuple[list[Hashable], list[Hashable]]:
        """What shows that an earlier finding is this suspect's slip, and what will show it to later suspects."""
        pair, whole = frozenset((suspect.passage, suspect.evidence)), ("whole", suspect.passage)
        if not suspect.values:
            touched = [("touched", index) for index in pair]
            return [pair, *touched, whole, ("whole", suspect.evidence)], [pair, whole]
        # One sentence may make two slips, so values are told apart by their own places.
        values: Sequence[Hashable] = [("name", suspect.values[0].value)] if _is_of_names(suspect) else suspect.values
        return [pair, *values, whole], [pair, *values]

    def _new_group(self, suspect: Suspect) -> _Group:
        story, passage, evidence, places = self.story, suspect.passage, suspect.evidence, []
        if not suspect.values:
            details = self._details[passage] + self._details[evidence]
            explanation = explain_sentences(story, passage, evidence, suspect.kind, details)
        elif _is_of_names(suspect):
            wrong, right = (self._uses[detail.value] for detail in suspect.values)
            explanation = explain_names(story, *suspect.values, (len(wrong), len(right)))
            places = sorted(set(wrong) - {passage, evidence})
        else:
            explanation = explain_values(story, *suspect.values)
        return _Group(suspect.confidence, passage, [evidence], explanation, places)

    def _register(self, group: _Group, keys: Iterable[Hashable]) -> None:
        for key in keys:
            self._by_key.setdefault(key, group)


def _is_of_names(suspect: Suspect) -> bool:
    return suspect.values is not None and suspect.values[0].slot == NAME
