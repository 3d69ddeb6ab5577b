from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ficclaim_dataset import negate, read_manifest
from ficclaim_dataset.negators import BY_RULE
from ficclaim_dataset.negators.checks import fault_of
from tests.support.llm_server import LLMServer, cut_off, http_error
from tests.support.stories import story, write_json_lines

NEGATIONS = {
    "The old man walked to the river.": "The old man did not walk to the river.",
    "She keeps bees.": "She does not keep bees.",
    "He had a dog.": "He did not have a dog.",
    "He had seen the sea.": "He had not seen the sea.",
    "They can swim.": "They cannot swim.",
    '"I\'ll come tomorrow," she said.': '"I won\'t come tomorrow," she said.',
    "“We sold the farm,” said Tom.": "“We didn’t sell the farm,” said Tom.",
    "I'm a doctor.": "I'm not a doctor.",
    "He didn't take anything.": "He took something.",
    "She won't sing.": "She will sing.",
    "We never met him.": "We met him.",
    "Nobody came.": "Somebody came.",
    "He always paid his rent.": "He never paid his rent.",
    "The king was dead.": "The king was alive.",
    "She loved him.": "She hated him.",
    "There was a key in the lock.": "There was no key in the lock.",
    "He stood up and left the room.": "He did not stand up and leave the room.",
    "When the bell rang, Mara ran outside.": "When the bell rang, Mara did not run outside.",
    "Tom, the baker, was late again.": "Tom, the baker, was not late again.",
    "Take the boat.": "Don't take the boat.",
}


@pytest.mark.parametrize(("sentence", "negation"), NEGATIONS.items())
def test_rules_negate_grammatically(sentence, negation):
    assert negate(sentence) == negation


@pytest.mark.parametrize(
    "sentence",
    [
        "",
        "Silence.",
        "A long, cold night.",
        "You saw him?",
        '"Who is there?" she asked.',
        '"Yes," he said, his eyes fixed on the door.',
        "If he comes.",
        "It might rain.",
        "Some people like it.",
        "She hardly slept.",
        "He didn't leave until dawn.",
    ],
)
def test_rules_decline_what_they_cannot_really_negate(sentence):
    assert negate(sentence) is None


WORDS = " ".join(NEGATIONS).split() + list("\"“”'’*,;—?!.") + ["n't", "not", "no longer", "still", "'d", "Do", "Let's"]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=10).map(" ".join))
def test_no_text_breaks_a_rule_negator(text):
    assert negate(text) != text
    assert all(isinstance(BY_RULE[name](text), str) for name in ("toggle-not", "antonym"))


def test_the_papers_discarded_negators():
    assert BY_RULE["toggle-not"]("He ran and didn't stop.") == "He not ran and did stop."
    assert BY_RULE["antonym"]("He bought a horse and rode it.") == "He sold a horse and rode it."
    assert BY_RULE["antonym"]("He painted it.") == "He not painted it."


def errors_of(dataset):
    rows = [row for split in dataset.values() for row in split]
    return {(row["original_sentences"][i], row["sentences"][i]) for row in rows for i in row["error_indices"]}


def test_a_users_negator_is_found_in_the_current_folder(build, refusal):
    Path("my_negators.py").write_text(
        "def shout(s): return s.upper() if ' the ' in s else s\ndef broken(s): return 1 / 0", encoding="utf-8"
    )
    errors = errors_of(build("--max-stories", 1, "--negator", "my_negators:shout"))
    assert errors
    assert all(new == old.upper() and " the " in old for old, new in errors)
    assert "ZeroDivisionError" in refusal("build", "--max-stories", 1, "--negator", "my_negators:broken")


def test_a_users_negations_get_the_storys_straight_quotes(build):
    Path("curly.py").write_text("def deny(s): return 'It wasn\\u2019t so.'", encoding="utf-8")
    assert {new for _, new in errors_of(build("--max-stories", 1, "--negator", "curly:deny"))} == {"It wasn't so."}


@pytest.mark.parametrize(
    "reply", ["Sure! {}", "Here is the opposite: {}", '{} (I added "not".)', "{} Hope that helps."]
)
def test_a_reply_with_chat_around_it_is_rejected(reply):
    sentence, negation = 'Mr. Lee said: "I stared at him."', 'Mr. Lee said: "I did not stare at him."'
    assert fault_of(sentence, negation) is None
    assert {fault_of(sentence, reply.format(text)) for text in (sentence, negation)} == {"off topic"}


def asked(request):
    return request.last.removeprefix("Negate the following: ")


def answer(request):
    return negate(asked(request))


def llm_options(server):
    source = write_json_lines(Path("s.jsonl"), [{"text": story(1, 60)}])
    return ["--stories", source, "--negator", "llm", "--llm", "mock", "--base-url", server.url]


def test_bad_llm_negations_are_rejected_counted_and_replaced(build, capsys):
    def script(request):
        sentence = asked(request)
        faults = {
            "carried": sentence.upper(),
            "dropped": cut_off(negate(sentence)),
            "mended": negate(sentence)[:-9],
            "painted": "Bananas are not blue.",
        }
        return faults.get(sentence.split()[1], f'"{negate(sentence)}"')

    with LLMServer(script) as server:
        dataset = build(*llm_options(server), config="five_errors")
    assert sum(map(len, dataset.values())) == 10
    assert all(new == negate(old) for old, new in errors_of(dataset))
    assert not {old.split()[1] for old, _ in errors_of(dataset)} & {"carried", "dropped", "mended", "painted"}
    outcomes = read_manifest("ficclaim")["configs"]["five_errors"]["edits"]
    assert set(outcomes) == {"accepted", "unchanged", "cut off", "off topic"}
    assert sum(outcomes.values()) == len(server.requests)
    assert "off topic" in capsys.readouterr().out


def test_an_llm_build_resumes_without_asking_twice(build, refusal):
    with LLMServer([answer] * 4 + [http_error(401)]) as server:
        options = [*llm_options(server), "--concurrency", 1]
        refusal("build", "--configs", "one_error", *options)
        answered = {asked(request) for request in server.requests[:4]}
        server.script, server.requests = answer, []
        errors = errors_of(build(*options))
    assert {asked(request) for request in server.requests} == {old for old, _ in errors} - answered
    assert errors == errors_of(build(*options[:2]))


def test_a_sentence_that_the_server_failed_on_stops_the_build(refusal):
    """Drawing another instead would make the rows depend on the network."""
    with LLMServer([answer, http_error(400), answer]) as server:
        assert "again" in refusal("build", "--configs", "one_error", *llm_options(server), "--concurrency", 1)
    assert not Path("ficclaim").exists()


def test_a_context_too_small_for_a_negation_is_named(refusal):
    with LLMServer(answer) as server:
        assert "larger context" in refusal("build", *llm_options(server), "--context-tokens", 512)
