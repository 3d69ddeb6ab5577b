"""FicVer: a Transformer and knowledge-graph detector of continuity errors.

Importing the package teaches transformers its models and the `plot-hole-detection` task.
"""

from pathlib import Path

from transformers import AutoConfig, AutoModel, AutoProcessor
from transformers.pipelines import PIPELINE_REGISTRY

from ficclaim_core.errors import FicClaimError
from modeling_ficver.book.configuration import FicVerBookConfig
from modeling_ficver.book.modeling import SHIPPED_WEIGHTS, FicVerBookModel
from modeling_ficver.configuration_ficver import BaselineConfig, FicVerConfig
from modeling_ficver.modeling_baselines import BaselineModel
from modeling_ficver.modeling_ficver import FicVerModel
from modeling_ficver.pipeline_ficver import TASK, PlotHolePipeline
from modeling_ficver.processing_ficver import FicVerProcessor
from modeling_ficver.training import FicVerCollator, compute_metrics

__all__ = [
    "SHIPPED_WEIGHTS",
    "BaselineConfig",
    "BaselineModel",
    "FicVerBookConfig",
    "FicVerBookModel",
    "FicVerCollator",
    "FicVerConfig",
    "FicVerModel",
    "FicVerProcessor",
    "PlotHolePipeline",
    "compute_metrics",
    "pretrained",
]

PRETRAINED = {name: Path(__file__).parent / "weights" / name for name in ("one_error", "two_errors", "five_errors")}


def pretrained(config: str) -> str:
    """The folder of a FicVer that comes with the package, for `from_pretrained` or `pipeline`.

    Args:
        config: What it was trained on: `one_error`, `two_errors` or `five_errors`.
    """
    if config not in PRETRAINED:
        raise FicClaimError(f"No model for {config!r} comes with the package. Choose from {', '.join(PRETRAINED)}.")
    return str(PRETRAINED[config])


for _config, _model in ((FicVerConfig, FicVerModel), (BaselineConfig, BaselineModel)):
    AutoConfig.register(_config.model_type, _config, exist_ok=True)
    AutoModel.register(_config, _model, exist_ok=True)
    AutoProcessor.register(_config, FicVerProcessor, exist_ok=True)
    _config.register_for_auto_class()
    _model.register_for_auto_class("AutoModel")

# This model reads a story through ficclaim_core, so its code does not travel with its weights.
AutoConfig.register(FicVerBookConfig.model_type, FicVerBookConfig, exist_ok=True)
AutoModel.register(FicVerBookConfig, FicVerBookModel, exist_ok=True)

PIPELINE_REGISTRY.register_pipeline(
    TASK, pipeline_class=PlotHolePipeline, pt_model=AutoModel, default=(str(SHIPPED_WEIGHTS), "main"), type="text"
)
