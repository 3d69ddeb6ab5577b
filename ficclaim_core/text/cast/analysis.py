"""The steps from tagged sentences to a cast."""

from collections import Counter
from typing import TYPE_CHECKING

from ficclaim_core.text.cast.aliases import group_forms
from ficclaim_core.text.cast.entities import Cast, Entity, Mention
from ficclaim_core.text.cast.names import find_names
from ficclaim_core.text.cast.narrators import find_narrators
from ficclaim_core.text.cast.profiles import Profile, read_profiles
from ficclaim_core.text.cast.ranker import Rankers, shipped_rankers
from ficclaim_core.text.cast.references import DESCRIPTION, NAME, Reference, find_references
from ficclaim_core.text.cast.resolution import resolve
from ficclaim_core.text.cast.turns import find_passages

if TYPE_CHECKING:
    from ficclaim_core.text.story import Story


def find_cast(story: "Story", rankers: Rankers | None = None) -> Cast:
    """Who is who in `story`, by the shipped rankers unless others are given. `story.cast` keeps the result."""
    rankers = rankers or shipped_rankers()
    tokens, paragraphs = story.tokens, [sentence.paragraph for sentence in story]
    references = find_references(tokens, story.spoken, find_names(tokens))
    profiles = read_profiles(tokens, references, rankers)
    entities = {}
    for forms in group_forms(profiles, tokens, references, story.identities):
        counts = Counter({form: len(profiles[form].uses) for form in forms})
        name, whole = counts.most_common(1)[0][0], Profile.joined(profiles[form] for form in forms)
        entities[name] = entity = Entity(name, counts, kind=whole.kind)
        entity.gender = whole.gender if entity.is_character else None
        entity.chapters = sorted({story.chapters[use.sentence] for use in whole.uses})
        for use in whole.uses:
            use.entity = name

    passages = find_passages(tokens, story.spoken, paragraphs, [sentence.scene for sentence in story], references)
    by_form = {form.casefold(): name for name, entity in entities.items() for form in entity.forms}
    for passage in passages:
        if cue := story[passage.sentences[0]].speaker:
            passage.speaker = by_form.get(cue.casefold(), cue.title())
    by_chapter = find_narrators(tokens, passages, story.chapters, story.chapter_titles, entities)
    narrators = [by_chapter[chapter] for chapter in story.chapters]
    resolve(tokens, paragraphs, passages, entities, narrators, rankers)

    speakers = {index: passage.speaker for passage in passages for index in passage.spoken}
    mentions = [[_mention(one, one.entity) for one in found if one.entity] for found in references]
    return Cast(entities, mentions, [speakers.get(index) for index in range(len(story))], narrators)


def _mention(one: Reference, entity: str) -> Mention:
    return Mention(one.first, one.last, entity, one.type not in (NAME, DESCRIPTION), one.type == NAME, one.confidence)
