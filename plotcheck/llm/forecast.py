"""A forecast of the requests that depend on a model's replies, and so cannot be counted beforehand."""

import logging
import math
from dataclasses import astuple, dataclass
from statistics import fmean

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import Usage
from ficclaim_core.text.story import Story
from plotcheck.llm.comparing import COMPARE, page_limit, spellings_size
from plotcheck.llm.confirming import CONFIRM
from plotcheck.llm.examining import EXAMINE, TOKENS_PER_SUSPICION, batch_limits
from plotcheck.llm.job import Job, Stage
from plotcheck.llm.prompting import conversation
from plotcheck.llm.reading import chunks_of, notes_wanted

logger = logging.getLogger(__name__)

# Fitted on ten of the validation novellas. `benchmarks.llm.estimates` checks it on them all.
SLIPS_PER_SIGN = 4.8
# A shorter text costs too little to load the networks for.
FEWEST_TOKENS_TO_SKIM = 1000
# Models differ this much in how much they write. A page or a batch more is a step in cost, so the cases are averaged.
SPREAD = (0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3)


@dataclass(frozen=True)
class ReplySizes:
    """In tokens, from the runs of `benchmarks.llm.slips`."""

    note: float = 10.8
    """For each that is asked for. A model writes fewer, and longer ones."""
    details_per_note: float = 3.1
    listed_note: float = 12.0
    """On a page, with its share of the headings."""
    quoted_suspect: float = 55.0
    noted_suspect: float = 28.0
    excerpt: float = 420.0
    """What a suspect adds to those that are examined with it."""
    verdict: float = 88.0
    pair: float = 90.0
    pair_reply: float = 28.0
    page_fill: float = 0.6
    filings: float = 2.3
    """How often a note is listed, once the notes overflow one page."""


SIZES = ReplySizes()


def signs_of_slips(story: Story) -> float:
    """How much looks wrong to the default engine's two quick networks, for names and details. No judge reads it."""
    from scipy.special import expit

    from modeling_ficver.book.modeling import FicVerBookModel
    from plotcheck.local.grouping import to_findings

    model = FicVerBookModel.open()
    suspects = model.name_suspects(story) + model.detail_suspects(story)
    for suspect in suspects:
        suspect.confidence = float(expit(suspect.prior))
    # A clean book has many faint signs, and squaring lets them count for little.
    return sum(finding.confidence**2 for finding in to_findings(story, suspects))


def usual_slips(tokens: int) -> float:
    """A draft's slips are thickest in a short text, and grow more slowly than its length."""
    return 34 * tokens / (tokens + 8000)


def reading_forecast(job: Job) -> list[Usage]:
    """Of reading, comparing and the second look, when nothing is cached. What the reading sends is left out."""
    suspects, chunks = _suspects(job), chunks_of(job)
    wanted = sum(notes_wanted(job, chunk) for chunk in chunks)
    # A model writes somewhat more than it is asked for on a text that is thick with names, numbers and colours.
    notes = min(fmean([wanted, len(job.story.details) / SIZES.details_per_note]), wanted * max(SPREAD))
    share_quoted, comparing = 1.0, Usage()
    if len(chunks) > 1:
        share_quoted, spellings = 0.4, spellings_size(job)
        comparing = _mean([_comparing(job, notes * SIZES.listed_note * x + spellings, suspects) for x in SPREAD])
    return [
        Usage(len(chunks), 0, round(notes * SIZES.note + suspects * share_quoted * SIZES.quoted_suspect)),
        comparing,
        _mean([_examining(job, suspects * x) for x in SPREAD]),
    ]


def confirming_forecast(job: Job, questions: int) -> Usage:
    return _stage(job, CONFIRM, questions, questions * SIZES.pair, questions * SIZES.pair_reply)


def _suspects(job: Job) -> float:
    """The slips, and the few harmless things that a model suspects in any book."""
    tokens = sum(job.sizes)
    slips = usual_slips(tokens)
    if tokens >= FEWEST_TOKENS_TO_SKIM:
        try:
            slips = SLIPS_PER_SIGN * signs_of_slips(job.story)
        except FicClaimError as error:
            logger.warning(f"The estimate assumes a usual number of slips, as the default engine cannot run: {error}")
    return slips + tokens / 15_000


def _comparing(job: Job, listed: float, suspects: float) -> Usage:
    if listed <= page_limit(job):
        return _stage(job, COMPARE, 1, listed, suspects * SIZES.noted_suspect)
    listed *= SIZES.filings
    pages = round(listed / page_limit(job) / SIZES.page_fill)
    return _stage(job, COMPARE, pages, listed, 2 * suspects * SIZES.noted_suspect)


def _examining(job: Job, suspects: float) -> Usage:
    total, (most, room) = sum(job.sizes), batch_limits(job)
    batches = math.ceil(suspects / most)
    shown = total if total <= room and batches == 1 else min(suspects * SIZES.excerpt, total * batches)
    material = shown + suspects * TOKENS_PER_SUSPICION / 2
    return _stage(job, EXAMINE, max(batches, math.ceil(shown / room)), material, suspects * SIZES.verdict)


def _stage(job: Job, stage: Stage, requests: int, material: float, received: float) -> Usage:
    sent = requests * job.llm.prompt_tokens(conversation(stage.prompt)) + material
    return Usage(requests, round(sent), round(received))


def _mean(usages: list[Usage]) -> Usage:
    return Usage(*(round(fmean(values)) for values in zip(*map(astuple, usages), strict=True)))
