"""The paper's extractor: CoreNLP's NER, coreference and OpenIE, through `stanza.server`."""

import logging
import os
import shutil
import socket
import subprocess
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.storage.cache import cache_folder
from ficclaim_core.storage.files import replacing_folder
from modeling_ficver.graphs.graph import Triple

logger = logging.getLogger(__name__)

PROJECT, LAUNCHER = (Path(__file__).with_name(name) for name in ("corenlp.xml", "LoopbackServer.java"))
ANNOTATORS = "tokenize,pos,lemma,ner,depparse,coref,natlog,openie"
OPENIE_ALONE = "tokenize,pos,lemma,depparse,natlog,openie"
TIMEOUT_MILLISECONDS = 600_000
# They go with every request, because a server that was already running has not seen ours. OpenIE's own
# `resolve_coref` loses the triple when a pronoun stands for a name of two words, so the chains are applied here.
PROPERTIES = {"openie.resolve_coref": "false", "ssplit.eolonly": "true", "timeout": str(TIMEOUT_MILLISECONDS)}
LONGEST_REQUEST = 1_000_000


def corenlp_home() -> Path:
    return Path(os.environ.get("CORENLP_HOME") or cache_folder() / "corenlp")


def install() -> None:
    """Download CoreNLP from Maven Central into `corenlp_home()`, whole or not at all."""
    home = corenlp_home()
    if any(home.glob("*.jar")):
        logger.info(f"CoreNLP is already in {home}.")
        return
    if home.exists() and any(home.iterdir()):
        raise FicClaimError(f"{home}: is not empty. Set CORENLP_HOME to a new folder.")
    if (maven := shutil.which("mvn")) is None:
        raise FicClaimError("Maven is not on PATH. Install it, or set CORENLP_HOME to a folder of CoreNLP's jars.")
    logger.info(f"Downloading CoreNLP, which is 500 MB and under the GPL, into {home}.")
    with replacing_folder(home) as draft:
        goal = ["dependency:copy-dependencies", f"-DoutputDirectory={draft.resolve()}"]
        done = subprocess.run([maven, "-B", "-q", "-f", PROJECT, *goal], capture_output=True, text=True)
        if done.returncode:
            reason = " ".join((done.stdout + done.stderr).split())[:300]
            raise FicClaimError(f"Maven failed ({reason}). Try again while online.")


def require_corenlp() -> None:
    if os.environ.get("CORENLP_URL"):
        return
    if not any(corenlp_home().glob("*.jar")):
        raise FicClaimError(
            f"CoreNLP is not in {corenlp_home()}. Run `python -m train_scripts.knowledge_graph install corenlp`, "
            "or set CORENLP_HOME or CORENLP_URL."
        )
    if not (shutil.which("java") and shutil.which("javac")):
        raise FicClaimError("CoreNLP needs Java, with its compiler, on PATH. Install a JDK, version 11 or later.")


class CoreNLPExtractor:
    """Uses the server at `$CORENLP_URL`, or starts one at the first story and stops it at `close` or at exit."""

    def __init__(self) -> None:
        self._client: Any = None

    def extract(self, sentences: Sequence[str], annotators: str = ANNOTATORS) -> list[Triple]:
        """All of OpenIE's triples, overlapping ones included. Coreference needs the story whole."""
        from google.protobuf.message import DecodeError
        from stanza.server import AnnotationException, PermanentlyFailedException

        lines = [" ".join(sentence.split()) for sentence in sentences]
        try:
            self._client = self._client or _connect()
            document = self._client.annotate("\n".join(lines), annotators=annotators, properties=PROPERTIES)
        except (AnnotationException, PermanentlyFailedException, DecodeError) as error:
            self.close()
            raise FicClaimError(
                f"CoreNLP failed ({first_line(error)}). Check that the server at CORENLP_URL is running, "
                "or unset it and check that Java may use 5 GB of memory."
            ) from None
        # Java counts UTF-16 units, and CoreNLP drops a line with no token, so sentences are matched by offset.
        ends = list(accumulate(len(line.encode("utf-16-le")) // 2 + 1 for line in lines))
        referents = _referents(document)

        def resolved(text: str, tokens: Sequence[Any]) -> str:
            return referents.get(tuple((token.sentenceIndex, token.tokenIndex) for token in tokens), text)

        return [
            Triple(
                resolved(triple.subject, triple.subjectTokens),
                triple.relation,
                resolved(triple.object, triple.objectTokens),
                bisect_right(ends, sentence.characterOffsetBegin),
            )
            for sentence in document.sentence
            for triple in sentence.openieTriple
        ]

    def extract_each(self, sentences: Sequence[str]) -> list[list[tuple[str, str, str]]]:
        """Each sentence's subjects, relations and objects. With no coreference, they owe nothing to its neighbours."""
        found: list[list[tuple[str, str, str]]] = [[] for _ in sentences]
        for triple in self.extract(sentences, OPENIE_ALONE):
            found[triple.sentence].append(triple[:3])
        return found

    def close(self) -> None:
        if self._client is not None:
            self._client.stop()
            self._client = None


def _referents(document: Any) -> dict[tuple[tuple[int, int], ...], str]:
    """For each pronoun, by its sentence and token, the words that stand for its chain."""
    referents = {}
    for chain in document.corefChain:
        best = chain.mention[chain.representative]
        tokens = document.sentence[best.sentenceIndex].token[best.beginIndex : best.endIndex]
        words = " ".join(token.word for token in tokens if token.pos != "DT")
        for mention in chain.mention:
            if mention.mentionType == "PRONOMINAL" != best.mentionType and words:
                place: tuple[tuple[int, int], ...] = ((mention.sentenceIndex, mention.beginIndex),)
                referents[place] = words
    return referents


def _connect() -> Any:
    from stanza.server import CoreNLPClient, StartServer

    options = {"annotators": ANNOTATORS, "timeout": TIMEOUT_MILLISECONDS}
    if url := os.environ.get("CORENLP_URL"):
        return CoreNLPClient(StartServer.DONT_START, endpoint=url.rstrip("/"), **options)
    require_corenlp()
    logger.info("Starting CoreNLP, which takes about a minute.")
    port, jars = _free_port(), str(corenlp_home() / "*")
    # Named properties keep stanza from writing a file of them into the working folder.
    client = CoreNLPClient(
        endpoint=f"http://localhost:{port}", classpath=jars, properties="english", be_quiet=True, **options
    )
    client.start_cmd = [
        *("java", "-Xmx5G", "--add-opens=jdk.httpserver/com.sun.net.httpserver.spi=ALL-UNNAMED", "-cp", jars),
        *(str(LAUNCHER), "-port", str(port), "-maxCharLength", str(LONGEST_REQUEST), "-quiet", "true"),
    ]
    return client


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("localhost", 0))
        return probe.getsockname()[1]
