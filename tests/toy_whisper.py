"""A very small Whisper with random weights, in the hub's layout."""

import json

TOKENS = {"es": 5, "en": 6, "jw": 7}


def save_toy_whisper(folder, width=128, layers=2):
    import torch
    from transformers import WhisperConfig, WhisperForConditionalGeneration

    torch.manual_seed(0)
    sizes = {"layers": layers, "attention_heads": width // 64, "ffn_dim": 4 * width}
    config = WhisperConfig(
        **{f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in sizes.items()},
        **dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id"], 0),
        d_model=width, vocab_size=8, init_std=0.1,
    )  # fmt: skip
    model = WhisperForConditionalGeneration(config).eval()
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            parameter.data.normal_(0, 0.1)
    model.save_pretrained(folder)
    languages = {f"<|{code}|>": token for code, token in TOKENS.items()}
    generation = {"decoder_start_token_id": 1, "lang_to_id": languages}
    (folder / "generation_config.json").write_text(json.dumps(generation))
    return model.requires_grad_(False)
