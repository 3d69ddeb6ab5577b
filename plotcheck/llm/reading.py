"""The first reading: each chunk yields its notes and its own suspects. A story that fits is one chunk."""

from dataclasses import dataclass

from ficclaim_core.llm import Message, Problem
from plotcheck.llm.cutting import cut, sentence_strength
from plotcheck.llm.job import SIZE_PROBLEMS, Job, Stage, Suspicion
from plotcheck.llm.prompting import conversation, fenced, numbered
from plotcheck.llm.quotes import QuoteFinder, stems
from plotcheck.llm.replies import ChunkReply, NoteRow

READ = Stage("read", "Reading", ChunkReply, reply_share=0.36, longest_reply=16_000)
# A chunk that calls for fewer notes may truly have nothing to note.
FEWEST_NOTES_TO_JUDGE = 20


@dataclass(frozen=True)
class ChunkReading:
    sentences: range
    notes: list[tuple[int, NoteRow]]
    """Each with the index of its sentence."""
    suspects: list[Suspicion]


def chunks_of(job: Job) -> list[range]:
    limit = min(job.budget(READ).material, job.settings.longest_chunk)
    if sum(job.sizes) > limit:
        limit -= min(job.settings.lead_in, limit // 10)
    return cut(job.sizes, [sentence_strength(job.story, index) for index in range(len(job.story))], limit)


def notes_wanted(job: Job, chunk: range) -> int:
    return max(3, job.size(chunk) // job.settings.tokens_per_note)


def read_chunks(job: Job) -> list[ChunkReading]:
    """Every chunk that could be read, in order. One that proves too much is read again in smaller pieces."""
    readings, waiting, halvings = [], chunks_of(job), 0
    while waiting:
        smaller = []
        for chunk, reply in zip(waiting, job.ask(READ, [_request(job, chunk) for chunk in waiting]), strict=True):
            if reply.ok:
                readings.append(_located(job, chunk, ChunkReply.parse(reply.text)))
            elif len(chunk) > 1 and halvings < _halvings_allowed(job, reply.problem):
                smaller += _halves(job, chunk)
            else:
                job.skip(chunk, reply.reason)
        waiting, halvings = smaller, halvings + 1
    return sorted(readings, key=lambda each: each.sentences.start)


def _request(job: Job, chunk: range) -> list[Message]:
    first, room = chunk.start, min(job.settings.lead_in, job.size(chunk) // 10)
    while first and (room := room - job.sizes[first - 1]) >= 0:
        first -= 1
    return conversation(
        READ.prompt,
        fenced("preceding", " ".join(sentence.text for sentence in job.story[first : chunk.start])),
        fenced("manuscript", numbered(job.story, chunk)),
        f"Take about {notes_wanted(job, chunk)} notes, from its first line to its last.",
    )


def _halvings_allowed(job: Job, problem: Problem | None) -> int:
    if problem in SIZE_PROBLEMS:
        return job.settings.most_halvings
    return job.settings.halvings_after_refusal if problem is Problem.REFUSED else 0


def _halves(job: Job, chunk: range) -> list[range]:
    middle = chunk[2 * len(chunk) // 5 + 1 : 3 * len(chunk) // 5 + 1] or chunk[1:]
    place = max(middle, key=lambda index: sentence_strength(job.story, index))
    return [range(chunk.start, place), range(place, chunk.stop)]


def _located(job: Job, chunk: range, reply: ChunkReply) -> ChunkReading:
    """`reply` with each quote and note traced to its sentence. What cannot be traced is dropped and counted."""
    texts = [job.story[index].text for index in chunk]
    finder, words, suspects = QuoteFinder(texts), [stems(text) for text in texts], []
    for each in reply.suspects:
        places = (finder.find(quote.words, quote.line) for quote in each.quotes)
        suspects += job.suspect([None if place is None else chunk[place] for place in places], each.why, each.values)
    notes = [(chunk[place], row) for row in reply.rows if (place := _source(row, words)) is not None]
    job.dropped_notes += len(reply.notes) - len(notes)
    if not notes and len(chunk) < len(job.story) and notes_wanted(job, chunk) >= FEWEST_NOTES_TO_JUDGE:
        job.skip(chunk, "the model took no notes on it, so it was not compared with the rest of the book")
    return ChunkReading(chunk, notes, suspects)


def _source(row: NoteRow, words: list[set[str]]) -> int | None:
    """The line that the note names, or a neighbour if only that has its value. None if none shares a word with it."""
    near = [place for place in (row.line - 1, row.line - 2, row.line) if 0 <= place < len(words)]
    for wording in (row.value, f"{row.entity} {row.attribute}"):
        wanted = stems(wording) - {"the", "a", "an", "of", "and", "to", "in"}
        if sharing := [place for place in near if wanted & words[place]]:
            return sharing[0]
    return None
