"""The paper's verifier: a transformer, then linear, dropout, linear. Saved with the weights, it stands alone."""

from typing import Any, ClassVar

import torch
from torch import nn
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, PreTrainedConfig, PreTrainedModel
from transformers.configuration_utils import SubConfigSpec
from transformers.modeling_outputs import SequenceClassifierOutput

FORMAT_VERSION = 1


class ClaimVerifierConfig(PreTrainedConfig):
    model_type = "evigenerate-verifier"
    sub_configs_defaults: ClassVar = {"encoder_config": SubConfigSpec(AutoConfig, model_type="bert")}

    format_version: int = FORMAT_VERSION
    encoder_config: dict | PreTrainedConfig | None = None
    pooling: str = "first"
    """The token that stands for the pair: `first`, or `last` for a decoder such as OPT."""
    head_size: int = 256
    head_dropout: float = 0.1
    reads_evidence: bool = True
    calibration: dict | None = None
    """The `temperature` and the `threshold` for UNCERTAIN, fitted on validation claims."""

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"the verifier has format {self.format_version}, newer than this release: upgrade ficclaim"
            )


class ClaimVerifierModel(PreTrainedModel):
    """Reads `tokenizer(evidence, claim)`."""

    config_class = ClaimVerifierConfig
    base_model_prefix = "encoder"

    def __init__(self, config: ClaimVerifierConfig, encoder: PreTrainedModel | None = None) -> None:
        super().__init__(config)
        self.encoder = encoder if encoder is not None else AutoModel.from_config(config.encoder_config)
        width = getattr(config.encoder_config, "word_embed_proj_dim", self.encoder.config.hidden_size)
        self.head = nn.Sequential(
            nn.Linear(width, config.head_size),
            nn.Dropout(config.head_dropout),
            nn.Linear(config.head_size, config.num_labels),
        )
        self.post_init()

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        token_type_ids: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
    ) -> SequenceClassifierOutput:
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        segments = {} if token_type_ids is None else {"token_type_ids": token_type_ids}
        states = self.encoder(input_ids=input_ids, attention_mask=mask, **segments).last_hidden_state
        # Either is right whichever side is padded.
        places = mask.argmax(1) if self.config.pooling == "first" else mask.cumsum(1).argmax(1)
        logits = self.head(states[torch.arange(len(states)), places])
        loss = None if labels is None else nn.functional.cross_entropy(logits.float(), labels)
        return SequenceClassifierOutput(loss=loss, logits=logits)


AutoConfig.register(ClaimVerifierConfig.model_type, ClaimVerifierConfig, exist_ok=True)
AutoModelForSequenceClassification.register(ClaimVerifierConfig, ClaimVerifierModel, exist_ok=True)
ClaimVerifierConfig.register_for_auto_class()
ClaimVerifierModel.register_for_auto_class("AutoModelForSequenceClassification")
