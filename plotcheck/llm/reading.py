"""The first reading: a story that fits is read whole, and a longer one in chunks that yield facts."""

from dataclasses import dataclass, field

from ficclaim_core.llm import Message, Problem
from plotcheck.llm.cutting import Strength, cut, strength
from plotcheck.llm.job import MOST_HALVINGS, SIZE_PROBLEMS, Budget, Candidate, Job
from plotcheck.llm.prompting import conversation, fenced, numbered
from plotcheck.llm.quotes import QuoteFinder
from plotcheck.llm.replies import CastRow, FactRow, Reading, parse_chunk, parse_whole

# Notes on a longer chunk would outrun what most models write in one reply, however much they can read.
LONGEST_CHUNK = 5500
LEAD_IN_SHARE = 0.08
# Halving a refused chunk saves the text around what the model objects to.
HALVINGS_AFTER_REFUSAL = 2


@dataclass
class ChunkNotes:
    sentences: range
    facts: list[tuple[int, FactRow]] = field(default_factory=list)
    """Each with the index of its sentence."""
    cast: list[CastRow] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)


def whole_budget(job: Job) -> Budget:
    return job.budget("whole", reply_share=0.2, longest_reply=6000)


def chunk_budget(job: Job) -> Budget:
    return job.budget("chunk", reply_share=0.6, longest_reply=10_000)


def fits_whole(job: Job) -> bool:
    return sum(job.sizes) <= whole_budget(job).material


def whole_request(job: Job) -> list[Message]:
    return conversation("whole", fenced("manuscript", numbered(job.sentences, range(len(job.sentences)))))


def chunk_request(job: Job, chunk: range) -> list[Message]:
    """A few sentences come before the chunk, to say who "she" is."""
    first, room = chunk.start, job.size(chunk) * LEAD_IN_SHARE
    while first and (room := room - job.sizes[first - 1]) >= 0:
        first -= 1
    lead_in = " ".join(sentence.text for sentence in job.sentences[first : chunk.start])
    return conversation("chunk", fenced("preceding", lead_in), fenced("manuscript", numbered(job.sentences, chunk)))


def chunks_of(job: Job) -> list[range]:
    limit = min(int(chunk_budget(job).material / (1 + LEAD_IN_SHARE)), LONGEST_CHUNK)
    return cut(job.sizes, [_strength(job, index) for index in range(len(job.sentences))], limit)


def read_whole(job: Job) -> list[Candidate] | None:
    """The story's suspects, or None if it has to be read in chunks after all."""
    everything = range(len(job.sentences))
    [reply] = job.llm.chat(
        [whole_request(job)], max_tokens=whole_budget(job).reply, validate=parse_whole, label="Reading the story"
    )
    if reply.ok:
        return _located(job, everything, parse_whole(reply.text)).candidates
    if reply.problem in (*SIZE_PROBLEMS, Problem.REFUSED):
        return None
    job.skip(everything, reply.reason)
    return []


def read_chunks(job: Job) -> list[ChunkNotes]:
    """Notes on every chunk that could be read, in order. One that proves too much is read again in smaller pieces."""
    notes, waiting, halvings = [], chunks_of(job), 0
    while waiting:
        requests = [chunk_request(job, chunk) for chunk in waiting]
        replies = job.llm.chat(
            requests, max_tokens=chunk_budget(job).reply, validate=parse_chunk, label="Reading, chunk"
        )
        smaller = []
        for chunk, reply in zip(waiting, replies, strict=True):
            if reply.ok:
                notes.append(_located(job, chunk, parse_chunk(reply.text)))
            elif len(chunk) > 1 and halvings < _halvings_allowed(reply.problem):
                smaller += _halves(job, chunk)
            else:
                job.skip(chunk, reply.reason)
        waiting, halvings = smaller, halvings + 1
    return sorted(notes, key=lambda each: each.sentences.start)


def _halvings_allowed(problem: Problem | None) -> int:
    if problem in SIZE_PROBLEMS:
        return MOST_HALVINGS
    return HALVINGS_AFTER_REFUSAL if problem is Problem.REFUSED else 0


def _halves(job: Job, chunk: range) -> list[range]:
    middle = chunk[len(chunk) // 3 + 1 : 2 * len(chunk) // 3 + 1] or chunk[1:]
    place = max(middle, key=lambda index: _strength(job, index))
    return [range(chunk.start, place), range(place, chunk.stop)]


def _strength(job: Job, index: int) -> Strength:
    """A new chapter is a better place to cut than a new paragraph, and that than a new sentence."""
    before, sentence = job.sentences[index - 1], job.sentences[index]
    if (before.span.file, before.span.chapter) != (sentence.span.file, sentence.span.chapter):
        return strength(2, sentence.text)
    return strength(int(before.paragraph != sentence.paragraph), sentence.text)


def _located(job: Job, chunk: range, reading: Reading) -> ChunkNotes:
    """`reading` with each quote traced to its sentence. What cannot be traced is dropped and counted."""
    finder = QuoteFinder([job.sentences[index].text for index in chunk])
    notes = ChunkNotes(chunk, cast=reading.cast)
    for suspicion in reading.suspicions:
        places = [finder.find(*quote) for quote in suspicion.quotes]
        notes.candidates += job.suspect([None if place is None else chunk[place] for place in places], suspicion.why)
    for fact in reading.facts:
        if (place := finder.find(*fact.quote)) is not None:
            notes.facts.append((chunk[place], fact))
    job.dropped_facts += reading.malformed_facts + len(reading.facts) - len(notes.facts)
    return notes
