import os
import sys
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ficclaim_core.errors import FicClaimError
from ficclaim_core.text.sentences import sentence_texts
from modeling_ficver.graphs import GraphReader, KnowledgeGraph, Triple, clean_triples, draw_graph
from tests.support import corenlp_server
from tests.support.ficver import STORY
from train_scripts import knowledge_graph

REAL_CORENLP = os.environ.get("CORENLP_HOME")


def triples(text, reader=None):
    return [triple[:3] for triple in (reader or GraphReader()).graphs([sentence_texts(text)])[0].triples()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The children opened the doors.", ("child", "open", "door")),
        ("The door wasn't locked.", ("door", "not be", "lock")),
        ("The captain had no money.", ("captain", "not have", "money")),
        ("The dog barked and ran into the barn.", ("dog", "run into", "barn")),
        ("The horse was tall.", ("horse", "be", "tall")),
        ("The farmer's dog barked.", ("farmer", "have", "farmer's dog")),
        ("We met Mrs. Hale. She never smiled.", ("Mrs. Hale", "not do", "smile")),
        ("I bought a lamp. It was heavy.", ("lamp", "be", "heavy")),
        ("I bought a lamp.", ("the narrator", "buy", "lamp")),
    ],
)
def test_rules_give_lemmas_denials_and_resolved_pronouns(text, expected):
    assert expected in triples(text)


@given(
    st.lists(st.lists(st.sampled_from([*STORY.split(), "'s", "her", "of", "no", '"', "two", "😀", "to"])).map(" ".join))
)
def test_any_words_give_a_sound_graph(sentences):
    graph = GraphReader(clean=True).graphs([sentences])[0]
    assert all(all(triple[:3]) and 0 <= triple.sentence < len(sentences) for triple in graph.triples())
    assert graph.count_components() <= len(graph.nodes)


def test_cleaning_drops_overlaps_and_merges_only_clear_aliases():
    raw = [
        Triple("Mary Lennox", "opened", "the oak door", 0),
        Triple("Mary Lennox", "opened", "door", 0),
        Triple("Mary", "has", "red key", 1),
        Triple("Mary", "has", "blue key", 2),
        Triple("Mary", "lost", "key", 3),
        Triple("Mary", "not lost", "key", 3),
    ]
    assert clean_triples(raw, {"Mary": "Mary", "Mary Lennox": "Mary"}) == [
        Triple("Mary", "opened", "the oak door", 0),
        *raw[2:],
    ]
    assert clean_triples([*raw, Triple("poor Mary", "wants", "tea", 4)], {"Mary": "Mary"})[-1].subject == "Mary"


def test_components_are_counted():
    graph = KnowledgeGraph.from_triples([Triple("a", "r", "b", 0), Triple("c", "r", "b", 1), Triple("d", "r", "e", 1)])
    assert (len(graph.nodes), len(graph.edges), graph.count_components()) == (5, 3, 2)


def test_a_picture_keeps_labels_as_text(tmp_path):
    draw_graph(KnowledgeGraph.from_triples([Triple("<b>", "not cost", r"$5 \oops $6", 0)]), tmp_path / "graph.svg")
    picture = (tmp_path / "graph.svg").read_text("utf-8")
    assert "&lt;b&gt;" in picture
    assert r"$5 \oops $6" in picture


def test_the_command_prints_and_draws(tmp_path, capsys):
    story = tmp_path / "story.txt"
    story.write_text(STORY, "utf-8")
    assert knowledge_graph.main(["show", str(story)]) == 0
    assert "3\tTom\tpaint\tboat" in capsys.readouterr().out
    assert knowledge_graph.main(["show", str(story), "--output", str(tmp_path / "graph.png"), "--max_nodes", "3"]) == 0
    assert (tmp_path / "graph.png").read_bytes().startswith(b"\x89PNG")
    assert "best-connected" in capsys.readouterr().err
    assert knowledge_graph.main(["show", str(story), "--output", str(tmp_path / "graph.doc")]) == 2


PARSES = {
    "Miss Ada Finch sold her old horses to Tom.": """
        Miss Miss PROPN _ 2 compound O | Ada Ada PROPN _ 4 nsubj B-PERSON | Finch Finch PROPN _ 2 flat E-PERSON
        | sold sell VERB _ 0 root O | her her PRON _ 7 nmod:poss O | old old ADJ _ 7 amod O
        | horses horse NOUN Number=Plur 4 obj O | to to ADP _ 9 case O | Tom Tom PROPN _ 4 obl S-PERSON""",
    "They were not young and died.": """
        They they PRON _ 4 nsubj O | were be AUX _ 4 cop O | not not PART _ 4 advmod O
        | young young ADJ _ 0 root O | and and CCONJ _ 6 cc O | died die VERB _ 4 conj O""",
}


def stanza_document(sentence):
    from stanza.utils.conll import CoNLL

    lines = []
    for number, word in enumerate(PARSES[sentence].split("|"), start=1):
        text, lemma, upos, features, head, relation, ner = word.split()
        lines.append("\t".join([str(number), text, lemma, upos, "_", features, head, relation, "_", f"ner={ner}"]))
    return CoNLL.conll2doc(input_str="\n".join(lines) + "\n\n")


def test_stanza_triples_come_from_dependencies_and_named_entities():
    reader = GraphReader("stanza")
    reader.stanza.pipeline = SimpleNamespace(bulk_process=lambda sentences: list(map(stanza_document, sentences)))
    assert triples(" ".join(PARSES), reader) == [
        ("Ada Finch", "sell", "old horse"),
        ("Ada Finch", "sell to", "Tom"),
        ("Miss Ada Finch", "have", "old horse"),
        ("old horse", "not be", "young"),
        ("old horse", "do", "die"),
    ]


def test_stanza_without_its_models_names_the_command(monkeypatch, tmp_path):
    import stanza

    real = stanza.Pipeline
    monkeypatch.setattr(stanza, "Pipeline", lambda *names, **options: real(*names, dir=str(tmp_path), **options))
    with pytest.raises(FicClaimError, match="install stanza"):
        triples(STORY, GraphReader("stanza"))


@pytest.fixture
def corenlp(monkeypatch):
    with corenlp_server.running() as server:
        monkeypatch.setenv("CORENLP_URL", server.url)
        yield server


def test_corenlp_keeps_overlapping_triples_in_their_own_sentences(corenlp):
    story = ["😀😀😀😀😀😀", "Tom sold old\nhorses.", "Oh.", "Ada bought them."]
    assert GraphReader("corenlp").graphs([story])[0].triples() == [
        ("Tom", "sold", "old horses", 1),
        ("Tom", "sold", "horses", 1),
        ("Ada", "bought", "them", 3),
    ]
    assert len(GraphReader("corenlp", clean=True).graphs([story])[0].edges) == 2
    [asked] = corenlp.received
    assert {"ner", "coref", "openie"} <= set(asked["annotators"].split(","))
    assert int(asked["timeout"]) > 15_000


def test_openie_alone_reads_each_sentence_once_for_all_versions_of_a_story(corenlp):
    story, reader = ["Oh.", "Tom sold horses.", "Ada bought them."], GraphReader("openie")
    assert reader.graphs([story])[0].triples() == [("Tom", "sold", "horses", 1), ("Ada", "bought", "them", 2)]
    assert reader.graphs([story[::-1]])[0].triples() == [("Ada", "bought", "them", 0), ("Tom", "sold", "horses", 1)]
    [asked] = corenlp.received
    assert "openie" in asked["annotators"]
    assert "coref" not in asked["annotators"]


def test_a_failing_corenlp_gets_one_line(corenlp):
    corenlp.broken = True
    with pytest.raises(FicClaimError, match="OutOfMemoryError"):
        triples(STORY, GraphReader("corenlp"))


def program(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n", "utf-8")
    path.chmod(0o755)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for Maven is a shell script")
def test_corenlp_is_installed_where_the_extractor_looks(monkeypatch, tmp_path):
    monkeypatch.delenv("CORENLP_URL", raising=False)
    monkeypatch.setenv("CORENLP_HOME", str(tmp_path / "home"))
    with pytest.raises(FicClaimError, match="install corenlp"):
        triples(STORY, GraphReader("corenlp"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert knowledge_graph.main(["install", "corenlp"]) == 2
    program(tmp_path / "mvn", 'for last; do :; done; : > "${last#*=}/corenlp.jar"')
    assert knowledge_graph.main(["install", "corenlp"]) == 0
    with pytest.raises(FicClaimError, match="needs Java"):
        triples(STORY, GraphReader("corenlp"))


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="the stand-in for Java is a shell script")
def test_the_corenlp_server_starts_and_stops_by_itself(monkeypatch, tmp_path):
    (tmp_path / "corenlp.jar").touch()
    for name in ("java", "javac"):
        program(tmp_path / name, f'exec "{sys.executable}" "{corenlp_server.__file__}" "$@"')
    monkeypatch.delenv("CORENLP_URL", raising=False)
    monkeypatch.setenv("CORENLP_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    reader = GraphReader("corenlp")
    assert triples("Tom sold horses.", reader) == [("Tom", "sold", "horses")]
    server = reader.corenlp._client.server
    reader.close()
    assert server.poll() is not None


@pytest.mark.slow
@pytest.mark.skipif(not REAL_CORENLP, reason="CORENLP_HOME is not set")
def test_the_real_corenlp_resolves_a_pronoun_and_listens_on_loopback_only():
    reader = GraphReader("corenlp")
    try:
        found = reader.graphs([["John Smith lives in London.", "He owns a boat."]])[0].triples()
        sockets = [each for child in psutil.Process().children() for each in child.net_connections()]
    finally:
        reader.close()
    assert {each.laddr.ip.removeprefix("::ffff:") for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    assert ("John Smith", "owns", "boat", 1) in found
