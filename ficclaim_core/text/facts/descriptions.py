"""What someone or something is, has or habitually does, kept in the story's own words."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ficclaim_core.text.cast import PEOPLE, Mention, parse_name
from ficclaim_core.text.cast.vocabulary import KIND_OF_NOUN
from ficclaim_core.text.facts.outline import IS, NUMBER, SUBJECT, WHO, YEAR, Outline, StoryFact, is_character
from ficclaim_core.text.lexicon import KIN, OCCUPATIONS, any_of, words

if TYPE_CHECKING:
    from ficclaim_core.text.story import Story

_TRAITS = any_of(
    words(
        "tall short small big tiny huge thin slim slender lean skinny gaunt fat stout plump stocky burly wiry bald "
        "bearded clean-shaven blond blonde freckled handsome beautiful pretty plain ugly elderly middle-aged blind "
        "deaf lame diabetic left-handed right-handed married unmarried single divorced widowed engaged pregnant "
        "retired rich wealthy illiterate teetotal vegetarian catholic protestant jewish muslim"
    )
)
_PLAIN_TITLES = words("mr mister mrs missus ms miss mx master mistress madam madame mme monsieur senhor senior")
# "He was a moment too late" says nothing of him.
_EMPTY_HEADS = words(
    "bit lot little moment minute while way one thing sort kind same first last only other half quarter week day year "
    "head hour month mile yard foot step couple deal shade trifle time"
)
_WORTH_HAVING = {*KIN, *(noun for noun, kind in KIND_OF_NOUN.items() if kind != "place")} | words(
    "boy girl child baby car van truck bicycle limp stammer stutter lisp accent degree pension flat house farm cottage"
)
_SETTLEMENTS = words("town city village hamlet port island farm house hotel inn pub school ship boat firm company")
_MODIFIER_TAGS = ("JJ", "NN", "VBN", "VBG", "RB", "CD", "VBD")
_VAGUE = words("it something anything you me us them this that")
_LONGEST_PHRASE = 12
_CLAUSE_ENDS = words("and but who which that when because so until while though although if as where")

_ARTICLE = r"(?P<opener>an?|the|@\d+ 's) "
_PREDICATE = re.compile(rf"{SUBJECT} (?:{IS}|became|worked as|works as) {_ARTICLE}")
_ASIDE = re.compile(rf"{WHO} , {_ARTICLE}")
_HAS = re.compile(rf"{SUBJECT} (?:had|has|have|has got|have got) (?P<opener>an?|{NUMBER}) ")
_TRAIT = re.compile(
    rf"(?<!\bas )(?<!since ){SUBJECT} {IS} (?:very |quite )?(?P<value>{_TRAITS}(?:(?: ,| and| "
    rf", and) {_TRAITS})*)(?= [,.;]| and\b)"
)
_HABIT = re.compile(
    rf"{SUBJECT} (?P<verb>(?:(?:had|has|have) )?(?:(?:once|always|still|now) "
    rf")?(?:own(?:ed|s)?|works?(?= (?:in|at|for|on))|"
    r"worked(?= (?:at|for))|(?:lives?|lived)(?= (?:in|at|on|with|alone|by|over|above))|teach(?:es)?|taught|grew up|"
    r"grown up|retired|inherited|runs(?= (?:the|an?))|keeps(?= (?:the|an?|\w+s\b))|drives(?= "
    r"an?)|sells|studied(?= \w+ (?:at|in)\b)|"
    rf"used to(?! (?:think|say|come|go|wonder))|served(?= (?:in|with|{NUMBER}))|married(?= @))|(?:had|"
    rf"has|have) (?:been|kept|run|known|worked|spent)"
    rf"(?= (?:[a-z-]+ |@\d+ ){{0,7}}?(?:for {NUMBER} years|since {YEAR})))(?!\S)"
)


def read_descriptions(story: "Story") -> Iterator[StoryFact]:
    entities, titles = story.cast.entities, set()
    for outline in (outline for outline in story.outlines if outline.mentions):
        for pattern in (_PREDICATE, _ASIDE, _HAS, _TRAIT, _HABIT):
            for match in pattern.finditer(outline.text):
                owner, word = outline.who(match), outline.word_at(match.end())
                # "You're a fool" and "you live and learn" are seldom facts.
                is_addressed = outline.tokens[outline.word_at(match.start())].lemma == "you"
                if not outline.asserts(word) or is_addressed or (pattern is _ASIDE and not _is_aside(outline, match)):
                    continue
                if pattern in (_PREDICATE, _ASIDE):
                    yield from _noun_facts(outline, match, owner, is_character(story, owner))
                elif is_character(story, owner) and (pair := _other_fact(outline, match, word)):
                    yield outline.fact(word, owner, *pair)
        for word in range(len(outline.words)):
            mention = outline.mention_of(word)
            if mention and mention.entity in entities and entities[mention.entity].is_character:
                for pair in _introduction(outline, word, mention):
                    if (mention.entity, pair) not in titles:
                        titles.add((mention.entity, pair))
                        yield outline.fact(word, mention, *pair)


def _is_aside(outline: Outline, match: re.Match[str]) -> bool:
    """Whether the words after "Tom," describe Tom, and are neither said to him nor the next item of a list."""
    word = outline.word_at(match.start())
    last = _end_of_noun(outline, outline.word_at(match.end()))
    acts = last < len(outline.words) and outline.tokens[last].tag.startswith(("VBD", "VBZ", "MD"))
    is_addressed = outline.spoken[word] and (word == 0 or not outline.words[word - 1][0].isalpha())
    is_listed = outline.words[last : last + 2] == [",", "and"] and outline.words[word - 1] == ","
    return outline.who(match).is_name and not (acts or is_addressed or is_listed)


def _end_of_noun(outline: Outline, first: int) -> int:
    """Where "tall, grey man" ends, or `first` if no noun comes."""
    end = first
    for word in range(first, min(len(outline.words), first + _LONGEST_PHRASE)):
        tag, text = outline.tokens[word].tag, outline.words[word]
        if text.startswith("@") and word + 1 < len(outline.words) and outline.tokens[word + 1].tag != "NN":
            break
        ahead = [token.lemma for token in outline.tokens[word + 1 : word + 4]]
        if (
            tag == "NN"
            and ahead[:1] == [","]
            and text.partition("@")[0] not in PEOPLE
            and not PEOPLE.keys().isdisjoint(ahead)
            and outline.tokens[word + 2].tag == "JJ"
        ):
            continue  # The "square" of "a square, silent person".
        if tag in ("NN", "NNS") or "@" in text[1:]:
            end = word + 1
        elif end > first or not (tag.startswith(_MODIFIER_TAGS) or (text in (",", "and") and word > first)):
            break
    return end


def _end_of_clause(outline: Outline, first: int) -> int | None:
    for word in range(first, min(len(outline.words), first + _LONGEST_PHRASE)):
        text = outline.words[word]
        if text in _CLAUSE_ENDS or not (text[0].isalnum() or text[0] == "@" or text == "'s"):
            return word
    return None


def _noun_facts(outline: Outline, match: re.Match[str], owner: Mention, is_living: bool) -> Iterator[StoryFact]:
    """From "Tom was a tall, grey man", "Tom, the miller," and "Ely is a market town"."""
    first = outline.word_at(match.end())
    last = _end_of_noun(outline, first)
    head, following = outline.tokens[last - 1].text.lower(), [*outline.words[last : last + 1], "."][0]
    is_apt = (head in PEOPLE or KIND_OF_NOUN.get(head) == "animal") == is_living
    is_narrated_role = is_living and not outline.spoken[first] and match.re is _PREDICATE and match["opener"] != "the"
    if last == first or head in _EMPTY_HEADS or following == "'s" or outline.tokens[last - 1].tag == "NNS":
        return
    is_worth_telling = is_living or head in _SETTLEMENTS or KIND_OF_NOUN.get(head) == "vessel"
    if not (is_apt or is_narrated_role) or not is_worth_telling:
        return
    opener = match["opener"]
    if head in OCCUPATIONS and all(token.tag.startswith("NN") for token in outline.tokens[first:last]):
        yield outline.fact(first, owner, "occupation", outline.written(first, last))
    elif opener.startswith("@"):
        other = outline.mentions[int(opener[1:].split()[0])]
        if head not in KIN and other.entity != owner.entity:
            role = f"{other.entity}'s {outline.written(first, last)}"
            yield outline.fact(first, owner, "description", role, other.confidence)
    else:
        end = _end_of_clause(outline, last) if following in ("of", "from", "at") else last
        is_telling = (end or 0) - first > 1 or head not in ("man", "woman", "person", "boy", "girl", "child")
        if end and is_telling and following not in ("to", "who", "that", "for") and not following.startswith("@"):
            yield outline.fact(first, owner, "description", f"{opener} {outline.written(first, end)}")


def _other_fact(outline: Outline, match: re.Match[str], word: int) -> tuple[str, str] | None:
    if match.re is _TRAIT:
        return "description", match["value"].replace(" ,", ",")
    if match.re is _HABIT:
        end = _end_of_clause(outline, word + 1)
        if end is None or end == word + 1 or any(token.lemma in _VAGUE for token in outline.tokens[word + 1 : end]):
            return None
        verb = re.sub(r"^have\b", "has", match["verb"])
        verb = re.sub(r"\b(own|work|live|teach)$", lambda base: f"{base[0]}{'es' if base[0] == 'teach' else 's'}", verb)
        return "background", f"{verb} {outline.written(word + 1, end)}"
    last = _end_of_noun(outline, word)
    head = outline.tokens[last - 1].lemma
    is_counted_kin = head in KIN.keys() | {"child", "kid"} and match["opener"] not in ("a", "an")
    goes_on = outline.words[last : last + 1] in (["of"], ["to"], ["that"])
    if last == word or head not in _WORTH_HAVING or is_counted_kin or goes_on:
        return None
    return "has", f"{match['opener']} {outline.written(word, last)}"


def _introduction(outline: Outline, word: int, mention: Mention) -> Iterator[tuple[str, str]]:
    """What comes before a name: its title, or the noun of "a wireless operator called Ronnie"."""
    if mention.is_name:
        titles = parse_name(outline.written(word, word + 1)).titles
        if titles and titles[-1] not in _PLAIN_TITLES and titles[-1] not in KIN:
            yield "title", "Doctor" if titles == ("dr",) else " ".join(titles).title()
    elif not mention.is_pronoun and mention.confidence == 1 and outline.tokens[word].lemma in OCCUPATIONS:
        yield "occupation", outline.tokens[word].lemma
