"""Who is who, through `Story`."""

import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ficclaim_core.readers import document_from_text
from ficclaim_core.text.cast import Identities
from ficclaim_core.text.story import Story
from ficclaim_core.text.tagging import tag_sentence


def story_of(text, identities=None):
    return Story(document_from_text(text).sentences, identities)


def groups(text, identities=None):
    return sorted(sorted(entity.forms) for entity in story_of(text, identities).cast.entities.values())


def meant(story, index):
    return [mention.entity for mention in story.cast.mentions[index]]


def speech(story):
    flagged = (zip(tokens, flags, strict=True) for tokens, flags in zip(story.tokens, story.spoken, strict=True))
    return " ".join(token.text for pairs in flagged for token, is_spoken in pairs if is_spoken and token.text.isalpha())


def test_contractions_and_forms_get_their_lemmas():
    tokens = tag_sentence("She didn’t see Mara's knives.")
    assert [(token.tag, token.lemma) for token in tokens[1:7]] == [
        ("VBD", "do"),
        ("RB", "not"),
        ("VB", "see"),
        ("NNP", "mara"),
        ("POS", "'s"),
        ("NNS", "knife"),
    ]


def test_a_story_is_analysed_once():
    story = story_of("Mara came home.")
    assert Story.of(story) is story
    assert list(Story.of(story.sentences)) == story[:]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We met Dr. Mara Quill. We knew Mara Quill. Then Mara left.", [["Dr. Mara Quill", "Mara", "Mara Quill"]]),
        ("We met Mr. Finch and Mrs. Finch.", [["Mr. Finch"], ["Mrs. Finch"]]),
        ("We met Nessa Harrow. Later Dr. Harrow sat down.", [["Dr. Harrow", "Nessa Harrow"]]),
        ("We met Margaret. Then Peggy sat down.", [["Margaret", "Peggy"]]),
        ("We met Winifred. Everyone called her Bunty. Then Bunty sat down.", [["Bunty", "Winifred"]]),
        ("We met Anselm de Wit. De Wit bowed.", [["Anselm de Wit", "De Wit"]]),
        ("Ka'lira came in. Ka'lira's eyes were grey.", [["Ka'lira"]]),
        ('"Sit down," said May. May sat. It was a wet day in May. May we go?', [["May"]]),
        ("We saw Will. Will laughed. Will you come?", [["Will"]]),
        ("They drank at the ‘Red Lion’ until ten.", [["Red Lion"]]),
        (unicodedata.normalize("NFD", "Renée Dubois came home. Then Renée slept."), [["Renée", "Renée Dubois"]]),
        ("We met Owen Pruitt. We met Owen Prentice.", [["Owen Prentice"], ["Owen Pruitt"]]),
        ("We met Katherine Hale. We met Katharine Hale.", [["Katharine Hale"], ["Katherine Hale"]]),
        ("We met Ann Lee. We met Anna Lee.", [["Ann Lee"], ["Anna Lee"]]),
    ],
)
def test_forms_join_only_when_they_name_one_person(text, expected):
    assert groups(text) == expected


def test_a_month_is_counted_only_where_it_is_a_person():
    story = story_of('"Sit down," said May. May sat. It was a wet day in May. May we go?')
    assert story.cast.entities["May"].count == 2


def test_the_writer_can_merge_and_split():
    text = "We met Mara Quill. Then Mara left. Then Vesper spoke."
    assert groups(text, Identities(merges=[["Mara", "Vesper"]])) == [["Mara", "Mara Quill", "Vesper"]]
    assert groups(text, Identities(splits=["Mara"])) == [["Mara"], ["Mara Quill"], ["Vesper"]]


def test_kinds_and_chapters():
    story = story_of(
        "Chapter 1\n\nTom Ashby lived in Chapel Lane with his dog, Biscuit. He worked for Harbottle & Crewe.\n\n"
        "Chapter 2\n\nTom went aboard the trawler Kestrel. He had sold the Volvo to the Ashbys."
    )
    assert {form: entity.kind for entity in story.cast.entities.values() for form in entity.forms} == {
        **{"Tom Ashby": "person", "Tom": "person", "Chapel Lane": "place", "Biscuit": "animal"},
        **{"Harbottle & Crewe": "business", "Kestrel": "vessel", "Volvo": "thing", "Ashbys": "family"},
    }
    assert [entity.chapters for entity in story.cast.entities.values()][:2] == [[0, 1], [0]]


def test_pronouns_follow_gender():
    story = story_of("Mrs. Finch met Mr. Quill. He bowed to her. She thought of her mother.")
    assert meant(story, 1) == ["Mr. Quill", "Mrs. Finch"]
    assert meant(story, 2)[-1] == "Mrs. Finch's mother"


def test_untagged_turns_alternate_and_i_is_whoever_speaks():
    story = story_of('"Sit down," said Mara.\n\n"No," said Tom.\n\n"Why not?"\n\n"I am late."\n\nThe door shut.')
    assert story.speakers == ["Mara", "Tom", "Mara", "Tom", None]
    assert meant(story, 3) == ["Tom"]


def test_each_chapter_has_its_own_narrator():
    story = story_of(
        'Chapter 1\n\nI found Tom in the yard. I waved. Tom stood up.\n\n"You are late, Mara," Tom said.\n\n'
        '"Sorry," I said.\n\n"Come in, Mara."\n\n'
        'Chapter 2\n\nI let Mara in. I made tea. Mara sat down. Mara yawned.\n\n"Thank you, Tom," Mara said.\n\n'
        '"Drink it," I said.\n\n"Yes, Tom."\n\nChapter 3\n\nThe yard was empty. Tom had gone.'
    )
    assert list(dict(zip(story.chapters, story.narrators, strict=True)).values()) == ["Mara", "Tom", None]
    assert meant(story, 1) == ["Mara"]


@pytest.mark.parametrize(
    "text",
    [
        '"Well," said Tom, "the boys\' boat is red."',
        "‘Well,’ said Tom, ‘the boys’ boat is red.’",
        "«Well,» said Tom, «the boys' boat is red.»",
        "— Well, said Tom — the boys' boat is red.",
    ],
)
def test_speech_is_the_same_however_it_is_marked(text):
    story = story_of(f"They met at the 'Red Lion' and drank 'em dry.\n\n{text}")
    assert speech(story) == "Well the boys boat is red"
    assert story.speakers[-1] == "Tom"


def test_the_analysis_needs_no_torch():
    program = "from ficclaim_core.text.story import Story; Story.from_texts(['Mara said she would.']).cast"
    subprocess.run([sys.executable, "-c", f"{program}; import sys; assert 'torch' not in sys.modules"], check=True)


WORDS = ["Mara", "Mr.", "she", '"', "'", "I", "you", "my", "the", "boy", "said", ",", "é", "'s", "of", "de", "—", "."]


@given(st.lists(st.lists(st.sampled_from(WORDS))))
def test_mentions_are_ordered_and_inside_their_sentence(sentences):
    story = Story.from_texts(" ".join(words) for words in sentences)
    for tokens, mentions in zip(story.tokens, story.cast.mentions, strict=True):
        edges = [0, *(edge for mention in mentions for edge in mention[:2]), len(tokens)]
        assert edges == sorted(edges)
        assert all(0 < mention.confidence <= 1 for mention in mentions)
