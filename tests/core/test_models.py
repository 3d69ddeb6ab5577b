import pytest
from huggingface_hub import constants
from transformers import AutoConfig, AutoTokenizer

from ficclaim_core.errors import FicClaimError
from ficclaim_core.models.loading import load_pretrained


@pytest.mark.parametrize("model_type", ["t5", "bert", "deberta-v2", "roberta", "gpt2"])
def test_a_folder_without_a_vocabulary_is_refused(tmp_path, model_type):
    AutoConfig.for_model(model_type).save_pretrained(tmp_path)
    with pytest.raises(FicClaimError, match="holds no usable model"):
        load_pretrained(AutoTokenizer.from_pretrained, tmp_path)


@pytest.mark.slow
@pytest.mark.skipif(constants.HF_HUB_OFFLINE, reason="it downloads a tokenizer")
def test_a_tokenizer_is_downloaded_though_its_models_config_is_cached(tmp_path):
    name = "google/flan-t5-small"
    load_pretrained(AutoConfig.from_pretrained, name, cache_dir=tmp_path)
    tokenizer = load_pretrained(AutoTokenizer.from_pretrained, name, cache_dir=tmp_path)
    assert tokenizer.decode(tokenizer.encode("a red door"), skip_special_tokens=True) == "a red door"
