import pytest
from hypothesis import given
from hypothesis import strategies as st

from ficclaim_core.errors import FicClaimError
from ficclaim_core.models.nli import NLIScorer
from tests.support.claim_models import WORDS, save_encoder

PAIR = ("Tom is dead.", "Tom is alive.")


@pytest.fixture(autouse=True)
def _exact(monkeypatch):
    monkeypatch.setenv("FICCLAIM_DTYPE", "float32")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("nli"))


@pytest.fixture(scope="module")
def scorer(model):
    return NLIScorer(model)


def test_a_permuted_head_gives_the_same_named_scores(model, tmp_path):
    [plain], [permuted] = (NLIScorer(name).score([PAIR]) for name in (model, save_encoder(tmp_path, order=(2, 0, 1))))
    assert permuted == pytest.approx(plain)
    assert abs(plain.entailment - plain.contradiction) > 0.01


def test_unnamed_labels_need_a_mapping(model, tmp_path):
    unnamed = save_encoder(tmp_path, labels=("LABEL_0", "LABEL_1", "LABEL_2"))
    with pytest.raises(FicClaimError, match=r"LABEL_0.*mapping"):
        NLIScorer(unnamed).score([PAIR])
    mapping = {"LABEL_0": "entailment", "LABEL_1": "neutral", "LABEL_2": "contradiction"}
    assert NLIScorer(unnamed, mapping).score([PAIR])[0] == pytest.approx(NLIScorer(model).score([PAIR])[0])


def loaded(model):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    return AutoModelForSequenceClassification.from_pretrained(model), AutoTokenizer.from_pretrained(model)


def test_the_end_of_a_long_premise_reaches_the_model_beside_the_whole_claim(model):
    (network, tokenizer), read = loaded(model), []
    network.register_forward_pre_hook(
        lambda _, __, inputs: read.extend(tokenizer.batch_decode(inputs["input_ids"])), with_kwargs=True
    )
    scorer = NLIScorer.from_model(network, tokenizer)
    scorer.score([("The rain fell. " * 400 + "Tom had no sister.", "Tom hugged his sister.")])
    assert any("tom had no sister" in text for text in read)
    assert all("[SEP] tom hugged his sister . [SEP]" in text and len(text.split()) <= 64 for text in read)


@given(st.lists(st.sampled_from(WORDS.split()), max_size=300))
def test_windows_cover_the_premise(scorer, words):
    premise = " ".join(words)
    covered = {place for start, end in scorer.windows(premise, "Tom is alive.") for place in range(start, end)}
    assert covered == set(range(len(premise)))


def test_a_claim_that_cannot_fit_is_refused(scorer):
    with pytest.raises(FicClaimError, match="too long"):
        scorer.score([("Tom is dead.", "Tom is alive " * 30)])


def test_batches_keep_the_order_and_the_cache_gives_the_same_scores(model):
    pairs = [("The rain fell. " * 5, "Tom is dead."), PAIR, ("Mara sails.", "The ship is red."), PAIR]
    scores = NLIScorer(model).score(pairs)
    uncached = NLIScorer.from_model(*loaded(model))
    for pair, score in zip(pairs, scores, strict=True):
        assert uncached.score([pair])[0] == pytest.approx(score, abs=1e-5)
    assert NLIScorer(model).score(pairs) == scores
