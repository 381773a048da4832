"""Saves two tiny real models in a folder, with their own vectors for a request. Run as a script:
PyTorch may not share a process with FAISS."""

import json
import string
import sys
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import BoW, Pooling, Transformer
from transformers import BertConfig, BertModel, BertTokenizer

folder, request = Path(sys.argv[1]), sys.argv[2]
torch.manual_seed(0)

pieces = [f"{mark}{letter}" for mark in ("", "##") for letter in string.ascii_lowercase]
words = ["weather", "forecast", "invoices", "customers"]
vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *pieces]
BertTokenizer(vocab={piece: place for place, piece in enumerate(vocabulary)}).save_pretrained(folder / "bert")
shape = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
BertModel(BertConfig(vocab_size=len(vocabulary), **shape)).save_pretrained(folder / "bert")

prompts = {"query": "what answers this question: ", "document": "passage: "}
layers = [Transformer(str(folder / "bert")), Pooling(32, "max")]
prompted = SentenceTransformer(modules=layers, prompts=prompts, device="cpu")
counting = SentenceTransformer(modules=[BoW(words)], device="cpu")  # it has no tokens to trace
prompted.save(str(folder / "prompted"), create_model_card=False)
counting.save(str(folder / "counting"), create_model_card=False)

vectors = {
    "prompted": prompted.encode_query(request, normalize_embeddings=True),
    "unprompted": prompted.encode(request, prompt="", normalize_embeddings=True),
    "counting": counting.encode_query(request, normalize_embeddings=True),
}
(folder / "vectors.json").write_text(json.dumps({name: each.tolist() for name, each in vectors.items()}))
