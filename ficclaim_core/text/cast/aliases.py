"""Which forms name one entity. Two surnames never do, nor two spellings: those may be the story's slips."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ficclaim_core.text.cast.entities import Identities
from ficclaim_core.text.cast.names import parse_name
from ficclaim_core.text.cast.profiles import Profile
from ficclaim_core.text.cast.references import NAME, VOCATIVE, Reference
from ficclaim_core.text.cast.vocabulary import KIND_OF_NOUN, TITLES, full_names, is_nickname
from ficclaim_core.text.lexicon import FEMALE, words
from ficclaim_core.text.tagging import Token

# A short form joins a longer one that has this share of all those that it could stand for.
_CLEAR_MAJORITY = 0.7
_LARGEST_FAMILY = 200
_SAME_TITLE = {"doctor": "dr", "mister": "mr", "capt": "captain", "prof": "professor", "auntie": "aunt", "ms": "miss"}
# These stand before a given name. Other titles stand before a surname.
_FAMILIAR_TITLES = words(
    "sir dame aunt auntie aunty uncle cousin king queen prince princess don dona doña brother sister"
)
_HABITUAL = words("everyone everybody friend people always all nobody")
_ESTATES = words("park hall house manor grange abbey castle farm lodge river island hotel inn company ltd inc")


def group_forms(
    profiles: dict[str, Profile],
    sentences: Sequence[Sequence[Token]],
    references: Sequence[Sequence[Reference]],
    identities: Identities,
) -> list[list[str]]:
    """The forms of each entity."""
    groups = _FormGroups(profiles)
    people = [form for form, profile in profiles.items() if profile.kind in ("person", "animal")]
    full = [form for form in people if len(parse_name(form).words) > 1 and " of " not in form]
    _join_full_names(groups, full)
    _join_short_names(groups, people, full)
    _join_nicknames(groups, people)
    _join_stated_nicknames(groups, set(people), sentences, references)
    for form in people:
        # "De Wit" opens a sentence, and "de Wit" stands inside one.
        if (inner := form[0].lower() + form[1:]) in profiles:
            groups.join(inner, form, force=True)
    _join_places(groups, set(profiles) - set(people))
    for form in identities.splits:
        groups.part(form)
    for merged in identities.merges:
        known = [form for form in merged if form in profiles]
        for form in known[1:]:
            groups.join(known[0], form, force=True)
    return list({id(group): group for group in groups.of.values()}.values())


class _FormGroups:
    def __init__(self, profiles: dict[str, Profile]) -> None:
        self.profiles = profiles
        self.of = {form: [form] for form in profiles}

    def join(self, one: str, other: str, force: bool = False) -> None:
        if self.of[one] is not self.of[other] and (force or self.can_join(one, other)):
            joined = self.of[one] + self.of[other]
            self.of.update(dict.fromkeys(joined, joined))

    def part(self, form: str) -> None:
        if form in self.of:
            self.of[form].remove(form)
            self.of[form] = [form]

    def can_join(self, one: str, other: str) -> bool:
        surnames = [self._surnames(form) for form in (one, other)]
        genders = {self._sure_gender(form) for form in (one, other)} - {None}
        return len(genders) < 2 and not (all(surnames) and surnames[0] != surnames[1])

    def join_likeliest(self, form: str, weights: Iterable[tuple[str, float]]) -> None:
        """Join `form` to the entity of the weighted forms, if one has a clear majority."""
        totals: dict[str, float] = defaultdict(float)
        for other, weight in weights:
            if self.of[other] is not self.of[form] and self.can_join(form, other):
                totals[self.of[other][0]] += weight * len(self.profiles[other].uses)
        if totals and totals[best := max(totals, key=totals.__getitem__)] > _CLEAR_MAJORITY * sum(totals.values()):
            self.join(best, form)

    def told_together(self, one: str, other: str) -> int:
        """In how many sentences the narrator uses both forms, as is natural only for two people."""
        told = [{use.sentence for use in self.profiles[form].uses if not use.is_spoken} for form in (one, other)]
        return len(told[0] & told[1])

    def _surnames(self, form: str) -> set[str]:
        names = [parse_name(other).words for other in self.of[form]]
        # The Ann of "Mary Ann" is no surname beside "Mary Ann Evans".
        return {name[-1] for name in names if len(name) > 1 and not any(name[-1] in other[:-1] for other in names)}

    def _sure_gender(self, form: str) -> str | None:
        votes = sum((self.profiles[other].genders for other in self.of[form]), Counter[str]())
        gender = Profile(genders=votes).gender
        return gender if gender and votes[gender] >= 3 else None


def _join_full_names(groups: _FormGroups, full: list[str]) -> None:
    """Dr. Mara Quill, Mara Quill and Mara Jane Quill; Gerard Foy and Ger Foy."""
    by_surname, by_opening = defaultdict(list), defaultdict(list)
    for form in full:
        name = parse_name(form).words
        by_surname[name[-1]].append(form)
        by_opening[name[:-1]].append(form)
    first_form: dict[tuple[str, ...], str] = {}
    for form in full:
        name = parse_name(form).words
        groups.join(first_form.setdefault(name, form), form)
        relatives = by_surname[name[-1]][:_LARGEST_FAMILY] if len(name) == 2 else []
        longer = [other for other in relatives if _is_longer_form(parse_name(other).words, name)]
        groups.join_likeliest(form, ((other, 1) for other in longer))
        if len({parse_name(other).words for other in by_opening.get(name, ())}) == 1:
            groups.join(by_opening[name][0], form, force=True)


def _is_longer_form(long: tuple[str, ...], short: tuple[str, ...]) -> bool:
    if long[0] == short[0]:
        return len(long) > len(short)
    is_clipped = long[0].startswith(short[0].rstrip(".")) and len(long[0]) > len(short[0]) + 2
    return is_clipped or long[0].lower() in full_names(short[0])


def _join_short_names(groups: _FormGroups, people: list[str], full: list[str]) -> None:
    by_given, by_surname = defaultdict(list), defaultdict(list)
    titled: dict[str, list[str]] = defaultdict(list)
    for form in full:
        by_given[parse_name(form).words[0]].append(form)
        by_surname[parse_name(form).words[-1]].append(form)
    for form in people:
        titles, name = parse_name(form)
        if len(name) == 1 and titles:
            for other in titled[name[0]]:
                if _title(other) == _title(form):
                    groups.join(other, form)
            titled[name[0]].append(form)
    # Given names go first, since how the narrator uses them tells whether "Mrs. Stroud" can be Hannah Stroud.
    for form in people:
        if form in by_given:
            rivals = [*by_given[form], *by_surname.get(form, ())]
            groups.join_likeliest(form, ((other, 1) for other in rivals))
    for word, forms in titled.items():
        for form in forms:
            takes_given = _title(form) in _FAMILIAR_TITLES or word not in by_surname
            bearers = (by_given if takes_given and _title(form) != "mrs" else by_surname).get(word, [])
            same_title = [other for other in bearers if _title(other) == _title(form)]
            able = same_title or [other for other in bearers if _may_bear(groups, other, form)]
            # However rarely a sister is named in full, "Miss Bennet" may be she.
            if len({id(groups.of[other]) for other in able if groups.can_join(other, form)}) == 1 or same_title:
                groups.join_likeliest(form, ((other, 1) for other in able))
    for form in people:
        if len(groups.of[form]) == 1 and parse_name(form) == ((), (form,)):
            word = form[0].lower() + form[1:] if form not in by_surname and " " in form else form
            bearers = [*by_given.get(form, ()), *by_surname.get(word, ()), *titled.get(word, ())]
            # A woman with a title is seldom called by her bare surname.
            groups.join_likeliest(
                form, ((other, 0.05 if _title(other) in ("mrs", "miss", "lady") else 1) for other in bearers)
            )


def _title(form: str) -> str:
    title = next(reversed(parse_name(form).titles), "")
    return _SAME_TITLE.get(title, title)


def _may_bear(groups: _FormGroups, full: str, titled: str) -> bool:
    """Whether `titled` can be the person of that full name, and not a parent or a spouse."""
    others = {_title(form) for form in groups.of[full]} - {"", _title(titled)}
    if (others and TITLES[_title(titled)] and any(TITLES[title] for title in others)) or groups.told_together(
        full, titled
    ):
        return False
    if _title(titled) == "mrs" and Profile.joined(groups.profiles[form] for form in groups.of[full]).gender != FEMALE:
        return False
    given = parse_name(full).words[0]
    if given not in groups.of[full] or given in parse_name(titled).words:
        return True
    # A narrator keeps to one way of naming a person.
    both_narrated = min(groups.profiles[given].narrated, groups.profiles[titled].narrated)
    return not groups.told_together(given, titled) and (
        both_narrated < 2 or _title(titled) not in ("mr", "mrs", "lady", "lord")
    )


def _join_nicknames(groups: _FormGroups, people: list[str]) -> None:
    by_given = defaultdict(list)
    for form in people:
        titles, name = parse_name(form)
        if len(name) > 1 or not titles:
            by_given[name[0].lower()].append(form)
    for form in people:
        bearers = [other for name in sorted(full_names(form)) for other in by_given.get(name, ())]
        told = [
            (groups.profiles[other].narrated, groups.told_together(form, other))
            for other in bearers
            if " " not in other
        ]
        narrated = groups.profiles[form].narrated if bearers else 0
        if not any(together > 1 or min(count, narrated) > 2 + 0.1 * max(count, narrated) for count, together in told):
            groups.join_likeliest(form, ((other, 1) for other in bearers))


def _join_stated_nicknames(
    groups: _FormGroups,
    people: set[str],
    sentences: Sequence[Sequence[Token]],
    references: Sequence[Sequence[Reference]],
) -> None:
    """Everyone called her Peggy; Margaret, known as Peggy; Peggy, short for Margaret."""
    latest = None
    for use in (use for found in references for use in found if use.type == NAME and use.word in people):
        before = [
            token.lemma for token in sentences[use.sentence][max(0, use.first - 7) : use.first] if token.text.isalpha()
        ]
        if latest and use.sentence - latest.sentence <= 3 and " " not in use.word:
            is_called = before[-2:] in (["call", "her"], ["call", "him"])
            is_usual = not _HABITUAL.isdisjoint(before) or is_nickname(use.word, parse_name(latest.word).words[0])
            is_beside = use.sentence == latest.sentence and use.first - latest.last < 7
            is_stated = before[-2:] in (["know", "as"], ["short", "for"]) or before[-1:] == ["nicknamed"]
            if (is_called and is_usual) or (is_stated and is_beside):
                groups.join(latest.word, use.word)
        latest = use if use.role != VOCATIVE else latest


def _join_places(groups: _FormGroups, things: set[str]) -> None:
    """Netherfield is Netherfield Park, but Sligo is not Sligo Road."""
    longer = defaultdict(list)
    for form in sorted(things):
        opening, _, head = form.rpartition(" ")
        if head.lower() in _ESTATES and head.lower() in KIND_OF_NOUN:
            longer[opening].append(form)
    for form, forms in longer.items():
        if form in things and len(forms) == 1:
            groups.join(forms[0], form)
