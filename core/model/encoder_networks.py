"""The pretrained networks behind the encoders, and the check that they give repeatable vectors.

All tabs share one network, and take turns at it: it is moved between devices, and its tokenizer
keeps the settings of the last call, such as where to cut a text short.
"""

import math
import re
import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from copy import deepcopy
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from PIL import Image

from ..errors import LinkwiseError
from ..processor import has_bfloat16
from ..records import Floats
from .devices import CPU, in_low_precision
from .hub import downloaded_revision

# Projects and saved models keep their encoder's vectors for the trial items, so these never change.
_TRIAL_TEXTS = ["The same words must give the same vector.", "Twice", "Où est le train N° 47?"]
_MOST_ROUNDING = 0.05  # of a vector's length: half of what a fingerprint allows
_MARKS = 4  # tokens that an encoder adds to a text, or that a cut word may take


def _trial_images() -> list[Image.Image]:
    """Coloured and not square, so that the cropping and the order of the channels count too."""
    y, x = np.mgrid[:96, :128]
    channels = [2 * x, 255 * ((x // 16 + y // 16) % 2), 3 * np.hypot(x - 64, y - 48)]
    return [Image.fromarray(np.dstack(channels).astype(np.uint8))]


def _choose_attention(network: torch.nn.Module) -> None:
    """In bfloat16 on a CPU, plain products are twice as quick as PyTorch's fused attention."""
    from transformers import PreTrainedModel

    for part in network.modules() if has_bfloat16() else ():
        if isinstance(part, PreTrainedModel):
            part.set_attn_implementation("eager")


class Tokens(NamedTuple):
    starts: list[int]  # places in the text
    has_a_word: bool  # a letter or a digit is left without the tokens that the encoder lacks


class TextNetwork:
    # These are set once it has loaded twice.
    revision: str | None
    trial_vectors: Floats
    bears_low_precision: bool

    def __init__(self, name: str, **options: Any) -> None:
        from sentence_transformers import SentenceTransformer
        from tokenizers import Tokenizer

        self._lock = threading.Lock()
        self._model = model = SentenceTransformer(name, device="cpu", **options)
        _choose_attention(model)
        self.width = int(model.get_embedding_dimension() or 0)
        tokenizer = getattr(model, "tokenizer", None)
        if isinstance(tokenizer, Tokenizer):  # of a static embedding, which has no limit of its own
            tokenizer.no_truncation()
        # A copy that reads every text whole, and whose settings no call changes.
        own = getattr(tokenizer, "backend_tokenizer", tokenizer)
        self._counter = deepcopy(own) if isinstance(own, Tokenizer) else None
        if self._counter:
            self._counter.no_truncation()
            self._counter.no_padding()
        is_limited = callable(tokenizer) and model.max_seq_length
        self._longest: float = model.max_seq_length if is_limited else math.inf  # type: ignore[assignment]
        prompts = {key.lower(): prompt for key, prompt in model.prompts.items()}
        # Every row gets the same one. E5's makers advise the query's where there is no search.
        uses = ("clustering", model.default_prompt_name or "", "document", "query", "passage")
        self.prompt: str = next(filter(None, (prompts.get(use.lower()) for use in uses)), "")

    def trial(self) -> list[Floats]:
        return [self._vectors(_TRIAL_TEXTS, self.prompt, CPU)]

    def encode(self, texts: Sequence[str], prompt: str, device: torch.device) -> Floats:
        with in_low_precision(device) if self.bears_low_precision else nullcontext():
            return self._vectors(texts, prompt, device)

    def _vectors(self, texts: Sequence[str], prompt: str, device: torch.device) -> Floats:
        how: dict[str, Any] = {"batch_size": len(texts), "show_progress_bar": False}
        with self._lock:
            vectors = self._model.encode(
                list(texts), prompt=prompt or None, device=str(device), **how
            )
        return np.asarray(vectors, np.float32)

    def room(self, prompt: str) -> float:
        """How many tokens of a text it reads, after that prompt."""
        if self._longest == math.inf:
            return math.inf
        return max(self._longest - _MARKS - len(self.tokens(prompt).starts), 1)

    def tokens(self, text: str) -> Tokens:
        if self._counter is None:
            return Tokens([word.start() for word in re.finditer(r"\S+", text)], True)
        found = self._counter.encode(text, add_special_tokens=False)
        known = self._counter.decode(found.ids, skip_special_tokens=True)
        return Tokens([start for start, _ in found.offsets], any(map(str.isalnum, known)))


class ImageNetwork:
    revision: str | None
    trial_vectors: Floats
    bears_low_precision: bool

    def __init__(self, name: str, **options: Any) -> None:
        from transformers import AutoImageProcessor, AutoModel

        self._lock = threading.Lock()
        self._prepare = AutoImageProcessor.from_pretrained(name, backend="pil", **options)
        model = AutoModel.from_pretrained(name, **options)
        self._model = getattr(
            model, "vision_model", model
        ).eval()  # CLIP and its kin read texts too
        _choose_attention(self._model)
        self.summary = 0  # which of `_summaries` stands for an image

    def trial(self) -> list[Floats]:
        return self._summaries(_trial_images(), CPU)

    def encode(self, images: Sequence[Image.Image], device: torch.device) -> Floats:
        with in_low_precision(device) if self.bears_low_precision else nullcontext():
            return self._summaries(images, device)[self.summary]

    def _summaries(self, images: Sequence[Image.Image], device: torch.device) -> list[Floats]:
        """The pooler's output if there is one, then the class token or the feature map's mean."""
        model, config, extras = self._model, self._model.config, {}
        given = self._prepare(images=images, return_tensors="pt", input_data_format="channels_last")
        if config.model_type == "vit_mae":  # it would hide most patches, and shuffle the rest
            config.mask_ratio = 0.0
            order = torch.arange(model.embeddings.patch_embeddings.num_patches, device=device)
            extras["noise"] = order.expand(len(images), -1)
        with self._lock:
            model.to(device)
            with torch.inference_mode():
                output = model(pixel_values=given["pixel_values"].to(device, model.dtype), **extras)
        states = output.last_hidden_state
        found = [states[:, 0] if states.ndim == 3 else states.flatten(2).mean(2)]
        # A ViT's pooler may have been saved without ever being trained.
        if config.model_type != "vit" and (pooled := output.get("pooler_output")) is not None:
            found.insert(0, pooled.flatten(1))
        return [each.float().cpu().numpy() for each in found]


_Network = TypeVar("_Network", TextNetwork, ImageNetwork)


def load_text_network(name: str, **options: Any) -> TextNetwork:
    return _loaded_twice(TextNetwork, name, options)[0]


def load_image_network(name: str, **options: Any) -> ImageNetwork:
    network, summary = _loaded_twice(ImageNetwork, name, options)
    network.summary = summary
    return network


def _loaded_twice(
    load: Callable[..., _Network], name: str, options: dict[str, Any]
) -> tuple[_Network, int]:
    """With the first of its trial's outputs that is the same after both loads.

    Weights that a checkpoint lacks are drawn at random at each load, and some networks draw at
    each call. Rows that were encoded at different times could then not be compared.
    """
    before = load(name, **options).trial()
    network = load(name, **options | {"local_files_only": True})
    for place, (old, new) in enumerate(zip(before, network.trial(), strict=True)):
        if np.linalg.norm(new - old) <= 1e-4 * np.linalg.norm(old):
            network.revision = downloaded_revision(name, options.get("revision"))
            network.trial_vectors = new
            network.bears_low_precision = _bears_low_precision(network, place)
            return network, place
    raise LinkwiseError(
        f'The encoder "{name}" gives other vectors each time it is loaded, so new rows could not '
        "be compared with old ones. Its files may lack some weights. Choose another encoder."
    )


def _bears_low_precision(network: TextNetwork | ImageNetwork, place: int) -> bool:
    """Whether its trial hardly changes, so that its vectors can be mixed with another machine's."""
    try:
        with in_low_precision(CPU):
            rounded, exact = network.trial()[place], network.trial_vectors
    except (RuntimeError, TypeError):  # one of its layers takes no other type
        return False
    return bool(np.linalg.norm(rounded - exact) <= _MOST_ROUNDING * np.linalg.norm(exact))
