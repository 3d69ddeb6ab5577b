"""An LLM on this machine, run by Transformers."""

import threading
from collections.abc import Generator, Sequence
from functools import cached_property, partial
from itertools import takewhile
from typing import Any

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm.base import LLM
from ficclaim_core.llm.messages import Conversation, Message, Reply, Request, as_messages, finished_reply
from ficclaim_core.llm.responses import without_system_role
from ficclaim_core.models.batching import batches_of, compute_cached
from ficclaim_core.models.loading import batches_by_length, best_device, fast_dtype, load_pretrained, model_fingerprint
from ficclaim_core.storage.cache import cache_key

TOKENS_PER_BATCH = 16_384
SHORTEST_SHARED_START = 8
PLAIN_DECODERS = ("granite", "llama", "mistral", "qwen2", "qwen3", "smollm3")


class LocalLLM(LLM):
    """A causal language model, by its Hub name or folder. `open_llm` makes one."""

    def __init__(self, model: str, context_tokens: int, batch_size: int, identity: object = None) -> None:
        super().__init__(model, identity or model_fingerprint(model), batch_size)
        self._context_tokens = context_tokens
        self._lock = threading.Lock()

    @property
    def context_tokens(self) -> int:
        window = getattr(self._config.get_text_config(), "max_position_embeddings", None)
        return min(self._context_tokens, window or self._context_tokens)

    def count_tokens(self, text: str) -> int:
        return len(self._encode(text))

    def prompt_tokens(self, conversation: Conversation) -> int:
        return self.count_tokens(self._prompt(as_messages(conversation)))

    def log_odds(self, conversations: Sequence[Conversation], word: str, other: str, label: str) -> list[float]:
        """For each conversation, the log of the odds that the reply starts with `word` and not with `other`.

        Args:
            conversations: Each a string, or a list of messages.
            word: One answer.
            other: Another, whose first token differs.
            label: What the progress bar calls the work.
        """

        def compute(batch: list[Any]) -> list[bytes]:
            first, second = (self._encode(text)[0] for text in (word, other))
            [logits] = self._continue(list(map(self._prompt, batch)), max_new_tokens=1, output_logits=True).logits
            return [str(odds).encode() for odds in (logits[:, first] - logits[:, second]).tolist()]

        stored = compute_cached(
            list(map(as_messages, conversations)),
            compute,
            cache=self._cache,
            identity=("log odds", self.identity, word, other),
            batches=batches_of(self.concurrency, self.prompt_tokens),
            label=label,
        )
        return list(map(float, stored))

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False, verbose=False)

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

        return load_pretrained(AutoTokenizer.from_pretrained, self.model, config=self._config)

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModelForCausalLM

        device = best_device()
        options = {"config": self._config, "dtype": fast_dtype(device), "use_safetensors": True}
        return load_pretrained(AutoModelForCausalLM.from_pretrained, self.model, **options).to(device)

    def _prompt(self, messages: Sequence[Message]) -> str:
        from jinja2 import TemplateError

        if not self._tokenizer.chat_template:
            return "".join(f"{message['role']}: {message['content']}\n\n" for message in messages) + "assistant:"
        options = {"tokenize": False, "add_generation_prompt": True}
        try:
            return self._tokenizer.apply_chat_template(list(messages), **options)
        except TemplateError:
            return self._tokenizer.apply_chat_template(without_system_role(Request(messages, 0, 0.0, None)), **options)

    def _generate(self, requests: Sequence[Request]) -> Generator[tuple[int, Reply], None, None]:
        prompts = [self._prompt(request.messages) for request in requests]
        lengths = [self.count_tokens(prompt) + requests[0].max_tokens for prompt in prompts]
        for group in batches_by_length(lengths, TOKENS_PER_BATCH):
            for first in range(0, len(group), self.concurrency):
                batch = group[first : first + self.concurrency]
                yield from zip(batch, self._run([prompts[index] for index in batch], requests[0]), strict=True)

    def _run(self, prompts: list[str], settings: Request) -> list[Reply]:
        """The requests of one `chat` call share their settings."""
        from transformers import LogitsProcessorList

        sampling = LogitsProcessorList([_SeededSampling(prompts, settings)] if settings.temperature else [])
        output = self._continue(prompts, max_new_tokens=settings.max_tokens, logits_processor=sampling)
        ends = self._model.generation_config.eos_token_id
        ends = {*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id}
        replies = []
        for written in output.sequences[:, max(map(self.count_tokens, prompts)) :].tolist():
            end = next((place for place, token in enumerate(written) if token in ends), None)
            text = self._tokenizer.decode(written[:end], skip_special_tokens=True, clean_up_tokenization_spaces=False)
            replies.append(finished_reply(text, cut_off=end is None))
        return replies

    def _continue(self, prompts: list[str], **options: Any) -> Any:
        """Greedy `generate`. The start that all prompts share is read once, and the padding goes after it."""
        import torch

        rows = list(map(self._encode, prompts))
        longest, pad = max(map(len, rows)), self._tokenizer.eos_token_id or 0
        shared = sum(
            1 for _ in takewhile(lambda tokens: len(set(tokens)) == 1, zip(*(row[:-1] for row in rows), strict=False))
        )
        with self._lock, torch.inference_mode():
            tensor = partial(torch.tensor, device=self._model.device)
            if len(rows) > 1 and shared >= SHORTEST_SHARED_START and self._allows_gaps:
                cache = self._model(tensor([rows[0][:shared]]), use_cache=True, logits_to_keep=1).cache
                cache.batch_repeat_interleave(len(rows))
                options |= {"cache": cache, "use_cache": True, "num_beams": 1, "cache_implementation": None}
            else:
                shared = 0
            gaps = [longest - len(row) for row in rows]
            ids = [row[:shared] + [pad] * gap + row[shared:] for row, gap in zip(rows, gaps, strict=True)]
            mask = [[1] * shared + [0] * gap + [1] * (longest - shared - gap) for gap in gaps]
            options |= {"do_sample": False, "pad_token_id": pad, "return_dict_in_generate": True}
            return self._model.generate(tensor(ids), attention_mask=tensor(mask), **options)

    @cached_property
    def _allows_gaps(self) -> bool:
        """A sliding window, a recurrent layer or ALiBi would count the padding inside a prompt."""
        config = self._config.get_text_config()
        is_full = set(getattr(config, "layer_types", None) or ()) <= {"full_attention"}
        return is_full and config.model_type in PLAIN_DECODERS and not getattr(config, "sliding_window", None)


class LoadedLLM(LocalLLM):
    """A model that the caller has loaded, left on its own device."""

    def __init__(self, model: Any, tokenizer: Any, context_tokens: int, batch_size: int) -> None:
        # Its name is not enough for the cache: it may have none, or have been trained since it was loaded.
        glimpse = [weights.detach().flatten()[:16].tolist() for weights in model.parameters() if not weights.is_meta]
        name = model.name_or_path or type(model).__name__
        super().__init__(name, context_tokens, batch_size, identity=(name, glimpse))
        self._config, self._tokenizer, self._model = model.config, tokenizer, model.eval()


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
