"""A network that reads the tiled writhe matrix, with the symmetry of the ring built in."""

import torch
from torch import nn

_GAIN = 4.0  # brings the tile of a crossing to about 1


class Exchange(nn.Module):
    """Each arc hears from its two neighbours and from the arcs that cross it, and is updated."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.mix, self.update = nn.Linear(4 * width, 2 * width), nn.Linear(width, width)

    def forward(self, arcs: torch.Tensor, routes: torch.Tensor) -> torch.Tensor:
        own = self.norm(arcs)
        heard = (routes @ own).reshape(*own.shape[:2], -1)  # before, after, across
        value, gate = self.mix(torch.cat([own, heard], dim=2)).chunk(2, dim=2)
        return arcs + self.update(value * nn.functional.silu(gate))


class RingNetwork(nn.Module):
    """Takes `writhe_tiles(curves, arcs)` of one ring or two, and gives a logit for each class.

    With `beads`, it gives them for each of so many beads instead, (frames, classes, beads).
    """

    near: torch.Tensor

    def __init__(
        self,
        classes: int,
        *,
        arcs: int = 25,
        rings: int = 1,
        width: int = 128,
        depth: int = 4,
        beads: int | None = None,
    ) -> None:
        super().__init__()
        self.classes, self.arcs, self.rings, self.beads = classes, arcs, rings, beads
        self.shape = dict(classes=classes, arcs=arcs, rings=rings, width=width, depth=depth)
        arc = torch.arange(rings * arcs)[:, None]
        near = arc // arcs * arcs + (arc + torch.tensor([-1, 1, 0])) % arcs
        self.register_buffer("near", near, persistent=False)
        self.embed = nn.Linear(3 * rings * arcs, width)
        self.exchanges = nn.ModuleList(Exchange(width) for _ in range(depth))
        size, outputs = (2 * width, classes) if beads is None else (width, classes * beads // arcs)
        self.head = nn.Sequential(
            nn.LayerNorm(size), nn.Linear(size, 2 * size), nn.ReLU(), nn.Linear(2 * size, outputs)
        )

    def rows(self, tiles: torch.Tensor) -> torch.Tensor:
        """Each arc's row and its neighbours', read from itself onward.

        The other ring of a link is read from the arc that crosses this one most.
        """
        arc = self.near[:, 2]
        origins = [arc.expand(len(tiles), -1)]
        if self.rings == 2:
            apart = arc[:, None] // self.arcs != arc // self.arcs
            origins.append(torch.where(apart, tiles.abs(), -1).argmax(dim=2))
        origin = torch.stack(origins, dim=2)[..., None]
        columns = origin - origin % self.arcs + (origin + arc[: self.arcs]) % self.arcs
        columns = columns.flatten(2)[:, :, None].expand(-1, -1, 3, -1)
        return tiles[:, self.near].gather(3, columns).flatten(2)

    def forward(self, tiles: torch.Tensor) -> torch.Tensor:
        tiles = _GAIN * tiles
        arcs = self.embed(3 * self.rows(tiles))
        along = nn.functional.one_hot(self.near[:, :2]).expand(len(tiles), -1, -1, -1)
        routes = torch.cat([along.to(arcs), tiles[:, :, None].to(arcs)], dim=2).flatten(1, 2)
        for exchange in self.exchanges:
            arcs = exchange(arcs, routes)
        if self.beads is not None:
            return self.head(arcs).reshape(len(tiles), self.beads, self.classes).mT
        return self.head(torch.cat([arcs.mean(dim=1), arcs.max(dim=1).values], dim=1))
