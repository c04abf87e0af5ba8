"""A BERT-like sentence encoder in 8-bit integers, run by ONNX Runtime from the model's usual weights.

Published ONNX files scale a whole batch by one number, so a text's vector depends on its neighbours. Here
each token has its own scale, and a batch holds texts of one length, with no padding. Stored models depend on
this arithmetic.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import count, groupby
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from lightning_topics.text.embeddings.model_files import settings_in

# ONNX Runtime would otherwise report its use to its makers. It reads this when it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_BATCH_TOKENS = 512  # so that a layer's values stay in the processor's cache
_LEAST_GELU = -0.17
_BERT = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "norm": "attention.output.LayerNorm",
}
_MPNET = {
    "query": "attention.attn.q",
    "key": "attention.attn.k",
    "value": "attention.attn.v",
    "mix": "attention.attn.o",
    "norm": "attention.LayerNorm",
}


@dataclass(frozen=True)
class Layout:
    """What a sentence-transformers folder says about its model."""

    config: dict[str, Any]
    window: int  # tokens
    lower_case: bool
    mean: bool  # of the tokens' vectors; otherwise the first token's
    unit: bool  # whether vectors have length 1

    @classmethod
    def of(cls, folder: Path) -> Self | None:
        """None for a model with any part that `IntegerEncoder` lacks."""
        read = partial(settings_in, folder)
        modules = [(module["type"].rpartition(".")[2], module["path"]) for module in read("modules.json")]
        config, own, pooling = map(
            read, ("config.json", "sentence_bert_config.json", "1_Pooling/config.json")
        )
        modes = [mode for mode, on in pooling.items() if mode.startswith("pooling_mode") and on]
        mode = pooling.get("pooling_mode", " ".join(modes).removeprefix("pooling_mode_").partition("_token"))
        mode = mode if isinstance(mode, str) else mode[0] * (len(modes) == 1)
        if not (
            modules[:2] == [("Transformer", ""), ("Pooling", "1_Pooling")]
            and [kind for kind, _ in modules[2:]] in ([], ["Normalize"])
            and mode in ("mean", "cls")
            and config.get("model_type") in ("bert", "roberta", "xlm-roberta", "mpnet")
            and config.get("hidden_act") == "gelu"
            and config.get("position_embedding_type", "absolute") == "absolute"
            and not read("config_sentence_transformers.json").get("default_prompt_name")
            and all((folder / name).is_file() for name in ("model.safetensors", "tokenizer.json"))
        ):
            return None
        most = config["max_position_embeddings"] - _first_position(config)
        window = own.get("max_seq_length") or read("tokenizer_config.json").get("model_max_length", most)
        return cls(
            config, min(window, most), own.get("do_lower_case", False), mode == "mean", len(modules) > 2
        )


class IntegerEncoder:
    def __init__(self, folder: Path, layout: Layout, paired: bool = False) -> None:
        import onnxruntime

        self._layout, config = layout, layout.config
        self._tokenizer, stored = self._read(folder)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(layout.window)
        weights = {
            name.removeprefix(config["model_type"].removeprefix("xlm-") + "."): values.float().numpy()
            for name, values in stored.items()
        }
        # The first BERT models, and all that transformers 5.0 saved, have older names for these.
        for old, new in ("LayerNorm.gamma", "LayerNorm.weight"), ("LayerNorm.beta", "LayerNorm.bias"):
            weights = {name.replace(old, new): values for name, values in weights.items()}
        self._words = weights["embeddings.word_embeddings.weight"]
        self._positions = weights["embeddings.position_embeddings.weight"][_first_position(config) :]
        self._positions += weights.get("embeddings.token_type_embeddings.weight", [0])[0]
        self._distances = _distance_bias(weights.get("encoder.relative_attention_bias.weight"), layout.window)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # batches run side by side instead
        if not paired and _quick_sums_overflow():
            options.add_session_config_entry("session.x64quantprecision", "1")
        graph = _Graph(weights, config, paired).serialised()
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def __call__(self, texts: list[str], threads: int = 0) -> np.ndarray:
        """Without a number of `threads`, it takes torch's."""
        texts = [text.strip().lower() if self._layout.lower_case else text.strip() for text in texts]
        tokens = [encoded.ids for encoded in self._tokenizer.encode_batch_fast(texts)]
        lengths, batches = list(map(len, tokens)), list[list[int]]()
        for length, group in groupby(np.argsort(lengths).tolist(), lengths.__getitem__):
            rows, size = list(group), max(_BATCH_TOKENS // length, 1)
            batches += [rows[start : start + size] for start in range(0, len(rows), size)]
        vectors = np.empty((len(texts), self._words.shape[1]), np.float32)
        with ThreadPoolExecutor(threads or torch.get_num_threads()) as pool:
            found = pool.map(self._vectors, (np.array([tokens[row] for row in rows]) for rows in batches))
            for rows, block in zip(batches, found, strict=True):
                vectors[rows] = block
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True) if self._layout.unit else vectors

    def _read(self, folder: Path) -> tuple[Any, dict[str, torch.Tensor]]:
        """The tokenizer, and the weights under BERT's or MPNet's names."""
        from safetensors.torch import load_file
        from tokenizers import Tokenizer

        return Tokenizer.from_file(str(folder / "tokenizer.json")), load_file(folder / "model.safetensors")

    def _vectors(self, tokens: np.ndarray) -> np.ndarray:
        """(texts, width), from (texts, length) tokens."""
        length = tokens.shape[1]
        inputs = {"embedded": self._words[tokens] + self._positions[:length]}
        if self._distances is not None:
            inputs["distances"] = np.ascontiguousarray(self._distances[:, :, :length, :length])
        (states,) = self._session.run(None, inputs)
        return states.mean(1) if self._layout.mean else states[:, 0]


class _Graph:
    """The transformer's layers as ONNX nodes, from (texts, length, width) embedded tokens to their states."""

    def __init__(self, weights: dict[str, np.ndarray], config: dict[str, Any], paired: bool) -> None:
        self.weights, self.config, self.paired, self.names = weights, config, paired, map(str, count())
        self.nodes, self.constants = list[Any](), list[Any]()
        self.inputs = ["embedded", "distances"] if config["model_type"] == "mpnet" else ["embedded"]

    def serialised(self) -> bytes:
        from onnx import TensorProto, helper

        states = self.normalised("embedded", "embeddings.LayerNorm")
        for layer in range(self.config["num_hidden_layers"]):
            states = self.layer(states, f"encoder.layer.{layer}.")
        *inputs, output = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in (*self.inputs, states)
        )
        graph = helper.make_graph(self.nodes, "encoder", inputs, [output], self.constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString()

    def layer(self, states: str, prefix: str) -> str:
        names = {part: prefix + name for part, name in (_MPNET if len(self.inputs) > 1 else _BERT).items()}
        integers = self.integers(states)
        projected, biases = zip(
            *(self.linear(integers, names[part]) for part in ("query", "key", "value")), strict=True
        )
        heads = self.config["num_attention_heads"]
        attended = self.node(
            "MultiHeadAttention", *projected, np.concatenate(biases), "", *self.inputs[1:], num_heads=heads
        )
        states = self.added(states, *self.linear(self.integers(attended), names["mix"]), names["norm"])
        wide = self.node("BiasGelu", *self.linear(self.integers(states), prefix + "intermediate.dense"))
        narrow = self.linear(self.integers(wide, floor=_LEAST_GELU), prefix + "output.dense")
        return self.added(states, *narrow, prefix + "output.LayerNorm")

    def integers(self, values: str, floor: float | None = None) -> tuple[str, str]:
        """Each token's values as 128 ± 127, and its scale. A known `floor` of the values saves a pass."""
        largest = self.node("ReduceMax", values if floor else self.node("Abs", values), axes=[-1])
        largest = self.node("Max", largest, np.float32(-floor if floor else 1e-12))
        scaled = self.node("Mul", values, self.node("Div", np.float32(127), largest))
        return self.node("QuantizeLinear", scaled, np.float32(1), np.uint8(128)), largest

    def linear(self, integers: tuple[str, str], name: str) -> tuple[str, np.ndarray]:
        """The product with a layer's weights, and the bias that the next node adds."""
        weight, bias = self.parameters(name)
        largest = np.abs(weight).max(1)
        if self.paired:
            # Without VNNI, the quickest kernel adds two neighbouring products in 16 bits. 255 · 128 fits.
            largest = np.maximum(largest, np.abs(weight[:, :-1:2] + weight[:, 1::2]).max(1))
        scales = largest / 127 + np.float32(1e-12)
        rounded = np.rint(weight.T / scales).astype(np.int8)
        product = self.node(
            "MatMulIntegerToFloat",
            integers[0],
            rounded,
            np.float32(1 / 127),
            scales,
            np.uint8(128),
            np.int8(0),
        )
        return self.node("Mul", product, integers[1]), bias

    def added(self, states: str, update: str, bias: np.ndarray, norm: str) -> str:
        # Three nodes, since the fused SkipLayerNormalization is slower on a CPU.
        return self.normalised(self.node("Add", self.node("Add", update, bias), states), norm)

    def normalised(self, states: str, name: str) -> str:
        epsilon = self.config["layer_norm_eps"]
        return self.node("LayerNormalization", states, *self.parameters(name), epsilon=epsilon)

    def parameters(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node, whose inputs are arrays or the names of values. Return the name of its output."""
        from onnx import defs, helper, numpy_helper

        names = [given if isinstance(given, str) else next(self.names) for given in inputs]
        for name, given in zip(names, inputs, strict=True):
            if not isinstance(given, str):
                self.constants.append(numpy_helper.from_array(np.asarray(given), name))
        domain, output = "" if defs.has(operator) else "com.microsoft", next(self.names)
        self.nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output


@cache
def _quick_sums_overflow() -> bool:
    """Whether ONNX Runtime's quickest kernel adds pairs of products in 16 bits, as it does without VNNI.

    Its exact kernel gives the same sums as VNNI does, in up to twice the time.
    """
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    size = 64
    product = helper.make_node("MatMulInteger", ["values", "weights"], ["sums"])
    values = helper.make_tensor_value_info("values", TensorProto.UINT8, None)
    sums = helper.make_tensor_value_info("sums", TensorProto.INT32, None)
    weights = numpy_helper.from_array(np.full((size, size), 127, np.int8), "weights")
    graph = helper.make_graph([product], "probe", [values], [sums], [weights])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    (found,) = session.run(None, {"values": np.full((size, size), 255, np.uint8)})
    return bool((found != size * 255 * 127).any())


def _first_position(config: dict[str, Any]) -> int:
    """RoBERTa and MPNet count positions from past the padding token's number."""
    return 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1


def _distance_bias(table: np.ndarray | None, window: int) -> np.ndarray | None:
    """MPNet's (1, heads, window, window) bias. Distances share buckets, on a log scale from 8 to 128."""
    if table is None:
        return None
    ahead = np.arange(window) - np.arange(window)[:, None]
    far = 8 + (2 * np.log2(np.maximum(np.abs(ahead), 8) / 8)).astype(int)
    buckets = np.where(np.abs(ahead) < 8, np.abs(ahead), np.minimum(far, 15)) + 16 * (ahead > 0)
    return table[buckets].transpose(2, 0, 1)[None]
