"""Loading a Hugging Face encoder into torch."""

from collections.abc import Iterable
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from relatum.errors import ModelError
from relatum.models.encoder.hub import encoder_folder
from relatum.models.encoder.vocabulary import TOKENIZER, Vocabulary


def load_pretrained(name: str, layers: int | None = None, **config: Any) -> tuple[Any, Tokenizer]:
    """An encoder, cut to its first `layers`, and its tokenizer. `config` goes to transformers."""
    folder = encoder_folder(name)
    transformers_logging.set_verbosity_error()  # it would list the layers that were left out on purpose
    transformers_logging.disable_progress_bar()
    try:
        settings = AutoConfig.from_pretrained(folder)
        settings.num_hidden_layers = min(layers or settings.num_hidden_layers, settings.num_hidden_layers)
        encoder = AutoModel.from_pretrained(folder, config=settings, dtype=torch.float32, **config)
        if (folder / TOKENIZER).is_file():
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        else:
            tokenizer = AutoTokenizer.from_pretrained(folder).backend_tokenizer
    except Exception as error:  # transformers, safetensors and tokenizers each raise their own
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"The encoder in {folder} cannot be loaded ({reason}). Give a BERT-like model saved by transformers."
        ) from error
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None
    return encoder, tokenizer


def load_encoder(
    name: str, layers: int | None = None, texts: Iterable[str] = (), **config: Any
) -> tuple[Any, Vocabulary]:
    """An encoder that takes `inputs_embeds`, and the vocabulary that now holds its word embeddings.

    `texts` show which scripts it must read besides Latin.
    """
    encoder, tokenizer = load_pretrained(name, layers, **config)
    weights = encoder.get_input_embeddings().weight.detach().numpy()
    encoder.set_input_embeddings(torch.nn.Embedding.from_pretrained(torch.zeros(1, weights.shape[1])))
    return encoder, Vocabulary.from_weights(tokenizer, weights, texts)
