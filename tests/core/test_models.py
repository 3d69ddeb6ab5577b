from types import SimpleNamespace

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


def test_only_weights_that_must_be_downloaded_are_announced(tmp_path, monkeypatch, caplog):
    def load(name, local_files_only=False, **_):
        if local_files_only and name == "ada/absent":
            raise OSError("not here")

    shards = [SimpleNamespace(file_size=size, will_download=size > 9e6) for size in (5e9, 67e6, 9e6)]
    monkeypatch.setattr("huggingface_hub.is_offline_mode", lambda: False)
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda name, allow_patterns, dry_run: dry_run and shards)
    load_pretrained(load, "ada/here", use_safetensors=True)
    load_pretrained(load, "ada/absent")
    load_pretrained(load, "ada/absent", use_safetensors=True)
    assert caplog.messages == ["Downloading ada/absent, once: 5,067 MB."]


@pytest.mark.slow
@pytest.mark.skipif(constants.HF_HUB_OFFLINE, reason="it downloads a tokenizer")
def test_a_tokenizer_is_downloaded_though_its_models_config_is_cached(tmp_path):
    name = "google/flan-t5-small"
    load_pretrained(AutoConfig.from_pretrained, name, cache_dir=tmp_path)
    tokenizer = load_pretrained(AutoTokenizer.from_pretrained, name, cache_dir=tmp_path)
    assert tokenizer.decode(tokenizer.encode("a red door"), skip_special_tokens=True) == "a red door"
