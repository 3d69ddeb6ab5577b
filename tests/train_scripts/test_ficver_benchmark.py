from pathlib import Path

import numpy as np

from benchmarks.ficver.grounded_engine import engine_scores
from benchmarks.ficver.plan import TablePlan
from tests.support.fake_engine import FakeEngine
from train_scripts.ficver.data import Example


def test_no_two_published_runs_share_a_folder():
    folders = [run.folder(Path()) for run in TablePlan(Path("stories"), Path("out")).runs()]
    assert len(folders) == len(set(folders)) > 100


def test_an_engines_findings_become_the_scores_of_their_sentences():
    sentences = ["Rain fell. It was cold.", "Mara's eyes were green.", "Tom left.", "Mara's eyes were brown."]
    scores = engine_scores(FakeEngine(), Example("a", "a", sentences, np.zeros(4, dtype=bool)))
    assert scores.probabilities.tolist() == [0, 0, 0, 0.9]
    assert scores.evidence[3] == 1
