"""A story's scenes, each with the times that it states."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from ficclaim_core.text.facts.times import FLASHBACK, PRESENT, find_times
from ficclaim_core.text.story import Story
from plotcheck.bible.model import Scene, SceneTime


def find_scenes(story: Story, chapters: Sequence[str]) -> list[Scene]:
    times = defaultdict(list)
    for time in find_times(story):
        times[story[time.sentence].scene].append(time)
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
