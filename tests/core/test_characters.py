from hypothesis import given
from hypothesis import strategies as st

from ficclaim_core.text.cast import find_cast
from ficclaim_core.text.sentences import sentence_texts
from ficclaim_core.text.tagging import tag_sentence


def cast_of(text):
    return find_cast([tag_sentence(sentence) for sentence in sentence_texts(text)])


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


def test_a_short_name_joins_its_full_name_unless_two_people_share_it():
    cast = cast_of("We met Dr. Mara Quill. We knew Mara Quill. Then Mara left. We met Mr. Finch and Mrs. Finch.")
    assert sorted(sorted(entity.forms) for entity in cast.entities.values()) == [
        ["Dr. Mara Quill", "Mara", "Mara Quill"],
        ["Mr. Finch"],
        ["Mrs. Finch"],
    ]


def test_pronouns_follow_gender_and_a_quoted_i_is_not_the_narrator():
    cast = cast_of('Mrs. Finch met Mr. Quill. He bowed to her. "I know," we heard. I left.')
    assert [[mention.entity for mention in mentions] for mentions in cast.mentions[1:]] == [
        ["Mr. Quill", "Mrs. Finch"],
        [],
        ["the narrator"],
    ]


@given(st.lists(st.lists(st.sampled_from(["Mara", "Mr.", "she", '"', "'", "I", "the", "boy", ",", "é", "'s"]))))
def test_mentions_are_ordered_and_inside_their_sentence(sentences):
    tagged = [tag_sentence(" ".join(words)) for words in sentences]
    for tokens, mentions in zip(tagged, find_cast(tagged).mentions, strict=True):
        edges = [0, *(edge for mention in mentions for edge in mention[:2]), len(tokens)]
        assert edges == sorted(edges)
