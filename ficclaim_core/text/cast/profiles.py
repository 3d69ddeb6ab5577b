"""What the words around a name say of its bearer: a kind and a gender."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ficclaim_core.text.cast.names import parse_name
from ficclaim_core.text.cast.ranker import Features, Rankers
from ficclaim_core.text.cast.references import FIRST, NAME, OWNER, SUBJECT, THIRD, VOCATIVE, Reference
from ficclaim_core.text.cast.vocabulary import GIVEN_NAMES, KIND_OF_NOUN, PEOPLE, PLACES, TITLES
from ficclaim_core.text.lexicon import FEMALE, KIN, MAKES, MALE, SPEECH_VERBS, words
from ficclaim_core.text.tagging import Token, is_common_word

LEARNED_KINDS = ("person", "place", "thing")
# So many uses of a name are enough to tell its kind, however long the book.
_USES_READ = 16
_ALSO_SURNAMES = words(
    "lane hall hill hills wood woods green park field fields brook lake church marsh moor heath cross bay beach bank "
    "castle temple forest head court close way moon house pond vale abbey lodge bridge gate chapel tower towers camp"
)
_NAMING = ("call", "name", "christen")


@dataclass
class Profile:
    """The evidence on one form of a name. That of an entity is the sum over its forms."""

    uses: list[Reference] = field(default_factory=list)
    kinds: Counter[str] = field(default_factory=Counter)
    """The ranker's votes, in hundredths of a use."""
    labels: Counter[str] = field(default_factory=Counter)
    """The kinds that the text states outright, as in "the trawler Kestrel"."""
    genders: Counter[str] = field(default_factory=Counter)

    @classmethod
    def joined(cls, profiles: Iterable["Profile"]) -> "Profile":
        whole = cls()
        for profile in profiles:
            whole.uses += profile.uses
            whole.kinds += profile.kinds
            whole.labels += profile.labels
            whole.genders += profile.genders
        return whole

    @property
    def narrated(self) -> int:
        return sum(not use.is_spoken for use in self.uses)

    @property
    def kind(self) -> str:
        learned = max(LEARNED_KINDS, key=self.kinds.__getitem__)
        stated, count = max(self.labels.items(), key=lambda pair: pair[1], default=(learned, 0))
        # A ship acts as a person does, so "the" tells them apart. One stray phrase does not unmake a main character.
        is_surely_person = self.kinds["person"] > 0.85 * self.kinds.total() and len(self.uses) > 8 * count
        return learned if is_surely_person and stated != "animal" else stated

    @property
    def gender(self) -> str | None:
        male, female = self.genders[MALE], self.genders[FEMALE]
        return MALE if male > 1.5 * female else FEMALE if female > 1.5 * male else None


def read_profiles(
    sentences: Sequence[Sequence[Token]], references: Sequence[Sequence[Reference]], rankers: Rankers
) -> dict[str, Profile]:
    """The profile of each form."""
    profiles: dict[str, Profile] = defaultdict(Profile)
    for index, found in enumerate(references):
        for number, use in enumerate(found):
            if use.type == NAME:
                profile = profiles[use.word]
                profile.uses.append(use)
                if noun := stated_noun(sentences[index], use):
                    profile.labels[KIND_OF_NOUN.get(noun, "person")] += 1
                    profile.genders[PEOPLE.get(noun, "")] += 4
                if use.first and sentences[index][use.first - 1].lemma == "aboard":
                    profile.labels["vessel"] += 1
                if use.role in (SUBJECT, OWNER) and not any(other.type != FIRST for other in found[:number]):
                    later = found[number + 1 : number + 2] or [
                        one for ones in references[index + 1 : index + 2] for one in ones[:1] if one.first == 0
                    ]
                    if later and later[0].type == THIRD and later[0].role in (SUBJECT, OWNER):
                        # "Tom raised his hat" is surer than "Tom stopped. She turned."
                        is_own = later[0].sentence == index and later[0].role == OWNER and use.role == SUBJECT
                        profile.genders[later[0].gender] += 2 if is_own else not (use.is_spoken or later[0].is_spoken)
    surnames = {
        name.words[-1] for form in profiles if (name := parse_name(form)).titles or name.words[0].lower() in GIVEN_NAMES
    }
    for form, profile in profiles.items():
        has_article = any(
            use.first and sentences[use.sentence][use.first - 1].lemma in ("the", "a") for use in profile.uses[:3]
        )
        _read_the_name_itself(form, profile, surnames, has_article)
        sample = profile.uses[:: -(-len(profile.uses) // _USES_READ)]
        shared = _features_of_form(form, profile, sentences, surnames)
        for use in sample:
            features = (*shared, *_features_of_use(sentences[use.sentence], use))
            shares = rankers.rank("kind", use.place, LEARNED_KINDS, [(kind, *features) for kind in LEARNED_KINDS])
            for kind, share in zip(LEARNED_KINDS, shares, strict=True):
                profile.kinds[kind] += round(100 * share * len(profile.uses) / len(sample))
    # Lavinia Crewe is a person if Mrs. Crewe is, however little the one sentence with her full name shows.
    known = {
        word.lower()
        for form, profile in profiles.items()
        if profile.kind == "person" and (len(profile.uses) > 1 or profile.uses[0].role == SUBJECT)
        for word in parse_name(form).words
    }
    for form, profile in profiles.items():
        words = [word.lower() for word in parse_name(form).words]
        is_plain_word = words[-1] not in known and is_common_word(words[-1]) and words[0] not in GIVEN_NAMES
        if len(words) in (2, 3) and not profile.labels and {words[0], words[-1]} & known and not is_plain_word:
            profile.labels["person"] += 1
    return dict(profiles)


def stated_noun(tokens: Sequence[Token], name: Reference) -> str | None:
    """The noun of "her dog Rex", "a town called Ely", "the isle of Skye" or "Rex, an old dog,"."""
    return next((noun for noun in _nouns_beside(tokens, name) if noun in KIND_OF_NOUN or noun in PEOPLE), None)


def _nouns_beside(tokens: Sequence[Token], name: Reference) -> Iterator[str]:
    before = [token for token in tokens[max(0, name.first - 5) : name.first] if token.text not in "\"'"]
    lemmas = ["", "", "", "", *(token.lemma for token in before)]
    after = tokens[name.last : name.last + 7]
    is_closed = not after or not after[0].text[0].isalnum()
    if name.role == VOCATIVE and lemmas[-1] != ",":
        return
    if lemmas[-1] in _NAMING or (lemmas[-2:] == ["be", "the"] and lemmas[-3] == "name"):
        yield lemmas[-3] if lemmas[-2] == "be" else lemmas[-2]
    elif lemmas[-1] == "of" and lemmas[-2] in ("town", "city", "village", "island", "isle", "port", "county", "firm"):
        yield lemmas[-2]
    elif name.role != OWNER and before:
        gap = 2 if lemmas[-2:] == [",", "the"] else 1 if lemmas[-1] == "," and is_closed else 0
        if gap < len(before) and (noun := before[-1 - gap]).tag == "NN":
            is_owned = any(token.tag in ("PRP$", "POS") for token in before[-4 - gap :])
            kind = KIND_OF_NOUN.get(noun.lemma, "person")
            # "In the street Tom stopped" says nothing of Tom.
            if kind in ("animal", "vessel", "person") and (gap != 1 or (is_owned and name.role != VOCATIVE)):
                yield noun.lemma
    if len(after) > 2 and after[0].lemma in (",", "be") and after[1].tag in ("DT", "PRP$") and name.role != VOCATIVE:
        phrase: list[str] = []
        for token in after[2:]:
            if not token.tag.startswith(("NN", "JJ")):
                if phrase and token.tag != "POS" and not token.tag.startswith("VB"):
                    yield phrase[-1]
                return
            phrase.append(token.text)


def _read_the_name_itself(form: str, profile: Profile, surnames: set[str], has_article: bool) -> None:
    titles, words = parse_name(form)
    first, last = words[0].lower(), words[-1].lower().rstrip(".")
    title_gender = next((TITLES[title] for title in titles if TITLES[title]), "")
    if title_gender:
        profile.genders[title_gender] += 20 * len(profile.uses)
    elif first in KIN:
        profile.genders[KIN[first]] += 20
    elif len(words) > 1 or not titles:
        profile.genders[GIVEN_NAMES.get(first, "")] += 3
    head = last if "of" not in words else words[words.index("of") - 1].lower()
    kind = "place" if first in ("lake", "mount", "fort", "port", "cape", "loch") else KIND_OF_NOUN.get(head)
    is_personal = (
        (bool(titles) or first in GIVEN_NAMES) and head in _ALSO_SURNAMES and head == last and "'s" not in form
    )
    if "&" in words:
        profile.labels["business"] += len(profile.uses)
    elif " " in form and kind in ("place", "business") and not is_personal:
        profile.labels[kind] += 1 if head in _ALSO_SURNAMES else len(profile.uses)
    elif form.lower() in PLACES or first in MAKES:
        profile.labels["place" if form.lower() in PLACES else "thing"] += form not in surnames and not titles
    elif (
        titles
        or form.lower() in KIN
        or (first in GIVEN_NAMES and not has_article and not profile.labels and len(words) < 4)
    ):
        profile.labels["person"] += 1
    elif len(words) == 1 and form.endswith("s") and {form[:-1], form.removesuffix("es")} & surnames:
        profile.labels["family"] += len(profile.uses) * (form not in surnames and first not in GIVEN_NAMES)
    profile.labels = +profile.labels


def _features_of_form(
    form: str, profile: Profile, sentences: Sequence[Sequence[Token]], surnames: set[str]
) -> Features:
    titles, words = parse_name(form)
    uses = profile.uses
    before = [sentences[use.sentence][use.first - 1].lemma if use.first else "" for use in uses]

    def share(count: int) -> int:
        return -(-3 * count // len(uses))

    return (
        bool(titles),
        min(len(words), 3),
        words[0].lower() in GIVEN_NAMES,
        words[-1] in surnames,
        KIND_OF_NOUN.get(words[-1].lower(), ""),
        is_common_word(words[-1]),
        form.isupper(),
        min(len(uses), 3),
        share(sum(word in ("the", "a", "an") for word in before)),
        share(sum(word in ("in", "at", "near", "into", "from") for word in before)),
        share(sum(use.role in (SUBJECT, VOCATIVE) for use in uses)),
        share(sum(use.role == OWNER for use in uses)),
    )


def _features_of_use(tokens: Sequence[Token], use: Reference) -> Features:
    def word(place: int) -> str:
        if not 0 <= place < len(tokens):
            return ""
        token = tokens[place]
        if token.lemma in SPEECH_VERBS:
            return "say"
        return (
            token.lemma
            if token.tag in ("IN", "TO", "DT", "CC", "WP", "WDT", "WRB") or token.lemma == "be"
            else token.tag
        )

    return use.role, word(use.first - 1), word(use.first - 2), word(use.last), word(use.last + 1)
