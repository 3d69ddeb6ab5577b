import pytest

from ficclaim_core.text.story import Story


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("She was two-and-thirty.", [("two-and-thirty", "number", "32")]),
        ("It cost two hundred and forty.", [("two hundred and forty", "number", "240")]),
        ("We lost a dozen, then 1,200.", [("dozen", "number", "12"), ("1,200", "number", "1200")]),
        ("It was the twenty-first.", [("twenty-first", "ordinal", "21")]),
        ("No one saw the red-haired thief.", [("red", "colour", "red")]),
        ("It was scarlet.", [("scarlet", "colour", "red")]),
        ("We may march on Tuesdays.", [("Tuesdays", "weekday", "tuesday")]),
        ("We met Dr. Owen Pruitt.", [("Owen", "name", "Owen"), ("Pruitt", "name", "Pruitt")]),
    ],
)
def test_a_sentences_values_are_found_with_their_slots(sentence, expected):
    details = Story.from_texts([sentence]).details
    assert [(sentence[one.start : one.end], one.slot, one.value) for one in details] == expected
