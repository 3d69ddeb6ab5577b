import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from evigenerate.cli import main
from evigenerate.generation import hints
from evigenerate.generation.evidence import EvidenceGenerator
from evigenerate.generation.filters import filter_evidence
from evigenerate.generation.prompts import find_prompt, load_prompts
from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import open_llm
from tests.support.llm_server import cut_off

STRATEGIES = ("hints", "questions", "relation", "cross-examination", "truthful-critic")
STORED_PROMPTS = Path(__file__).parent.parent / "fixtures" / "evigenerate" / "archivist.toml"


def generate(server, strategy, claim="Ship 1 is blue.", **options):
    prompt = find_prompt(strategy, [STORED_PROMPTS])
    return EvidenceGenerator(prompt, open_llm("mock", server.url), **options).generate([claim])[0]


def test_fifteen_prompts_are_listed(capsys):
    assert main(["prompts"]) == 0
    listed = {line.split()[0] for line in capsys.readouterr().out.splitlines()}
    assert listed == {f"{name}-{source}" for name in STRATEGIES for source in ("spacy", "stanza", "keyphrases")}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_prompt_is_shown_by_its_name(capsys, strategy):
    assert main(["prompts", strategy]) == 0
    assert "$claim" in capsys.readouterr().out


@pytest.mark.parametrize("strategy", [*STRATEGIES, "archivist-plain"])
def test_every_strategy_writes_evidence_and_keeps_its_transcript(server, strategy):
    evidence = generate(server, strategy, "Ship 1 is blue for $5.")
    assert "Ship 1 is red." in evidence.text
    assert len(evidence.transcript) == len(server.requests)
    assert "Ship 1 is blue for $5." in server.requests[0].last
    for request in server.requests:
        assert [each["role"] for each in request.messages] == ["user", "assistant"] * (len(request.messages) // 2) + [
            "user"
        ]


def test_a_dialogue_stops_at_the_turn_limit_or_when_it_repeats_itself(server):
    numbers = count()
    server.script = lambda _: f"And number {next(numbers)}?"
    assert len(generate(server, "cross-examination", turns=4).transcript) == 8
    server.script = "The same again?"
    assert len(generate(server, "cross-examination", "Ship 2 is red.", turns=4).transcript) == 3


def test_a_cut_off_sentence_stays_out_of_the_evidence(server):
    server.script = cut_off("Ship 1 is red. It was never")
    evidence = generate(server, "relation")
    assert (evidence.text, evidence.transcript[0]["cut_off"]) == ("Ship 1 is red.", True)


@pytest.mark.parametrize("name", ["none", "last-paragraph", "primary-summary", "secondary-summary"])
@pytest.mark.parametrize(
    "echo",
    [
        'Claim: "Hamlet is a novel."',
        "**Claim:** Hamlet is a long novel.",
        "Entity: Hamlet",
        "- Entities: Hamlet; novel",
        "1. hamlet is a novel",
        'The claim "Hamlet is a novel" is often made.',
        "The claim may be wrong.",
        "This statement is true.",
    ],
)
def test_an_echo_of_the_prompt_is_never_evidence(server, name, echo):
    server.script = f"Entity: Hamlet, a play by Shakespeare.\n\n{echo}"
    generated = generate(server, "relation", "Hamlet is a novel.")
    [filtered] = filter_evidence(name, [generated], open_llm("mock", server.url))
    assert filtered.text == "Entity: Hamlet, a play by Shakespeare."
    assert echo in filtered.transcript[-1]["text"]


def test_filters(server):
    generated, llm = [generate(server, "relation")], open_llm("mock", server.url)
    assert filter_evidence("last-paragraph", generated, llm)[0].text == "Ship 1 is red. It is all red."
    assert filter_evidence("primary-summary", generated, llm)[0].text == "In short, Ship 1 is red."
    assert server.requests[-1].messages[:2] == generated[0].conversation
    assert generated[0].text.startswith("Ships have colours.")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('format = 2\nopening = "$claim"', "newer format"),
        ('opening = "No place"', r"does not use \$claim"),
        ('opening = "$claim costs $5"', "unknown"),
        ('opening = "$claim"\nwitness = "Answer."', r"does not use \$question"),
        ('opening = "$claim"\nhints = "magic"', "magic"),
        ('openning = "$claim"', "openning"),
        ("opening =", "TOML"),
    ],
)
def test_a_faulty_prompt_file_is_explained(tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text, "utf-8")
    with pytest.raises(FicClaimError, match=cause):
        load_prompts([tmp_path])


def test_built_in_hints_and_keyphrases_name_the_entities():
    claim = "The old Marie Curie won a prize in Stockholm in 1911 after a long week."
    assert {"old Marie Curie", "Stockholm", "1911"} <= set(hints.noun_phrases([claim])[0])
    [phrases] = hints.keyphrases([claim])
    assert (phrases[0], len(phrases)) == ("old Marie Curie", 3)


@pytest.mark.parametrize("library", ["spacy", "stanza"])
def test_named_entities_come_with_types_or_with_what_to_install(monkeypatch, library):
    getattr(hints, f"_{library}").cache_clear()
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(FicClaimError, match=f"pip install.*{library}"):
        hints.HINT_SOURCES[library](["Mara sails."])
    parsed = [SimpleNamespace(ents=[SimpleNamespace(text="Mara", label_="PERSON", type="PERSON")])]
    monkeypatch.setattr(
        hints, f"_{library}", lambda: SimpleNamespace(pipe=lambda _: parsed, bulk_process=lambda _: parsed)
    )
    assert hints.HINT_SOURCES[library](["Mara sails."]) == [["Mara (PERSON)"]]
