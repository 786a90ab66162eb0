"""Random encoders that are saved to a folder, for tests that need no download."""

import transformers
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer, models, pre_tokenizers

TINY = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
WORDS = ["[PAD]", "[UNK]", "search", "group", "the", "bank", "card", "pan", "butter", "onions"]


def tokenizer():
    made = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "[UNK]"))
    made.pre_tokenizer = pre_tokenizers.Whitespace()
    return made


def text_model(folder, **options):
    config = transformers.BertConfig(vocab_size=len(WORDS), **TINY, max_position_embeddings=24)
    transformers.BertModel(config).save_pretrained(folder / "bare")
    fast = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer(), pad_token="[PAD]")
    fast.save_pretrained(folder / "bare")
    (model := SentenceTransformer(str(folder / "bare"), device="cpu", **options)).save(str(folder))
    return model


def image_model(folder, kind, config):
    kind(config(**TINY, image_size=32, patch_size=8)).save_pretrained(folder)
    transformers.ViTImageProcessorPil(size={"height": 32, "width": 32}).save_pretrained(folder)
