"""The seconds that sentence-transformers takes to embed texts, once loaded. Reads {"model", "texts"}."""

import json
from time import perf_counter

from sentence_transformers import SentenceTransformer

if __name__ == "__main__":
    job = json.loads(input())
    full_precision = {"dtype": "float32"}  # a model saved in bfloat16 is slower on most processors
    model = SentenceTransformer(job["model"], device="cpu", model_kwargs=full_precision)
    model.encode(job["texts"][:2])
    began = perf_counter()
    model.encode(job["texts"])
    print(perf_counter() - began)
