"""A TabICL checkpoint of a few thousand weights, trained here so that tests need no download."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path
from unittest import mock

import torch
import torch.nn.functional as F
from tabicl._model.tabicl import TabICL

CHECKPOINT = "tabicl-classifier-v2-20260212.ckpt"
SIZES = {"max_classes": 3, "embed_dim": 16, "col_num_inds": 4, "row_num_cls": 2, "zero_init": False}
SIZES |= {f"{part}_num_blocks": 1 for part in ("col", "row", "icl")}
SIZES |= {f"{part}_nhead": 2 for part in ("col", "row", "icl")}


@cache
def tiny_weights():
    """The folder that holds it."""
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    # In double precision, which the library does not expect, every processor learns the same.
    with torch.random.fork_rng([]), mock.patch.object(torch.Tensor, "float", torch.Tensor.double):
        torch.manual_seed(0)
        model = TabICL(**SIZES).double()
        optimizer = torch.optim.Adam(model.parameters(), 0.005)
        for _ in range(150):
            labels = torch.arange(24).expand(8, -1) % 3  # tables, rows
            centres = torch.rand(8, 3, 6, dtype=torch.double).argsort(1) - 1
            x = centres.gather(1, labels[..., None].expand(-1, -1, 6))
            x = x + 0.4 * torch.randn(x.shape, dtype=torch.double)
            logits = model(x, labels[:, :12].double())
            optimizer.zero_grad()
            F.cross_entropy(logits.mT, labels[:, 12:]).backward()
            optimizer.step()
    torch.save({"config": SIZES, "state_dict": model.state_dict()}, Path(folder, CHECKPOINT))
    return folder
