"""`--source` on StorySumm: each sentence of a summary is checked against its story."""

from collections import Counter

from benchmarks.claims.common import claims_file, parser_for
from benchmarks.record import Rows, record
from evigenerate.checker import ClaimChecker
from evigenerate.data.claims import REFUTES, SUPPORTS, UNCERTAIN, Claim
from evigenerate.verification.retrieval import Retriever
from evigenerate.verification.verifiers import ModelVerifier
from ficclaim_core.models.embedding import Embedder
from ficclaim_core.models.nli import NLIScorer
from ficclaim_core.readers import document_from_text
from ficclaim_core.storage.files import read_json_lines

FAITHFUL = {1: "faithful", 0: "unfaithful"}


def main() -> None:
    arguments = parser_for(__doc__).parse_args()
    stories = [row for row in read_json_lines(claims_file(arguments.data, "storysumm")) if row["split"] == "test"]
    verifier, embedder = ModelVerifier(NLIScorer()), Embedder()
    # The passages are found story by story, and then verified together.
    claims, marks = [], []
    for story in stories:
        found = Retriever([document_from_text(story["story"])], embedder).find(story["summary"])
        for text, passages, mark in zip(story["summary"], found, story["errors"], strict=True):
            claims.append(Claim(text, evidence=tuple(sentence.span.quote for sentence in passages)))
            marks.append(mark)
    hedged, binary = (
        Counter(
            zip(
                marks, (r.verdict for r in ClaimChecker(verifier, binary=way, explain=False).check(claims)), strict=True
            )
        )
        for way in (False, True)
    )
    verdicts: Rows = [
        {"summary sentences": name, **{verdict: hedged[mark, verdict] for verdict in (SUPPORTS, UNCERTAIN, REFUTES)}}
        for mark, name in FAITHFUL.items()
    ]
    balanced = (binary[1, SUPPORTS] / marks.count(1) + binary[0, REFUTES] / marks.count(0)) / 2
    summary = {"stories": len(stories), "sentences": len(marks), "balanced accuracy, --binary": round(balanced, 3)}
    tables = {"verdicts": verdicts, "summary": [summary | {"one label for all": 0.5}]}
    record("evigenerate_sources", "python -m benchmarks.claims.sources DATA", tables)


if __name__ == "__main__":
    main()
