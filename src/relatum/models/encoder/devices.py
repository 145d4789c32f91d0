"""Choosing the processor that torch trains on."""

import torch

from relatum.errors import InputError


def training_device(name: str | None) -> torch.device:
    """The device asked for, or else a GPU if there is one."""
    if name == "cuda" and not torch.cuda.is_available():
        reason = "finds no NVIDIA GPU" if torch.version.cuda else "was installed without CUDA"
        raise InputError(f"--device cuda needs a GPU, and PyTorch {reason}. Leave the option out to use the CPU.")
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


def is_fast_at_bf16(device: torch.device) -> bool:
    """Without the instructions, bf16 is emulated and many times slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
