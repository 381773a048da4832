"""semantic-router from a new process to its first answer. Reads {"texts": {name: text}, "request"}."""

import json

from hybrid import TOP, hybrid_router, on_onnx

if __name__ == "__main__":
    job = json.loads(input())
    print([choice.name for choice in hybrid_router(job["texts"], on_onnx())(job["request"], TOP)])
