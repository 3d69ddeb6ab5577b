"""`grounded` from the bundled stories, whose writer marked the details that they repeat and some that they do not."""

from bisect import bisect_right
from collections.abc import Iterator

from ficclaim_core.text.document import plain
from ficclaim_core.text.sentences import split_sentences
from ficclaim_dataset.grounded.edits import Edit
from ficclaim_dataset.sources.bundled import bundled_stories
from ficclaim_dataset.tables import Row


def marked_pairs(story_id: str) -> Iterator[tuple[list[Edit], list[Edit]]]:
    """Each of a story's errors, with one of its harmless edits."""
    story = bundled_stories()[story_id]
    text = story["text"]
    bounds = [(start, end) for start, end in split_sentences(text) if any(map(str.isalnum, text[start:end]))]

    def sentence_at(span: list[int]) -> int:
        return bisect_right(bounds, span[0], key=lambda sentence: sentence[0]) - 1

    def edit(mark: Row) -> Edit:
        index, (first, last) = sentence_at(mark["span"]), mark["span"]
        edited = plain(text[bounds[index][0] : first] + mark["new"] + text[last : bounds[index][1]])
        evidence = sorted({sentence_at(span) for span in mark.get("evidence", ())} - {index})
        return Edit(mark.get("kind", "other"), index, edited, edited, evidence)

    harmless = [edit(mark) for mark in story.get("harmless", ())]
    for error in map(edit, story.get("errors", ())):
        if error.evidence and (twin := next((other for other in harmless if not error.clashes(other)), None)):
            harmless.append(harmless.pop(harmless.index(twin)))
            yield [error], [twin]
