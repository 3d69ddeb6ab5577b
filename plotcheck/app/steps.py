"""What a book's steps add up to: the writer's decisions, pinned facts and word on who is who."""

from collections.abc import Sequence
from typing import get_args

from ficclaim_core.text.cast import Identities
from plotcheck.app.records import FindingStatus, WriterStep
from plotcheck.inputs.canon import canon_from_text
from plotcheck.review import Criteria

CANON_NAME = "Pinned facts"
STATUSES = get_args(FindingStatus)


def add_step(steps: list[WriterStep], step: WriterStep) -> None:
    """A reason joins the dismissal that it follows, so that one undo takes back both."""
    if steps and (steps[-1].action, steps[-1].subjects, steps[-1].draft) == (step.action, step.subjects, step.draft):
        steps.pop()
    steps.append(step)


def describe(step: WriterStep) -> str:
    """To follow "Undo"."""
    return {
        "open": "reopening a finding",
        "fixed": "marking a finding fixed",
        "dismissed": "dismissing a finding",
        "merge": f"merging {' and '.join(step.subjects)}",
        "split": f"splitting off {step.subjects[0]}",
        "pin": f"pinning “{step.subjects[0]}”",
        "unpin": f"unpinning “{step.subjects[0]}”",
    }[step.action]


def pinned_facts(steps: Sequence[WriterStep]) -> list[str]:
    last = {step.subjects[0]: step.action for step in steps if step.action in ("pin", "unpin")}
    return [fact for fact, action in last.items() if action == "pin"]


def identities(steps: Sequence[WriterStep]) -> Identities:
    """Of a merge and a split of one name, the later counts."""
    merges: list[list[str]] = []
    splits: list[str] = []
    for step in steps:
        if step.action == "merge":
            merges.append([*step.subjects])
            splits = [name for name in splits if name not in step.subjects]
        elif step.action == "split":
            # A name that was merged goes back to how it was, with its other forms.
            others = [group for group in merges if step.subjects[0] not in group]
            splits += step.subjects if others == merges else ()
            merges = others
    return Identities(merges, list(dict.fromkeys(splits)))


def canon_criteria(facts: Sequence[str]) -> Criteria:
    return Criteria(canon=[canon_from_text("\n".join(f"- {fact}" for fact in facts), CANON_NAME)] if facts else [])
