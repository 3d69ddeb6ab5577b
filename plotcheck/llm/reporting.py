"""From a model's account of an error to a finding, in which every quote is the manuscript's own sentence."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ficclaim_core.text.document import Sentence, Span
from plotcheck.findings import Finding
from plotcheck.llm.job import MOST_EVIDENCE
from plotcheck.llm.replies import ReportedError

# A fix that adds more words than this is advice, or a new sentence.
MOST_WORDS_ADDED = 4
_TYPOGRAPHY = {"'": "['‘’]", '"': '["“”]', "-": "[-–—]", " ": r"\s+"}


def to_finding(
    story: Sequence[Sentence], error: ReportedError, quoted: Sequence[int | None], recurs: Sequence[int | None]
) -> Finding | None:
    """None if a sentence of `quoted`, which is the passage and then its evidence, was not found."""
    indices = [index for index in dict.fromkeys(quoted) if index is not None]
    if None in quoted or len(indices) < 2:
        return None
    passage, *evidence = (story[index].span for index in indices)
    earliest = min(indices[1:])
    if earliest > indices[0] and story[earliest].span.file != passage.file:
        # An earlier file may be the author's notes or a published book, so it is the later one that must change.
        return Finding(error.kind, error.confidence, error.explanation, None, story[earliest].span, (passage,))
    places = {index for index in recurs if index is not None}
    if error.everywhere and error.kind == "name" and error.wrong[:1].isupper():
        pattern = _pattern(error.wrong)
        if pattern.search(passage.quote) and not pattern.search(f"{evidence[0].quote} {error.right}"):
            places |= {index for index, sentence in enumerate(story) if pattern.search(sentence.span.quote)}
    further = tuple(story[index].span for index in sorted(places - set(indices)))
    suggestion = _mended(passage.quote, error.wrong, error.right)
    return Finding(error.kind, error.confidence, error.explanation, suggestion, passage, tuple(evidence), further)


def one_each(story: Sequence[Sentence], findings: Sequence[Finding]) -> list[Finding]:
    """One finding for each slip, the surest, with the places of the others. They come in story order."""
    order = {sentence.span: index for index, sentence in enumerate(story)}
    kept: list[Finding] = []
    for finding in sorted(findings, key=lambda each: -each.confidence):
        place = next((place for place, other in enumerate(kept) if same_slip(finding, other)), None)
        if place is None:
            kept.append(finding)
        elif not _sites(finding).isdisjoint(_sites(first := kept[place])) or _changes(finding) == _changes(first):
            more = finding.evidence if finding.passage == first.passage else ()
            evidence = tuple(dict.fromkeys([*first.evidence, *more]))[:MOST_EVIDENCE]
            places = (_sites(first) | _sites(finding)) - {first.passage, *evidence}
            kept[place] = replace(first, evidence=evidence, places=tuple(sorted(places, key=order.__getitem__)))
    return sorted(kept, key=lambda finding: order[finding.passage])


def same_slip(one: Finding, other: Finding) -> bool:
    changes = _changes(one), _changes(other)
    shares_evidence = not set(one.evidence).isdisjoint(other.evidence)
    if not _sites(one).isdisjoint(_sites(other)):
        # One sentence can hold two slips, which are mended differently.
        return shares_evidence or (changes[0] == changes[1] if all(changes) else one.kind == other.kind)
    if not _sites(one).isdisjoint(other.evidence) and not _sites(other).isdisjoint(one.evidence):
        return True
    return bool(changes[0]) and changes[0] == changes[1] and (shares_evidence or one.kind == other.kind == "name")


def _sites(finding: Finding) -> set[Span]:
    return {finding.passage, *finding.places}


def _changes(finding: Finding) -> tuple[frozenset[str], frozenset[str]] | None:
    """The words that its fix takes out and puts in."""
    if finding.suggestion is None:
        return None
    old, new = (frozenset(re.findall(r"\w+", text)) for text in (finding.passage.quote, finding.suggestion))
    return (old - new, new - old) if old != new else None


def _pattern(words: str) -> re.Pattern[str]:
    """The model was shown straight quotes and single spaces, whatever the author typed."""
    return re.compile(rf"(?<!\w){''.join(_TYPOGRAPHY.get(sign, re.escape(sign)) for sign in words)}(?!\w)")


def _mended(quote: str, wrong: str, right: str) -> str | None:
    """None unless the change is small, and its words stand in one place in the sentence."""
    if not wrong or wrong == right or len(right.split()) > len(wrong.split()) + MOST_WORDS_ADDED:
        return None
    right = re.sub(r"(?<=\w)'", "’", right) if "’" in quote else right
    mended, count = _pattern(wrong).subn(lambda _: right, quote)
    is_plain = count == 1 or (count > 1 and wrong[0].isupper())
    return " ".join(mended.split()) if is_plain and mended != quote and re.search(r"\w", mended) else None
