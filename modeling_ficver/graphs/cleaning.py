"""Optional cleaning of a graph: one node for each thing, and one edge for each thing said."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from ficclaim_core.text.cast import TITLES
from ficclaim_core.text.lexicon import NEGATIONS
from modeling_ficver.graphs.graph import Triple

_DETERMINERS = frozenset("a an the this that these those my your his her its our their".split())
# The words before the name in "poor Tom" or "that evening Ada".
_DESCRIBED_NAME = re.compile(r"^(?:[a-z]+ )+(?=[A-Z]\S*(?: [A-Z]\S*)*$)")


def clean_triples(triples: Sequence[Triple]) -> list[Triple]:
    """`triples` with aliases merged, and without those that a longer triple of the same sentence contains."""
    names = _merge_aliases(Counter(node for triple in triples for node in (triple.subject, triple.object)))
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


def _merge_aliases(counts: Counter[str]) -> dict[str, str]:
    """Each node's name. A short form joins a longer one only when no other competes for it."""
    forms = {node: _words(_DESCRIBED_NAME.sub("", node)) for node in counts}
    longer_forms = defaultdict(set)
    for node, form in forms.items():
        for start in range(1, len(form)):
            longer_forms[form[start:]].add(form)
        # "Mary" is short for "Mary Lennox", but "oak" is not short for "oak door".
        if len(form) > 1 and node.istitle() and form[0] not in TITLES:
            longer_forms[form[:1]].add(form)
    groups = defaultdict(list)
    for node, form in forms.items():
        longest = max(longer_forms[form], key=len, default=form)
        agreed = all(other == longest[-len(other) :] for other in longer_forms[form])
        groups[longest if agreed else form].append(node)
    return {node: max(members, key=counts.__getitem__) for members in groups.values() for node in members}
