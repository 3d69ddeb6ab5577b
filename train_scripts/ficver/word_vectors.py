"""Word2Vec vectors, for the paper's edge features and the baselines that read words."""

import json
import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.storage.cache import DiskCache, cache_key

logger = logging.getLogger(__name__)

MOST_WORDS = 10_000
EPOCHS = 5
_MEND = "Give a file in word2vec's text format, or its binary format named .bin."


def require_word_vectors(file: str | None) -> None:
    try:
        import gensim  # noqa: F401
    except ImportError:
        raise FicClaimError("Word2Vec needs gensim. Run `pip install 'ficclaim[word2vec]'`.") from None
    if file is not None and not Path(file).is_file():
        raise FicClaimError(f"{file}: no such file. {_MEND}")


def word_vectors(sentences: Sequence[list[str]], size: int, file: str | None) -> tuple[list[str], np.ndarray]:
    """The commonest words of `sentences` with their vectors: read from `file`, or else trained on them."""
    require_word_vectors(file)
    from gensim.models import KeyedVectors, Word2Vec

    counts = Counter(word for sentence in sentences for word in sentence)
    words = [word for word, count in counts.most_common(MOST_WORDS) if count > 1]
    if file is None:
        cache, key = DiskCache("word2vec"), cache_key(sentences, size, EPOCHS, json.dumps(words))
        if (stored := cache.get_many([key]).get(key)) is None:
            logger.info("Training Word2Vec on the training stories.")
            # One worker, because several would make the vectors differ from run to run.
            trained = Word2Vec(sentences, vector_size=size, min_count=2, epochs=EPOCHS, workers=1, seed=0).wv
            stored = trained[words].astype(np.float32).tobytes()
            cache.put_many({key: stored})
        vectors = np.frombuffer(stored, dtype=np.float32).reshape(len(words), size)
    else:
        try:
            known = KeyedVectors.load_word2vec_format(str(Path(file).resolve()), binary=".bin" in Path(file).suffixes)
        except (ValueError, EOFError) as error:
            raise FicClaimError(f"{file}: cannot read word vectors ({first_line(error)}). {_MEND}") from None
        if not (words := [word for word in words if word in known]):
            raise FicClaimError(f"{file}: has none of the stories' words. Give English vectors.")
        vectors = known[words]
    return words, vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
