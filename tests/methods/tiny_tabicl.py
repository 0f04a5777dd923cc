"""A TabICL checkpoint of a few thousand weights, trained here so that tests need no download."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

import torch
import torch.nn.functional as F
from tabicl._model.tabicl import TabICL

CHECKPOINT = "tabicl-classifier-v2-20260212.ckpt"
SIZES = {"max_classes": 3, "embed_dim": 16, "col_num_inds": 4, "row_num_cls": 2, "zero_init": False}
SIZES |= {f"{part}_num_blocks": 1 for part in ("col", "row", "icl")}
SIZES |= {f"{part}_nhead": 2 for part in ("col", "row", "icl")}


@cache
def tiny_weights(steps=200):
    """The checkpoint's folder. Only with no training steps is it the same on every processor."""
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    with torch.random.fork_rng([]):
        torch.manual_seed(1)  # with some other seeds it fails to learn
        model = TabICL(**SIZES)
        optimizer = torch.optim.Adam(model.parameters(), 0.005)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.05, steps)
        for _ in range(steps):
            labels = torch.arange(24).expand(8, -1) % 3  # tables, rows
            centres = torch.rand(8, 3, 6).argsort(1) - 1
            x = centres.gather(1, labels[..., None].expand(-1, -1, 6))
            logits = model(x + 0.4 * torch.randn(x.shape), labels[:, :12].float())
            optimizer.zero_grad()
            F.cross_entropy(logits.mT, labels[:, 12:]).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()
            schedule.step()
    torch.save({"config": SIZES, "state_dict": model.state_dict()}, Path(folder, CHECKPOINT))
    return folder
