"""A sentence-transformers model to int8 ONNX, kept only if it answers as the original does."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from skillsift.encoding import runtime, tokens
from skillsift.encoding.encoder import Backend, unit
from skillsift.encoding.probes import TEXTS

_FAITHFUL = 0.98  # the mean cosine to the reference; good conversions give 0.99 or more
_MAX_TOKENS = 512
_LIKE_BERT = ("bert", "roberta", "xlm-roberta")


def export(model: Any, reference: Backend, folder: Path) -> float:
    """Write the fast path's files and return their cosine to the reference. Raises where that is too low."""
    prompts = model.prompts
    document = next((prompts[name] for name in ("document", "passage", "corpus") if name in prompts), "")
    recipe = {
        "prompts": {"query": prompts.get("query") or "", "document": document or ""},
        "length": min(model.max_seq_length or _MAX_TOKENS, _MAX_TOKENS),
        "frame": model.tokenizer("")["input_ids"],
    }
    (folder / runtime.RECIPE).write_text(json.dumps(recipe))
    _export_tokenizer(model, recipe, folder)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        full = Path(scratch, "full.onnx")
        _trace(model, full)
        _fuse_attention(model, full)
        for reduce_range in (False, True):  # processors without VNNI may overflow on the full range
            _quantise(full, folder, reduce_range)
            if (cosine := _agreement(runtime.OnnxBackend(folder), reference)) >= _FAITHFUL:
                return cosine
    raise ValueError(f"the converted model's cosine to the reference is only {cosine:.3f}")


def _agreement(converted: Backend, reference: Backend) -> float:
    cosines = [
        (unit(converted(TEXTS, role)) * unit(reference(TEXTS, role))).sum(axis=1).mean()
        for role in ("query", "document")
    ]
    return float(min(cosines))


def _trace(model: Any, path: Path) -> None:
    import torch

    class Whole(torch.nn.Module):  # type: ignore[misc]
        """Transformer, pooling and any later layers, for one text with no padding."""

        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, ids: Any) -> Any:
            return self.model({"input_ids": ids, "attention_mask": torch.ones_like(ids)})[
                "sentence_embedding"
            ]

    sample = model.preprocess([TEXTS[0]])["input_ids"]
    axes = {"ids": {1: "tokens"}}
    torch.onnx.export(
        Whole().eval(),
        (sample,),
        str(path),
        input_names=["ids"],
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )


def _fuse_attention(model: Any, path: Path) -> None:
    """One operator for each layer's dozens, where the layers are like BERT's. Others stay as they are."""
    from onnxruntime.transformers.fusion_options import FusionOptions
    from onnxruntime.transformers.optimizer import optimize_model

    config = model.transformers_model and model.transformers_model.config
    if getattr(config, "model_type", None) not in _LIKE_BERT:
        return
    options = FusionOptions("bert")
    options.enable_embed_layer_norm = options.enable_bias_gelu = False  # these would only slow it
    options.enable_skip_layer_norm = options.enable_bias_skip_layer_norm = False
    sizes = {"num_heads": config.num_attention_heads, "hidden_size": config.hidden_size}
    optimize_model(str(path), optimization_options=options, opt_level=0, **sizes).save_model_to_file(
        str(path)
    )


def _quantise(full: Path, folder: Path, reduce_range: bool) -> None:
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    small = full.with_name("small.onnx")
    options = {"MatMulConstBOnly": True, "DefaultTensorType": onnx.TensorProto.FLOAT}
    quantize_dynamic(full, small, per_channel=True, reduce_range=reduce_range, extra_options=options)
    (folder / runtime.WEIGHTS).unlink(missing_ok=True)
    # Weights in a file of their own are memory-mapped, so most of a large vocabulary is never read.
    onnx.save(onnx.load(small), folder / runtime.GRAPH, save_as_external_data=True, location=runtime.WEIGHTS)
    shutil.copymode(folder / runtime.GRAPH, folder / runtime.WEIGHTS)  # onnx makes it private


def _export_tokenizer(model: Any, recipe: dict[str, Any], folder: Path) -> None:
    from transformers.utils import cached_file

    tokenizer = model.tokenizer
    try:
        source = cached_file(tokenizer.name_or_path, "sentencepiece.bpe.model")
    except OSError:
        source = None
    if source and len(recipe["frame"]) == 2:
        written = _export_pieces(Path(source), tokenizer, folder)
        tokenize = tokens.load_tokenizer(folder, recipe)
        if all(tokenize(text) == tokenizer(text)["input_ids"] for text in TEXTS):
            return
        for path in written:
            path.unlink()
    (folder / tokens.TOKENIZER).write_text(tokenizer.backend_tokenizer.to_str(), encoding="utf-8")


def _export_pieces(source: Path, tokenizer: Any, folder: Path) -> list[Path]:
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    proto, written = ModelProto.FromString(source.read_bytes()), []
    pieces = list(proto.pieces)
    common = [each for each in pieces if each.type != each.NORMAL or tokens.COMMON.fullmatch(each.piece)]
    for path, kept in ((folder / tokens.ALL_PIECES, pieces), (folder / tokens.COMMON_PIECES, common)):
        del proto.pieces[:]
        proto.pieces.extend(kept)
        path.write_bytes(proto.SerializeToString())
        ids = tokenizer.convert_tokens_to_ids([each.piece for each in kept])
        np.save(tokens.ids_file(path), np.array(ids, dtype=np.int32))
        written += [path, tokens.ids_file(path)]
    return written
