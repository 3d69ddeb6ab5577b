"""Optional cleaning of a graph: one node for each thing, and one edge for each thing said."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from ficclaim_core.text.lexicon import NEGATIONS
from modeling_ficver.graphs.graph import Triple

_DETERMINERS = frozenset("a an the this that these those my your his her its our their".split())
# The words before the name in "poor Tom" or "that evening Ada".
_DESCRIBED_NAME = re.compile(r"^(?:[a-z]+ )+(?=[A-Z]\S*(?: [A-Z]\S*)*$)")


def clean_triples(triples: Sequence[Triple], cast: Mapping[str, str]) -> list[Triple]:
    """`triples` with aliases merged, and without those that a longer triple of the same sentence contains.

    Args:
        triples: Those of one story.
        cast: The entity that each form of a name stands for, from the story's analysis.
    """
    counts = Counter(node for triple in triples for node in (triple.subject, triple.object))
    names = {node: cast[form] for node in counts if (form := _DESCRIBED_NAME.sub("", node)) in cast}
    names |= _merge_phrases(Counter({node: count for node, count in counts.items() if node not in names}))
    by_sentence = defaultdict(list)
    for triple in triples:
        by_sentence[triple.sentence].append(triple)
    merged = (
        triple._replace(subject=names[triple.subject], object=names[triple.object])
        for group in by_sentence.values()
        for triple in group
        if not any(_contains(other, triple) for other in group)
    )
    return list(dict.fromkeys(merged))


def _words(text: str) -> tuple[str, ...]:
    words = text.lower().split()
    return tuple(word for word in words if word not in _DETERMINERS) or tuple(words)


def _contains(longer: Triple, shorter: Triple) -> bool:
    """Whether `shorter` says part of what `longer` says. A denial never contains what it denies."""
    if longer is shorter:
        return False
    subject, short_subject = set(_words(longer.subject)), set(_words(shorter.subject))
    if not short_subject <= subject:
        return False
    claim, short_claim = ({*_words(triple.relation), *_words(triple.object)} for triple in (longer, shorter))
    adds_denial = (claim - short_claim) & {*NEGATIONS, "n't"}
    return short_claim <= claim and (short_subject, short_claim) != (subject, claim) and not adds_denial


def _merge_phrases(counts: Counter[str]) -> dict[str, str]:
    """Each node's name: "the door" joins "an oak door", unless another door competes for it."""
    forms = {node: _words(node) for node in counts}
    longer_forms = defaultdict(set)
    for form in forms.values():
        for start in range(1, len(form)):
            longer_forms[form[start:]].add(form)
    groups = defaultdict(list)
    for node, form in forms.items():
        longest = max(longer_forms[form], key=len, default=form)
        agreed = all(other == longest[-len(other) :] for other in longer_forms[form])
        groups[longest if agreed else form].append(node)
    return {node: max(members, key=counts.__getitem__) for members in groups.values() for node in members}
