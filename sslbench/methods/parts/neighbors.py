"""Each row's exact nearest neighbours by cosine, without comparing all pairs of a long table."""

import torch
import torch.nn.functional as F
from torch import Tensor

BLOCK_ROWS = 256  # rows whose similarities to a cell exist at once
LONG_TABLE = 50_000  # rows; a shorter one is a single cell
CELL_ROWS = 1000  # on average
ROUNDING = 1e-5  # more than a cosine's error in single precision


def nearest_neighbors(embeddings: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """(rows, count): the largest cosines to other rows, and those rows.

    A row belongs to the cell of its nearest centre. It searches another cell only if the plane
    halfway between the two centres is nearer than the neighbours that it has found.
    """
    unit = F.normalize(embeddings, dim=1)
    centres = unit[::CELL_ROWS] if len(unit) > LONG_TABLE else unit[:1]
    blocks = [(block @ centres.T).max(1) for block in unit.split(BLOCK_ROWS)]
    to_own_centre, cell_of = (torch.cat(parts) for parts in zip(*blocks, strict=True))
    cosines = torch.full((len(unit), count), -torch.inf)
    neighbors = torch.zeros(len(unit), count, dtype=torch.long)

    def search(cell: int, searching: Tensor) -> None:
        members = (cell_of == cell).nonzero()[:, 0]
        candidates = unit[members]
        for rows in searching.nonzero()[:, 0].split(BLOCK_ROWS):
            similarities = unit[rows] @ candidates.T
            inside = (cell_of[rows] == cell).nonzero()[:, 0]
            similarities[inside, torch.searchsorted(members, rows[inside])] = -torch.inf
            found, places = similarities.topk(min(count, len(members)))
            cosines[rows], kept = torch.cat([cosines[rows], found], 1).topk(count)
            neighbors[rows] = torch.cat([neighbors[rows], members[places]], 1).gather(1, kept)

    cells = cell_of.unique().tolist()
    for cell in cells:
        search(cell, cell_of == cell)
    for cell in cells:
        reach = (2 - 2 * cosines[:, -1].clamp(-1, 1) + ROUNDING).sqrt()
        apart = (centres - centres[cell]).norm(dim=1)[cell_of]
        in_reach = to_own_centre - unit @ centres[cell] <= reach * apart + ROUNDING
        search(cell, in_reach & (cell_of != cell))
    return cosines, neighbors
