"""A story's scenes, each with the times that it states."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from ficclaim_core.text.story import Story
from ficclaim_core.text.times import FLASHBACK, PRESENT, StatedTime, find_times
from plotcheck.bible.model import Scene, SceneTime

_RECURS = re.compile(r"\b(?:every|each|any) (?:\w+ )?$|\b(?:always|usually|generally|used to)\b[^,;]*$", re.IGNORECASE)
_PERFECT = re.compile(r"(?:\bhad|\w['’]d) (?:\w+ )?(?:been|come|gone|begun|left|met|made|put|run|\w+ed|\w+en)\b[^,;]*$")


def find_scenes(story: Story, chapters: Sequence[str]) -> list[Scene]:
    times = defaultdict(list)
    for time in find_times(story):
        if (placed := _placed(story[time.sentence].text, time)) is not None:
            times[story[time.sentence].scene].append(placed)
    scenes: list[Scene] = []
    for scene, run in groupby(range(len(story)), key=lambda index: story[index].scene):
        first = next(run)
        # "Ten years earlier, ..." takes the whole scene back.
        is_flashback = any(
            time.sentence == first
            and time.frame == FLASHBACK
            and time.kind == "step"
            and story[first].text.startswith(time.text)
            and not time.text.endswith("ago")
            for time in times[scene]
        )
        own_frame = FLASHBACK if is_flashback else PRESENT
        stated = [
            SceneTime(text, kind, own_frame if frame == PRESENT else frame, story[sentence].span)
            for sentence, kind, text, frame in times[scene]
        ]
        scenes.append(Scene(len(scenes) + 1, chapters[story.chapters[first]], story[first].span, is_flashback, stated))
    return scenes


def _placed(sentence: str, time: StatedTime) -> StatedTime | None:
    """The words "every Wednesday" date no scene, and "it had come in August" dates an earlier one."""
    before = sentence[: sentence.find(time.text)]
    if _RECURS.search(before):
        return None
    looks_back = time.frame == PRESENT and time.kind in ("date", "day") and _PERFECT.search(before)
    return time._replace(frame=FLASHBACK) if looks_back else time
