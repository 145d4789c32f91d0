"""A pretrained encoder, from the hub to ONNX. Only `pretrained` and `export` import torch."""
