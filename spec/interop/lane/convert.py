"""Downloads a small Llama-style chat model and writes it as the GGUF file named on the command line."""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import deserialize

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def fetch(name: str) -> bytes:
    return Path(hf_hub_download(MODEL, name)).read_bytes()


def widen(bfloat16: bytes, shape: list[int]) -> NDArray[np.float32]:
    return (np.frombuffer(bfloat16, np.uint16).astype(np.uint32) << 16).view(np.float32).reshape(shape)


def interleave(rows: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """The checkpoint rotates each head's two halves against each other; GGUF rotates neighbouring rows."""
    size = len(rows) // heads
    order = [head * size + i // 2 + i % 2 * size // 2 for head in range(heads) for i in range(size)]
    return rows[order]


config, tokenizer = json.loads(fetch("config.json")), json.loads(fetch("tokenizer.json"))
out = gguf.GGUFWriter(sys.argv[1], "llama")
out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
out.add_context_length(config["max_position_embeddings"])
out.add_embedding_length(config["hidden_size"])
out.add_feed_forward_length(config["intermediate_size"])
out.add_block_count(config["num_hidden_layers"])
out.add_head_count(config["num_attention_heads"])
out.add_head_count_kv(config["num_key_value_heads"])
out.add_layer_norm_rms_eps(config["rms_norm_eps"])
out.add_rope_freq_base(config["rope_theta"])

vocabulary: dict[str, int] = tokenizer["model"]["vocab"]
special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
tokens = sorted(vocabulary, key=vocabulary.__getitem__)
out.add_tokenizer_model("gpt2")
out.add_tokenizer_pre("smollm")
out.add_token_list(tokens)
out.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
out.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]])
out.add_bos_token_id(config["bos_token_id"])
out.add_eos_token_id(config["eos_token_id"])
out.add_add_bos_token(False)
out.add_chat_template(json.loads(fetch("tokenizer_config.json"))["chat_template"])

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, tensor in sorted(deserialize(fetch("model.safetensors"))):
    assert tensor["dtype"] == "BF16", name
    weights = widen(tensor["data"], tensor["shape"])
    if ".q_proj." in name:
        weights = interleave(weights, config["num_attention_heads"])
    elif ".k_proj." in name:
        weights = interleave(weights, config["num_key_value_heads"])
    kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
    out.add_tensor(names.get_name(name, try_suffixes=(".weight",)), gguf.quantize(weights, kind), raw_dtype=kind)

out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
