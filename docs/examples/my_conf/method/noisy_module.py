import torch
import torch.nn.functional as F
from pytorch_lightning import LightningModule
from torch import nn


class NoisyModule(LightningModule):
    def __init__(self, inputs, classes, noise, unlabeled_weight):
        super().__init__()
        self.noise, self.unlabeled_weight = noise, unlabeled_weight
        self.layers = nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, classes))

    def forward(self, x):
        return self.layers(x)

    def training_step(self, batch):
        x, y, rows = batch
        noisy = rows + self.noise * torch.randn_like(rows)
        gap = self(noisy).softmax(1) - self(rows).softmax(1).detach()
        return F.cross_entropy(self(x), y) + self.unlabeled_weight * gap.square().mean()

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), 0.003)
