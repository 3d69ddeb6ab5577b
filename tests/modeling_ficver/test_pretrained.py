import pytest
from transformers import AutoModel, AutoProcessor, Trainer, TrainingArguments

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import read_json
from ficclaim_dataset import FicClaim
from ficclaim_dataset.sources.bundled import bundled_stories
from modeling_ficver import PRETRAINED, FicVerCollator, compute_metrics, pretrained
from tests.support.stories import write_json_lines


@pytest.mark.parametrize("config", PRETRAINED)
def test_a_shipped_model_has_a_graph_and_learned_from_the_bundled_train_split(config):
    assert AutoModel.from_pretrained(pretrained(config)).config.gnn == "gatv2"
    train = {name for name, story in bundled_stories().items() if story["split"] == "train"}
    assert set(read_json(PRETRAINED[config] / "stories.json")["train"]) == train


def test_an_unknown_config_is_refused():
    with pytest.raises(FicClaimError, match="five_errors"):
        pretrained("grounded")


@pytest.mark.slow
@pytest.mark.parametrize("config", PRETRAINED)
def test_a_shipped_model_still_fits_the_features_that_it_is_given(config, tmp_path):
    stories = [story for story in bundled_stories().values() if story["split"] == "test"][:20]
    source = write_json_lines(tmp_path / "stories.jsonl", stories)
    builder = FicClaim(config_name=config, stories=[source], draws=5, cache_dir=str(tmp_path))
    builder.download_and_prepare()
    model, processor = AutoModel.from_pretrained(pretrained(config)), AutoProcessor.from_pretrained(pretrained(config))
    settings = TrainingArguments(tmp_path, use_cpu=True, disable_tqdm=True)
    trainer = Trainer(model, settings, FicVerCollator(processor), compute_metrics=compute_metrics)
    assert trainer.evaluate(builder.as_dataset("test"))["eval_f1"] > 0.7
