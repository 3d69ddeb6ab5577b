import pytest

from ficclaim_core.readers import document_from_text
from ficclaim_core.text.story import Story
from plotcheck.local.facts import read_facts
from plotcheck.local.rules import find_clashes

FILLER = " The rain went on. The fire burned low. "


def clashes(earlier, later):
    return find_clashes(Story(document_from_text(earlier + FILLER + later).sentences))


@pytest.mark.parametrize(
    ("earlier", "later", "kind", "mend"),
    [
        ("Mara had blue eyes.", "Mara's brown eyes narrowed.", "appearance", ("brown", "blue")),
        ("Mara's eyes are green.", "Mara rubbed her tired brown eyes.", "appearance", ("brown", "green")),
        (
            "Mara had blue eyes. Far off lay bones. Sun bleached them.",
            "Mara's eyes were brown.",
            "appearance",
            ("brown", "blue"),
        ),
        ("Mara had two sons. Winter came. A horse died.", "Mara had three sons.", "number", None),
        ("My wife, Anna, cooked. Bells rang. A widow wept.", "My wife, Greta, sang.", "name", ("Greta", "Anna")),
        ("My hair was red.", "I combed my long black hair.", "appearance", ("black", "red")),
        ("Mara had two sons.", "Mara called her three sons.", "number", None),
        ("Mara had no brothers.", "Mara had two brothers.", "number", None),
        ("Mara was thirty-four years old.", "Mara was twenty-nine years old.", "number", None),
        ("Mara was twelve.", "Mara was 19 years old.", "number", None),
        ("Mara was born in 1890.", "In 1920 Mara was forty years old.", "time", None),
        ("Mara was twelve. Seven years passed.", "Mara was twenty-five.", "number", None),
        ("Mara was born in 1890.", "Mara died in 1950, aged seventy.", "time", None),
        ("Mara was thirty. Tom was twenty.", "Mara was two years older than Tom.", "number", None),
        ("Mara was thirty.", "Mara had worked at the mill for forty years.", "time", None),
        ("It burned ten years ago, in 1990.", "It had opened in 1950, thirty years ago.", "time", None),
        ("The mill opened in 1950.", "Ten years later, in 1970, it shut.", "time", ("1970", "1960")),
        ('Tom put on his hat and left. "Good," said Mara.', '"I agree," said Tom.', "presence", None),
        ("Friday, May 3\nMara woke.", "It was Monday, May 5.", "time", ("monday", "sunday")),
        ("It was Tuesday.", "The next morning, Friday, she left.", "time", ("friday", "wednesday")),
        ("That winter Tomas died.", "Then Tomas walked in with the wood.", "presence", None),
        ("My wife, Anna, cooked.", "My wife, Greta, sang.", "name", ("Greta", "Anna")),
    ],
)
def test_a_slip_is_found_once(earlier, later, kind, mend):
    [clash] = clashes(earlier, later)
    assert (clash.kind, clash.mend) == (kind, mend)
    assert clash.earlier < clash.later


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Mara had blue eyes.", "Then Tomas rubbed his brown eyes."),
        ("Mara had blue eyes.", "Mara's eyes were red with crying."),
        ("Mara had blue eyes.", '"Mara has brown eyes," he said.'),
        ("Mara had blue eyes.", "If Mara had brown eyes, she would be happy."),
        ("Mara had grey eyes.", "Mara's gray eyes narrowed."),
        ("Mara had black hair.", "Mara's grey hair was thin."),
        ("Mara had black hair. That night she dyed it.", "Mara's red hair shone."),
        ("Mara had five sisters.", "Mara walked with her two sisters."),
        ("Mara had two sons. A baby came in June.", "Mara had three sons."),
        ("Mara was twelve. Seven years passed.", "Mara was nineteen."),
        ("Mara was born in 1890.", "Mara died in 1950, aged sixty."),
        ("Mara was thirty. Tom was twenty.", "Mara was ten years older than Tom."),
        ("Mara was sixty.", "Mara had worked at the mill for forty years."),
        ("It burned ten years ago, in 1990.", "It had opened in 1950, fifty years ago."),
        ("The mill opened in 1950.", "Ten years later, in 1960, it shut."),
        ('Tom put on his hat and left. "Good," said Mara. Tom came back.', '"I agree," said Tom.'),
        ('Tom put on his hat and left. "Good," said Mara.\n\n* * *\n\n', '"I agree," said Tom.'),
        ("Tom put on his hat and left. He crossed the yard.", '"Cold," said Tom.'),
        ("Mara was thirty.", "When Mara was six, the barn burned."),
        ("Mara was born in 1890.", "In 1920 Mara was twenty-nine years old."),
        ("Friday, May 3\nMara woke.", "It was Monday, May 6."),
        ("It was Friday, May 3, 1901.", "It was Monday, May 5, 1902."),
        ("It was Tuesday.", "The next morning, Wednesday, she left."),
        ("It was Tuesday. Two days went by.", "The next morning, Friday, she left."),
        ("That winter Tomas died.", "She remembered the old days. Then Tomas walked in with the wood."),
        ("By then Tomas was dead tired.", "Then Tomas walked in with the wood."),
        ('"Tomas is dead," she said.', "Then Tomas walked in with the wood."),
        ("My wife, Anna, cooked. I married again.", "My wife, Greta, sang."),
    ],
)
def test_lies_changes_and_other_people_are_not_slips(earlier, later):
    assert clashes(earlier, later) == []


def test_facts_carry_their_quote_and_who_asserts_them():
    text = 'Mara had blue eyes. In 1904 Mara sold her silver ring. "Tomas is twelve years old," she said.'
    facts = read_facts(document_from_text(text).sentences)
    assert [(fact.entity, fact.attribute, fact.value, fact.asserted_by) for fact in facts] == [
        ("Mara", "eye colour", "blue", "narrator"),
        ("Mara's ring", "material", "silver", "narrator"),
        ("Tomas", "age", "12", "Mara"),
    ]
    assert all(text[fact.span.start : fact.span.end] == fact.span.quote for fact in facts)


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("May", "May"),
        ("Ka'lira", "Ka'lira"),
        ("Margaret", "Peggy"),
        ("Nessa Harrow", "Dr. Harrow"),
        ("Rene\u0301e", "Ren\u00e9e"),
    ],
)
def test_a_person_is_known_under_any_kind_of_name(first, then):
    earlier = f'The ferry brought {first} home. {first}\'s eyes were grey. "I can sweep," said {then}.'
    [clash] = clashes(earlier, f"{then}'s eyes were brown.")
    assert clash.mend == ("brown", "grey")


@pytest.mark.parametrize(
    ("later", "count"),
    [
        ("‘Well,’ said Tom, ‘but Mara has brown eyes.’", 0),
        ("— Mara has brown eyes, Tom told the police.", 0),
        ("They drank at the ‘Red Lion’ until ten. Then Mara’s brown eyes closed.", 1),
    ],
)
def test_only_speech_is_taken_for_speech(later, count):
    assert len(clashes("Mara had blue eyes.", f"\n\n{later}")) == count
