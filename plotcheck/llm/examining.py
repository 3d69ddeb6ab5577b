"""The second look: each candidate is cross-examined, and only what cannot be explained away becomes a finding."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from ficclaim_core.llm import Message, Problem
from ficclaim_core.text.document import plain
from plotcheck.findings import Finding
from plotcheck.llm.job import MOST_HALVINGS, SIZE_PROBLEMS, Candidate, Job
from plotcheck.llm.prompting import conversation, fenced, instructions, numbered
from plotcheck.llm.replies import MOST_EVIDENCE, Verdict, parse_verdict
from plotcheck.llm.witness import Witness

# Of a story too long to show whole, this much is shown around the quotes.
EXCERPT_TOKENS = 4500
LONGEST_WHOLE_STORY = 14_000
MOST_IF_DOUBTFUL = 0.5
_WORD = re.compile(r"\w+|\s+|.")


@dataclass(frozen=True)
class _Hearing:
    candidate: Candidate
    room: int
    searches: tuple[str, ...] = ()
    may_ask: bool = True
    halvings: int = 0


def examine(job: Job, candidates: Sequence[Candidate]) -> list[Finding]:
    if not candidates:
        return []
    budget = job.budget("examine", reply_share=0.25, longest_reply=2000)
    witness, findings = Witness(job), []
    waiting = [_Hearing(each, _room(job, each, budget.material)) for each in _distinct(candidates)]
    while waiting:
        excerpts = [witness.excerpts(each.candidate, each.searches, each.room) for each in waiting]
        requests = [_request(job, hearing, shown) for hearing, shown in zip(waiting, excerpts, strict=True)]
        replies = job.llm.chat(requests, max_tokens=budget.reply, validate=parse_verdict, label="Second look")
        again = []
        for hearing, shown, reply in zip(waiting, excerpts, replies, strict=True):
            verdict = parse_verdict(reply.text) if reply.ok else None
            if reply.problem in SIZE_PROBLEMS and hearing.halvings < MOST_HALVINGS:
                again.append(replace(hearing, room=job.size(shown) // 2, halvings=hearing.halvings + 1))
            elif verdict and verdict.verdict == "ask" and hearing.may_ask:
                again.append(replace(hearing, searches=verdict.searches, may_ask=False))
            elif verdict is None or verdict.verdict == "ask":
                reason = reply.reason or Problem.INVALID
                job.skip([hearing.candidate.passage], f"a suspicion about it got no second look: {reason}")
            elif verdict.verdict != "explained":
                findings += _finding(job, verdict, shown)
        waiting = again
    return _one_each(job, findings)


def _room(job: Job, candidate: Candidate, material: int) -> int:
    material -= job.llm.count_tokens(_suspicion(job, candidate, candidate.sentences) + instructions("may_ask"))
    return material if sum(job.sizes) <= min(material, LONGEST_WHOLE_STORY) else min(material, EXCERPT_TOKENS)


def _distinct(candidates: Sequence[Candidate]) -> list[Candidate]:
    """A pair of sentences that several pages noticed is examined once."""
    seen: set[frozenset[int]] = set()
    kept = []
    for candidate in sorted(candidates, key=lambda each: (-len(each.evidence), each.sentences, each.why)):
        pairs = {frozenset((candidate.passage, index)) for index in candidate.evidence}
        if not pairs & seen:
            kept.append(candidate)
            seen |= pairs
    return kept


def _request(job: Job, hearing: _Hearing, shown: list[int]) -> list[Message]:
    if len(shown) == len(job.sentences):
        closing = ""
    else:
        closing = instructions("may_ask") if hearing.may_ask else "This is all that the book says. Give your verdict."
    suspicion = _suspicion(job, hearing.candidate, shown)
    return conversation("examine", fenced("manuscript", numbered(job.sentences, shown)), suspicion, closing)


def _suspicion(job: Job, candidate: Candidate, shown: Sequence[int]) -> str:
    quotes = [f"[{shown.index(index) + 1}] {job.sentences[index].text}" for index in sorted(candidate.sentences)]
    return fenced("suspicion", "\n".join([candidate.why, *quotes]))


def _finding(job: Job, verdict: Verdict, shown: list[int]) -> list[Finding]:
    found = [shown[line - 1] if 0 < line <= len(shown) else None for line in verdict.lines[: MOST_EVIDENCE + 1]]
    confidence = min(verdict.confidence, MOST_IF_DOUBTFUL if verdict.verdict == "doubtful" else 1.0)
    findings = []
    for candidate in job.suspect(found, verdict.explanation):
        indices, fix = list(candidate.sentences), verdict.fix
        earliest = min(candidate.evidence)
        if earliest > candidate.passage and job.sentences[earliest].span.file != job.sentences[indices[0]].span.file:
            # An earlier file may be the author's notes or a published book, so it is the later one that must change.
            indices, fix = [earliest, candidate.passage], None
        passage, *evidence = (job.sentences[index].span for index in indices)
        suggestion = _in_authors_type(fix, passage.quote) if fix else None
        findings.append(Finding(verdict.kind, confidence, verdict.explanation, suggestion, passage, tuple(evidence)))
    return findings


def _in_authors_type(fix: str, quote: str) -> str | None:
    """`fix` with the author's curly quotes and dashes wherever it changes nothing, or None if that is everywhere."""
    old = _WORD.findall(" ".join(quote.split()))
    new = _WORD.findall(re.sub(r"^\[\d+\] ", "", fix))
    matcher = SequenceMatcher(None, [plain(word) for word in old], [plain(word) for word in new], autojunk=False)
    pieces = (old[a:b] if change == "equal" else new[c:d] for change, a, b, c, d in matcher.get_opcodes())
    mended = "".join(word for piece in pieces for word in piece)
    return None if plain(mended) == plain(quote) else mended


def _one_each(job: Job, findings: list[Finding]) -> list[Finding]:
    """One finding for each contradiction, the surest, in story order."""
    kept: list[Finding] = []
    for finding in sorted(findings, key=lambda each: -each.confidence):
        place = next((place for place, other in enumerate(kept) if _same_contradiction(finding, other)), None)
        if place is None:
            kept.append(finding)
        elif kept[place].passage == finding.passage:
            evidence = tuple(dict.fromkeys([*kept[place].evidence, *finding.evidence]))
            kept[place] = replace(kept[place], evidence=evidence[:MOST_EVIDENCE])
    order = {sentence.span: index for index, sentence in enumerate(job.sentences)}
    return sorted(kept, key=lambda finding: order[finding.passage])


def _same_contradiction(one: Finding, other: Finding) -> bool:
    if one.passage == other.passage:
        return one.kind == other.kind or bool(set(one.evidence) & set(other.evidence))
    return one.passage in other.evidence and other.passage in one.evidence
