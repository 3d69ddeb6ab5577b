import pytest

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import Problem, llm_from_model, open_llm
from tests.support.llm_server import LLMServer

WORDS = "<end> <unknown> user assistant the cat dog sat ran on a mat far away and slept".split()
PROMPTS = ["the cat sat on a mat and slept far away", "dog", "a dog ran far", "the mat"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    folder = tmp_path_factory.mktemp("tiny-llm")
    words = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, unk_token="<unknown>"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    template = "{% for message in messages %}{{ message.role }} {{ message.content }} {% endfor %}assistant"
    PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<end>", chat_template=template).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = LlamaConfig(
        vocab_size=len(WORDS), max_position_embeddings=64, eos_token_id=0, initializer_range=0.5, **shape
    )
    LlamaForCausalLM(config).save_pretrained(folder)
    return folder


@pytest.fixture
def fresh(tiny, tmp_path_factory, monkeypatch):
    """Opens the model with an empty cache."""
    monkeypatch.setenv("FICCLAIM_DTYPE", "float32")

    def opened(**options):
        monkeypatch.setenv("FICCLAIM_CACHE", str(tmp_path_factory.mktemp("cache")))
        return open_llm(str(tiny), **options)

    return opened


@pytest.mark.parametrize("settings", [{}, {"temperature": 1.0, "seed": 3}])
def test_a_batch_gives_what_one_at_a_time_gives(fresh, settings):
    batched = fresh().chat(PROMPTS, max_tokens=6, **settings)
    assert batched == fresh(concurrency=1).chat(PROMPTS, max_tokens=6, **settings)
    assert len({reply.text for reply in batched}) > 1
    assert all(len(reply.text.split()) <= 6 for reply in batched)


def test_a_start_that_prompts_share_changes_no_reply_and_no_odds(fresh):
    prompts = [f"a cat and a dog ran far away and slept {prompt}" for prompt in PROMPTS]
    together, singly = fresh(), fresh(concurrency=1)
    assert together.chat(prompts, max_tokens=6) == singly.chat(prompts, max_tokens=6)
    odds = together.log_odds(prompts, "cat", "dog", "Asking")
    assert odds == pytest.approx([-each for each in singly.log_odds(prompts, "dog", "cat", "Asking")], abs=1e-4)
    assert len(set(odds)) == len(prompts)


def test_seeds_vary_the_samples_and_a_reply_that_never_ends_is_cut_off(fresh):
    replies = [fresh().chat(PROMPTS, max_tokens=8, temperature=5.0, seed=seed) for seed in range(3)]
    assert replies[0] != replies[1]
    assert {None, Problem.CUT_OFF} <= {reply.problem for batch in replies for reply in batch}


def test_a_model_in_memory_answers_alike_and_changed_weights_miss_the_cache(fresh, tiny):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model, tokenizer = AutoModelForCausalLM.from_pretrained(tiny), AutoTokenizer.from_pretrained(tiny)
    expected = fresh().chat(PROMPTS, max_tokens=6)
    assert llm_from_model(model, tokenizer).chat(PROMPTS, max_tokens=6) == expected
    model.lm_head.weight.data.neg_()
    assert llm_from_model(model, tokenizer).chat(PROMPTS, max_tokens=6) != expected


def test_the_environment_cannot_send_text_to_a_server(fresh, monkeypatch):
    with LLMServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        fresh().chat(["dog"], max_tokens=2)
        assert not server.requests


def test_the_models_own_window_is_respected_and_counting_needs_no_weights(tiny, tmp_path):
    for path in tiny.iterdir():
        if path.suffix != ".safetensors":
            (tmp_path / path.name).write_bytes(path.read_bytes())
    llm = open_llm(str(tmp_path))
    assert (llm.context_tokens, llm.count_tokens("the cat sat")) == (64, 3)
    assert llm.chat(["cat " * 60], max_tokens=8)[0].problem is Problem.TOO_LONG


def test_a_folder_without_a_chat_model_is_one_line(tmp_path):
    with pytest.raises(FicClaimError, match="--base-url"):
        open_llm(str(tmp_path)).chat(["hello"])
