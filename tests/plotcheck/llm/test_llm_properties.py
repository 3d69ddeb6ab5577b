import json
import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plotcheck.llm.cutting import cut, strength
from plotcheck.llm.replies import ChunkReply, PageReply, PairReply, VerdictsReply

KEYS = "suspects verdicts suspicion verdict finding passage evidence why quotes words notes confidence".split()
ANY_JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(["", "error", "ask", "7", "\ud800"]),
    lambda inner: st.lists(inner, max_size=7) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=10,
)


@given(st.lists(st.tuples(st.integers(1, 60), st.integers(0, 3))), st.integers(1, 200))
def test_cuts_lose_nothing_and_respect_the_limit(items, limit):
    sizes = [size for size, _ in items]
    runs = cut(sizes, [(rank, 0) for _, rank in items], limit)
    assert [index for run in runs for index in run] == list(range(len(items)))
    assert all(len(run) == 1 or 0 < sum(sizes[run.start : run.stop]) <= limit for run in runs)


@pytest.mark.parametrize("seed", range(10))
def test_an_insertion_changes_only_the_runs_near_it(seed):
    def runs(texts):
        found = cut([len(text) for text in texts], [strength(0, text) for text in texts], 600)
        return {tuple(texts[run.start : run.stop]) for run in found}

    chance = random.Random(seed)
    texts = [str(chance.random()) for _ in range(2000)]
    place = chance.randrange(200)
    assert len(runs([*texts[:place], "something new", *texts[place:]]) - runs(texts)) <= 4


@given(st.dictionaries(st.sampled_from(KEYS), ANY_JSON, min_size=4))
def test_any_json_is_either_read_or_refused_as_invalid(reply):
    for form in (ChunkReply, PageReply, VerdictsReply, PairReply):
        with suppress(ValueError):
            assert isinstance(form.parse(json.dumps(reply)), form)
