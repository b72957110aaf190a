"""Work out the hash that tells one checkpoint's results from another's."""

import hashlib
from typing import Any


def of_model(model: Any, tokenizer: Any) -> str:
    import torch

    whole = hashlib.sha256(repr(tokenizer.chat_template).encode())
    for name, tensor in model.state_dict().items():
        whole.update(f"{name} {tensor.dtype}".encode())
        whole.update(tensor.detach().cpu().contiguous().view(-1).view(torch.uint8).numpy())
    return whole.hexdigest()
