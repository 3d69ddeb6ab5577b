"""What was checked and what was not, in sentences, so that silence is never taken for a clean bill."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from ficclaim_core.readers.draft import some_of
from ficclaim_core.text.document import plain
from plotcheck.findings import Skipped
from plotcheck.inputs.manuscript import Manuscript
from plotcheck.reports.outcome import Outcome
from plotcheck.reports.places import Locator, is_plain_text
from plotcheck.reports.wording import counted
from plotcheck.review import Review

_listed = partial(some_of, most=40)


def headline(outcome: Outcome) -> str:
    """How much text was read. Text that an engine skipped is taken off."""
    words = sum(len(sentence.span.quote.split()) for review in outcome.reviews for sentence in review.story.sentences)
    missed = min(words, sum(len(span.quote.split()) for span in {skipped.span for skipped in outcome.skipped}))
    chapters = sum(len({one.span.chapter for one in document.sentences} - {None}) for document in outcome.documents)
    amount = (f"{words - missed:,} of " if missed else "") + counted(words, "word")
    return amount + (f" in {counted(chapters, 'chapter')}" if chapters else "")


def summary(outcome: Outcome) -> list[str]:
    return list(dict.fromkeys([*scope_lines(outcome), *_counts(outcome), *caveat_lines(outcome)]))


def caveat_lines(outcome: Outcome) -> list[str]:
    """What was left out or went unchecked, and what the engine says of itself."""
    lines = [line for review in outcome.reviews for line in left_out_lines(review.story)]
    lines += [f"Not checked: {line}" for review in outcome.reviews for line in _unchecked(review)]
    if outcome.unread:
        lines.append(f"Not checked, because they could not be read: {_listed(list(outcome.unread))}.")
    notes = Counter(note for review in outcome.reviews for note in set(review.report.notes))
    for review in outcome.reviews:
        lines += [
            note if notes[note] > 1 or len(outcome.reviews) == 1 else f"{review.story.name}: {note}"
            for note in review.report.notes
        ]
    return lines


def left_out_lines(story: Manuscript) -> Iterator[str]:
    """What was read past on purpose, such as a title page or a folder's pictures."""
    for document in story.documents:
        words: Counter[str] = Counter()
        for part in document.left_out:
            words[part.reason] += part.words
        if parts := [f"{reason} ({counted(count, 'word')})" if count else reason for reason, count in words.items()]:
            yield f"Left out of {document.file or 'the text'}: {_listed(parts)}."
    if story.passed_over:
        yield f"Left out of {story.name}: {_listed([f'{path.name} ({why})' for path, why in story.passed_over])}."


def scope_lines(outcome: Outcome) -> Iterator[str]:
    stories = [review.story for review in outcome.reviews]
    if len(stories) == 1:
        yield f"Checked {stories[0].name}: {headline(outcome)}."
    else:
        yield f"Checked {len(stories)} stories: {headline(outcome)}."
        yield "They were checked apart, each as its own story. To check them as one world, add --series."
    for story in stories:
        if len(story.sources) > 1:
            names = list(Locator(story.documents).file_names.values())
            yield f"Read {story.name} as one story, in this order: {_listed(names)}."
    for canon in outcome.criteria.canon:
        yield f"Canon: {counted(len(canon.sentences), 'sentence')} from {canon.document.file}."


def _counts(outcome: Outcome) -> Iterator[str]:
    has_baseline = outcome.criteria.baseline is not None
    noun = "new finding" if has_baseline else "finding"
    kinds = Counter(finding.kind for finding in outcome.findings)
    by_kind = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
    yield f"{counted(kinds.total(), noun)}: {by_kind}." if kinds else f"No {noun}s."
    if has_baseline:
        known = sum(len(review.known) for review in outcome.reviews)
        yield f"Since the baseline: {len(outcome.fixed)} fixed, {known} still there."
    if dismissed := sum(len(review.dismissed) for review in outcome.reviews):
        yield f"Not shown: {dismissed} dismissed."
    if doubtful := sum(len(review.doubtful) for review in outcome.reviews):
        threshold = outcome.reviews[0].threshold
        yield f"Not shown: {doubtful} below {threshold:.0%} confidence. Lower --min-confidence to see more."


def _unchecked(review: Review) -> Iterator[str]:
    """A line for each file and reason, in which neighbouring sentences make one stretch."""
    texts = {document.file: document.text for document in review.story.documents}
    rich = [document for document in review.story.documents if not is_plain_text(document)]
    locator = Locator(rich)
    stretches: dict[tuple[str | None, str], list[list[Skipped]]] = {}
    for skipped in sorted(review.report.skipped, key=lambda skipped: skipped.span.start):
        found = stretches.setdefault((skipped.span.file, skipped.reason), [])
        if found and not texts.get(skipped.span.file, "")[found[-1][-1].span.end : skipped.span.start].strip():
            found[-1].append(skipped)
        else:
            found.append([skipped])
    for (file, reason), found in stretches.items():
        yield f"{file}, {_listed([_stretch(stretch, locator) for stretch in found], most=8)}: {reason.rstrip('.')}."


def _stretch(stretch: list[Skipped], locator: Locator) -> str:
    """`locator` knows the files whose lines mean nothing to the writer."""
    first, last = stretch[0].span, stretch[-1].span
    if first.file in locator.file_names:
        where = " to ".join(dict.fromkeys(locator.place(span, with_file=False) for span in (first, last)))
    else:
        last_line = last.line + len(last.quote.splitlines() or [""]) - 1
        where = f"line {first.line}" if first.line == last_line else f"lines {first.line} to {last_line}"
    return f'{where} (from "{" ".join(plain(first.quote).split()[:5])}")'
