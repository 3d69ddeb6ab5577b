import numpy as np
import pytest
import torch
from datasets import Dataset
from transformers import AutoModel, AutoProcessor, Trainer, TrainingArguments

from ficclaim_core.text.sentences import sentence_texts
from modeling_ficver import FicVerCollator, FicVerProcessor, compute_metrics
from tests.support.ficver import SHORT_STORY, STORY, tiny_model

ROWS = [
    {"id": "a", "sentences": sentence_texts(STORY), "labels": [0, 0, 0, 0, 1, 0], "evidence_indices": [[0]]},
    {"id": "b", "sentences": sentence_texts(SHORT_STORY), "labels": [0, 0], "evidence_indices": []},
]


def trainer_for(model, folder, **options):
    processor, rows = FicVerProcessor(model.config), Dataset.from_list(ROWS)
    settings = TrainingArguments(folder, use_cpu=True, save_strategy="no", disable_tqdm=True, **options)
    parts = {"compute_metrics": compute_metrics, "processing_class": processor}
    return Trainer(model, settings, FicVerCollator(processor), rows, rows, **parts)


def test_the_stock_trainer_learns_evaluates_and_saves(encoder, tmp_path):
    model = tiny_model(encoder, ngram_buckets=64, evidence_head=True)
    trainer = trainer_for(model, tmp_path, max_steps=30, learning_rate=0.02, per_device_eval_batch_size=1)
    before = trainer.evaluate()
    trainer.train()
    after = trainer.evaluate()
    assert after["eval_loss"] < before["eval_loss"]
    assert (after["eval_f1"], after["eval_roc_auc"]) == (1, 1)
    assert "evidence_labels" in next(iter(trainer.get_train_dataloader()))
    trainer.save_model()
    output = AutoModel.from_pretrained(tmp_path)(**AutoProcessor.from_pretrained(tmp_path)(STORY))
    assert output.flags.tolist() == [ROWS[0]["labels"]]


def test_the_trainers_figures_are_those_of_the_rows(encoder, tmp_path):
    trainer = trainer_for(tiny_model(encoder, baseline="regex"), tmp_path, per_device_eval_batch_size=1)
    figures = trainer.evaluate(Dataset.from_list([ROWS[0], ROWS[1] | {"labels": [1, 0]}]))
    assert (figures["eval_precision"], figures["eval_recall"]) == (1, 0.5)


def test_accumulation_does_not_scale_the_loss(encoder, tmp_path):
    def loss(size):
        options = {"per_device_train_batch_size": size, "gradient_accumulation_steps": 2 // size, "max_steps": 1}
        return trainer_for(tiny_model(encoder, dropout=0.0), tmp_path, **options).train().training_loss

    assert loss(1) == pytest.approx(loss(2), rel=1e-4)


@pytest.mark.parametrize("activation", ["sigmoid", "softmax"])
def test_a_label_of_minus_100_is_ignored(encoder, activation):
    model = tiny_model(encoder, activation=activation)
    output = model(**FicVerProcessor(model.config)(STORY), labels=torch.tensor([[-100] * 4 + [1, 0]]))
    error, sound = output.logits[0, 4:]
    log = torch.nn.functional.logsigmoid
    torch.testing.assert_close(
        output.loss, -log(error - sound) if activation == "softmax" else -(log(error) + log(-sound)) / 2
    )


def test_each_label_and_its_evidence_are_in_one_window(encoder):
    collator = FicVerCollator(FicVerProcessor(tiny_model(encoder, baseline="regex", max_sentences=4).config))
    batch = collator([ROWS[0] | {"evidence_indices": [[0, 3]]}])
    assert batch["labels"].tolist() == [[0, 0, 0, -100], [-100, 0, 1, 0]]
    assert batch["evidence_labels"].nonzero().tolist() == [[1, 2, 1]]


def test_a_processor_is_saved_alone_and_gives_the_arrays_asked_for(encoder, tmp_path):
    processor = FicVerProcessor(tiny_model(encoder, own_encoder=True, ngram_buckets=64).config)
    processor.save_pretrained(tmp_path / "new")
    again, batch = AutoProcessor.from_pretrained(tmp_path / "new"), processor(STORY)
    assert again(ROWS[0], return_tensors=None) == {name: value.tolist() for name, value in batch.items()}
    assert isinstance(again(STORY, return_tensors="np")["ngram_ids"], np.ndarray)
