"""Each peer's top five for each request.

Reads {"model", "texts": {name: text}, "requests"} and prints {peer: {request: [name]}}.
"""

import asyncio
import json

import numpy as np
from hybrid import TOP, hybrid_router
from ratel_ai import Skill, SkillCatalog
from sentence_transformers import SentenceTransformer


async def rank(model: str, texts: dict[str, str], requests: list[str]) -> dict[str, dict[str, list[str]]]:
    everything = [*texts.values(), *requests]
    embedded = SentenceTransformer(model, device="cpu").encode(everything, normalize_embeddings=True)
    vectors, names = dict(zip(everything, embedded, strict=True)), list(texts)
    hybrid = hybrid_router(texts, lambda batch: [vectors[text] for text in batch])
    catalog = SkillCatalog()
    await catalog.register([Skill(name, name, text) for name, text in texts.items()])

    def nearest(request: str) -> list[str]:
        return [names[row] for row in np.argsort(-embedded[: len(names)] @ vectors[request])[:TOP]]

    return {
        "vectors alone": {request: nearest(request) for request in requests},
        "semantic-router": {
            request: [choice.name for choice in await hybrid.acall(request, TOP)] for request in requests
        },
        "ratel": {request: [hit.skill_id for hit in catalog.search(request, TOP)] for request in requests},
    }


if __name__ == "__main__":
    print(json.dumps(asyncio.run(rank(**json.loads(input())))))
