"""Whether a pronoun, and so a fact, surely belongs to the one whom the analysis gives it to."""

from collections import Counter

from ficclaim_core.text.cast import NARRATOR, PEOPLE, Mention
from ficclaim_core.text.facts.outline import StoryFact
from ficclaim_core.text.lexicon import FEMALE, MALE, by_gender, words
from ficclaim_core.text.story import Story

GENDER_OF_PRONOUN = by_gender("he him his himself", "she her hers herself")
FIRST_PERSON = words("i me my mine myself")
_SURE_PRONOUN, _SURE_SPEAKER, _PLAUSIBLE = 0.8, 0.6, 0.3
_SENTENCES_BACK = 4


def doubtful_facts(story: Story) -> set[StoryFact]:
    """Those of `story.facts` that are not worth showing to the writer."""
    nouns = Counter(token.lemma for tokens in story.tokens for token in tokens)
    return {fact for fact in story.facts if _is_doubtful(story, fact, nouns)}


def _is_doubtful(story: Story, fact: StoryFact, nouns: Counter[str]) -> bool:
    if fact.owner != NARRATOR and fact.owner not in story.cast.entities:
        # A thing that never comes back cannot change, and "Ann's son" may be anyone who has a name.
        is_passing = fact.owner.startswith("the ") and fact.owner.islower() and nouns[fact.owner[4:]] < 2
        return is_passing or fact.value == "lead" or (not fact.is_thing and fact.value in story.cast.entities)
    is_bare_garment = fact.attribute == "clothing" and " " not in fact.value.removeprefix("own ")
    if is_bare_garment or fact.attribute.startswith(f"relation to {fact.owner}'s"):
        return True
    # "Red hair." mentions nobody, and has its owner from the sentence before.
    mentions = [mention for mention in story.cast.mentions[fact.sentence] if mention.entity == fact.owner]
    return bool(mentions) and not any(is_sure(story, fact.sentence, mention) for mention in mentions)


def is_sure(story: Story, sentence: int, mention: Mention) -> bool:
    if mention.entity != NARRATOR and mention.entity not in story.cast.entities:
        return False
    if mention.is_name:
        return True
    word = story.tokens[sentence][mention.first].text.lower()
    if gender := GENDER_OF_PRONOUN.get(word):
        entity = story.cast.entities.get(mention.entity)
        least = _PLAUSIBLE if entity and entity.gender == gender else _SURE_PRONOUN
        return mention.confidence >= least and _has_no_rival(story, sentence, mention, gender)
    if word in FIRST_PERSON and story.spoken[sentence][mention.first]:
        return mention.confidence >= _SURE_SPEAKER and _is_tagged(story, sentence, mention.entity)
    return mention.confidence >= _SURE_PRONOUN


def _has_no_rival(story: Story, sentence: int, pronoun: Mention, gender: str) -> bool:
    """A second opinion: going back, its owner is named before anyone else of that gender turns up."""
    is_spoken = story.spoken[sentence][pronoun.first]
    for index in range(sentence, max(-1, sentence - _SENTENCES_BACK - 1), -1):
        if story[index].scene != story[sentence].scene:
            break
        last = pronoun.first if index == sentence else len(story.tokens[index])
        met = _people(story, index, last, gender, is_spoken)
        if pronoun.confidence >= _SURE_PRONOUN and (named := met & story.cast.entities.keys()):
            return pronoun.entity in named
        if pronoun.confidence < _SURE_PRONOUN and met:
            return met == {pronoun.entity} and not _is_about_another(story, index, pronoun, gender)
    return pronoun.confidence >= _SURE_PRONOUN


def _is_about_another(story: Story, naming: int, pronoun: Mention, gender: str) -> bool:
    """Whether the sentence that names the owner is about someone else: "When Ames asked him, he said no"."""
    tokens = story.tokens[naming]
    return any(
        GENDER_OF_PRONOUN.get(tokens[mention.first].text.lower()) == gender and mention.entity != pronoun.entity
        for mention in story.cast.mentions[naming]
    ) or tokens[0].lemma in ("when", "as", "while")


def _people(story: Story, index: int, last: int, gender: str, is_spoken: bool) -> set[str]:
    """Those before token `last` who could be of this gender. Narration does not point into speech, or the reverse."""
    tokens, spoken, met = story.tokens[index], story.spoken[index], set()
    other = FEMALE if gender == MALE else MALE
    covered: set[int] = set()
    for mention in story.cast.mentions[index]:
        entity = story.cast.entities.get(mention.entity)
        if mention.first < last and entity and not mention.is_pronoun and spoken[mention.first] == is_spoken:
            # The nouns of "the cook, Ann" and "Ann, a cook" are nobody else.
            has_aside = any(token.text == "," for token in tokens[mention.last : mention.last + 1])
            covered.update(range(mention.first - 2, mention.last + 6 * has_aside))
            if entity.is_character and entity.gender != other:
                met.add(entity.name)
    for place, token in enumerate(tokens[:last]):
        is_person = token.tag.startswith("NN") and PEOPLE.get(token.text.lower(), other) != other
        is_predicate = any(one.lemma == "be" for one in tokens[max(0, place - 7) : place])
        if is_person and place not in covered and spoken[place] == is_spoken and not is_predicate:
            met.add(token.lemma)
    return met


def _is_tagged(story: Story, sentence: int, speaker: str) -> bool:
    """Whether the narration of this paragraph names the speaker, or the script does."""
    return bool(story[sentence].speaker) or any(
        mention.entity == speaker and not story.spoken[index][mention.first] and is_sure(story, index, mention)
        for index in range(max(0, sentence - 8), min(len(story), sentence + 3))
        if story[index].paragraph == story[sentence].paragraph
        for mention in story.cast.mentions[index]
    )
