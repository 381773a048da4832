"""A model's plain start: tokenizers, ONNX Runtime and one pass. Reads {"tokenizer", "graph", "request"}."""

import json

import onnxruntime
from tokenizers import Tokenizer

if __name__ == "__main__":
    job = json.loads(input())
    tokenizer = Tokenizer.from_file(job["tokenizer"])
    tokenizer.no_padding()
    session = onnxruntime.InferenceSession(job["graph"])
    print(session.run(None, {"ids": [tokenizer.encode(job["request"]).ids]})[0].shape)
