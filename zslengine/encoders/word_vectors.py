"""Single words as a pretrained sentence encoder sees them. Only training needs this."""

from collections.abc import Sequence

import numpy as np
import torch

from zslengine.core.errors import UserError, first_line

BATCH = 256


class WordEncoder:
    """Without a name it knows no word, and its vectors have no columns."""

    def __init__(self, name: str | None, device: torch.device) -> None:
        self._name, self._device = name, device
        self._known: dict[str, np.ndarray] = {}
        if name:
            from transformers import AutoModel, AutoTokenizer

            try:
                self._tokenizer = AutoTokenizer.from_pretrained(name)
                self._model = AutoModel.from_pretrained(name, use_safetensors=True).to(device).eval()
            except Exception as error:  # transformers and the hub client share no error type
                raise UserError(
                    f"The text encoder {name} could not be loaded ({first_line(error)}). "
                    "Check the name and the connection, or set text_encoder=none."
                ) from error

    @torch.no_grad()
    def __call__(self, words: Sequence[str]) -> np.ndarray:
        """(words, width) at unit length."""
        if not (self._name and words):
            return np.zeros((len(words), 0), np.float32)
        new = sorted(set(words) - self._known.keys(), key=lambda word: (len(word), word))
        for start in range(0, len(new), BATCH):
            batch = self._tokenizer(new[start : start + BATCH], padding=True, return_tensors="pt").to(self._device)
            summed = (self._model(**batch).last_hidden_state * batch.attention_mask[..., None]).sum(dim=1)
            vectors = torch.nn.functional.normalize(summed, dim=1).cpu().numpy()
            self._known |= zip(new[start : start + BATCH], vectors, strict=True)
        return np.array([self._known[word] for word in words])
