"""The cached batch loop, and the pair classifier against what transformers gives for the same pairs."""

import logging

import numpy as np
import pytest

from ficclaim_core.models.batching import batches_of, compute_cached
from ficclaim_core.models.classifier import PairClassifier, load_classifier, load_tokenizer
from ficclaim_core.models.tokenizing import PairCollator
from ficclaim_core.progress import Cancelled, watching_progress
from ficclaim_core.storage.cache import DiskCache
from ficclaim_core.terminal import run_command
from tests.support.claim_models import save_encoder, word_tokenizer

PAIRS = [("the ship is red " * 3, "the ship is blue"), ("red", "the ship"), ("", "blue"), ("red", "the ship")]


def test_cancelled_work_goes_on_where_it_stopped(capsys):
    computed, seen = [], []

    def run():
        def compute(batch):
            computed.extend(batch)
            return [text.upper().encode() for text in batch]

        options = {"cache": DiskCache("t"), "identity": ["model"], "batches": batches_of(1), "label": "Work"}
        return compute_cached(["ccc", "a", "bb", "a"], compute, **options)

    def watcher(*state):
        seen.append(state)
        if state[1] == 2:
            raise Cancelled

    with watching_progress(watcher), pytest.raises(Cancelled):
        run()
    assert seen == [("Work, batch", done, 3) for done in range(3)]
    assert run() == [b"CCC", b"A", b"BB", b"A"]
    assert computed == ["a", "bb", "ccc"]


def test_only_a_command_prints_news_and_never_a_control_code(capsys):
    def tell():
        logging.getLogger("plotcheck.run").info("Wrote a\x1b[2J.")

    run_command("plotcheck", tell)
    tell()
    assert capsys.readouterr() == ("", "Wrote a\ufffd[2J.\n")


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_batch_is_the_tokenizers_own(side):
    tokenizer = word_tokenizer(("input_ids", "token_type_ids", "attention_mask"))
    tokenizer.padding_side = side
    for rows in (PAIRS, [pair[:1] for pair in PAIRS]):
        expected = tokenizer(*map(list, zip(*rows, strict=True)), padding=True, truncation=True, max_length=13)
        assert {name: table.tolist() for name, table in PairCollator(tokenizer, 13).batch(rows).items()} == expected


def test_a_special_token_in_a_text_stays_text():
    tokenizer = word_tokenizer()
    [ids] = PairCollator(tokenizer).batch([("red [SEP] blue", "red")])["input_ids"].tolist()
    assert ids.count(tokenizer.convert_tokens_to_ids("[SEP]")) == 2


def test_logits_are_the_models_own_and_come_back_without_it(tmp_path, monkeypatch):
    monkeypatch.setenv("FICCLAIM_DTYPE", "float32")
    name = save_encoder(tmp_path / "model")
    classifier = PairClassifier(lambda: load_classifier(name), lambda: load_tokenizer(name), "weights")
    inputs = load_tokenizer(name)(*map(list, zip(*PAIRS, strict=True)), padding=True, return_tensors="pt")
    logits = classifier.logits(PAIRS)
    expected = classifier.model(**inputs.to(classifier.model.device)).logits.detach().cpu().numpy()
    np.testing.assert_allclose(logits, expected, atol=1e-5)
    assert (PairClassifier(pytest.fail, pytest.fail, "weights").logits(PAIRS) == logits).all()
