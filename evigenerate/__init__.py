"""EviGenerate: generate evidence for a claim, verify the claim, and correct it.

`import evigenerate.pipelines` registers the stages with `transformers.pipeline`. So does asking for a name below,
each of which is loaded only then, so that the command starts at once.
"""

from importlib import import_module
from typing import Any

__all__ = ["CorrectionPipeline", "EviGeneratePipeline", "EvidencePipeline", "FilterPipeline", "VerificationPipeline"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("evigenerate.pipelines"), name)
