"""An LLM on this machine, as a Transformers pipeline."""

import copy
import threading
from collections.abc import Generator, Sequence
from functools import cached_property
from typing import Any

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm.base import LLM
from ficclaim_core.llm.messages import Conversation, Reply, Request, as_messages, finished_reply
from ficclaim_core.llm.responses import without_system_role
from ficclaim_core.models.loading import batches_by_length, best_device, fast_dtype, load_pretrained, model_fingerprint
from ficclaim_core.storage.cache import cache_key

TOKENS_PER_BATCH = 16_384


class LocalLLM(LLM):
    def __init__(self, model: str, context_tokens: int, batch_size: int, identity: object = None) -> None:
        super().__init__(model, identity or model_fingerprint(model), batch_size)
        self._context_tokens = context_tokens
        self._lock = threading.Lock()

    @property
    def context_tokens(self) -> int:
        window = getattr(self._config.get_text_config(), "max_position_embeddings", None)
        return min(self._context_tokens, window or self._context_tokens)

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def prompt_tokens(self, conversation: Conversation) -> int:
        return self.count_tokens(self._prompt(Request(as_messages(conversation), 0, 0.0, None)))

    @cached_property
    def _config(self) -> Any:
        from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, AutoConfig

        try:
            config = load_pretrained(AutoConfig.from_pretrained, self.model, trust_remote_code=False)
        except FicClaimError as error:
            raise FicClaimError(f"{error} For a model on a server, add --base-url.") from None
        if type(config) not in MODEL_FOR_CAUSAL_LM_MAPPING or config.is_encoder_decoder:
            raise FicClaimError(f"{self.model}: not a chat model. Give an instruction-tuned causal language model.")
        return config

    @cached_property
    def _tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        return _for_batches(load_pretrained(AutoTokenizer.from_pretrained, self.model, config=self._config))

    @cached_property
    def _pipeline(self) -> Any:
        from transformers import AutoModelForCausalLM, pipeline

        device = best_device()
        options = {"config": self._config, "dtype": fast_dtype(device), "use_safetensors": True}
        model = load_pretrained(AutoModelForCausalLM.from_pretrained, self.model, **options)
        return pipeline("text-generation", model=model, tokenizer=self._tokenizer, device=device)

    def _prompt(self, request: Request) -> str:
        from jinja2 import TemplateError

        if not self._tokenizer.chat_template:
            return (
                "".join(f"{message['role']}: {message['content']}\n\n" for message in request.messages) + "assistant:"
            )
        options = {"tokenize": False, "add_generation_prompt": True}
        try:
            return self._tokenizer.apply_chat_template(list(request.messages), **options)
        except TemplateError:
            return self._tokenizer.apply_chat_template(without_system_role(request), **options)

    def _generate(self, requests: Sequence[Request]) -> Generator[tuple[int, Reply], None, None]:
        prompts = [self._prompt(request) for request in requests]
        lengths = [self.count_tokens(prompt) + requests[0].max_tokens for prompt in prompts]
        for group in batches_by_length(lengths, TOKENS_PER_BATCH):
            for first in range(0, len(group), self.concurrency):
                batch = group[first : first + self.concurrency]
                with self._lock:
                    replies = self._run([prompts[index] for index in batch], requests[0])
                yield from zip(batch, replies, strict=True)

    def _run(self, prompts: list[str], settings: Request) -> list[Reply]:
        """The requests of one `chat` call share their settings."""
        from transformers import LogitsProcessorList

        sampling = [_SeededSampling(prompts, settings)] if settings.temperature else []
        outputs = self._pipeline(
            prompts,
            batch_size=len(prompts),
            add_special_tokens=False,
            return_tensors=True,
            max_new_tokens=settings.max_tokens,
            do_sample=False,
            logits_processor=LogitsProcessorList(sampling),
        )
        ends = self._pipeline.model.generation_config.eos_token_id
        ends = {*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id}
        padded_length = max(map(self.count_tokens, prompts))
        replies = []
        for [output] in outputs:
            written = output["generated_token_ids"][padded_length:]
            end = next((place for place, token in enumerate(written) if token in ends), None)
            text = self._tokenizer.decode(written[:end], skip_special_tokens=True)
            replies.append(finished_reply(text, cut_off=end is None))
        return replies


class LoadedLLM(LocalLLM):
    """A model that the caller has loaded, left on its own device."""

    def __init__(self, model: Any, tokenizer: Any, context_tokens: int, batch_size: int) -> None:
        from transformers import pipeline

        # Its name is not enough for the cache: it may have none, or have been trained since it was loaded.
        glimpse = [weights.detach().flatten()[:16].tolist() for weights in model.parameters() if not weights.is_meta]
        name = model.name_or_path or type(model).__name__
        super().__init__(name, context_tokens, batch_size, identity=(name, glimpse))
        self._config = model.config
        self._tokenizer = _for_batches(copy.deepcopy(tokenizer))
        placement = {} if getattr(model, "hf_device_map", None) else {"device": model.device}
        self._pipeline = pipeline("text-generation", model=model.eval(), tokenizer=self._tokenizer, **placement)


def _for_batches(tokenizer: Any) -> Any:
    tokenizer.padding_side = "left"
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer


class _SeededSampling:
    """Makes greedy decoding sample, by Gumbel noise. Each row has its own generator, so its batch cannot change it."""

    def __init__(self, prompts: list[str], settings: Request) -> None:
        import torch

        self._temperature = settings.temperature
        seeds = [int(cache_key(prompt, settings.seed)[:15], 16) for prompt in prompts]
        self._generators = [torch.Generator().manual_seed(seed) for seed in seeds]

    def __call__(self, _input_ids: Any, scores: Any) -> Any:
        import torch

        uniform = torch.stack([torch.rand(scores.shape[1], generator=each) for each in self._generators])
        return scores / self._temperature - uniform.log().neg().log().to(scores.device)
