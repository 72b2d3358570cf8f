"""One round of training."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from face_from_photo.core.arrays import Pixels
from face_from_photo.core.vision import landmarks as lm

from .network import CELLS, KEYS, SEEN, USUAL_MISS, Voter
from .turning import Example
from .varying import refused, varied

FACES, REFUSALS = 35, 5  # in a batch
# Muon's steps, as shares of a weight's size, in ImageNet's layers and in the new ones; and Adam's.
TRUNK_RATE, HEAD_RATE, ADAM_RATE, MOMENTUM, WARM_UP = 0.006, 0.015, 2e-3, 0.9, 30
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # Jordan et al. (2024), "Muon"
# What counts in the loss, beside the miss of a key that lies on an edge.
PLAIN_KEY, DEPTH, VOTING, PRESENCE, DOUBT = 0.4, 0.4, 0.004, 0.03, 0.01
LEFT_FACING = 0.6  # the sine of the turn from which a mirrored face is one to refuse


@dataclass(frozen=True)
class Lessons:
    groups: Sequence[Sequence[Example]]
    shares: Sequence[float]  # of each group in a batch
    faceless: Sequence[Pixels]


def as_input(pictures: Sequence[Pixels]) -> Tensor:
    return torch.from_numpy(np.array(pictures)).permute(0, 3, 1, 2).bfloat16() * (4 / 255) - 2


def train(
    network: Voter, lessons: Lessons, steps: int, peak: float, random: np.random.Generator
) -> None:
    """The rates fall in a straight line from `peak` times their full size to nothing."""
    network.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    for module in (network.conv1, network.bn1, network.layer1):
        module.eval().requires_grad_(False)
    taught = {name: one for name, one in network.named_parameters() if one.requires_grad}
    inner = {
        name: one
        for name, one in taught.items()
        if one.ndim == 4 and not name.startswith(("votes", "verdict"))
    }
    adam = torch.optim.Adam([taught[name] for name in taught if name not in inner], fused=True)
    momenta, misses = {name: torch.zeros_like(one) for name, one in inner.items()}, []
    for step in range(steps):
        pictures, truth = _batch(lessons, random)
        with torch.autocast("cpu", torch.bfloat16):
            votes, verdicts = network(pictures)
        loss, miss = _loss(network, votes[:FACES], verdicts.float(), truth)
        network.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        rate = peak * min((step + 1) / WARM_UP, 1 - step / steps)
        adam.param_groups[0]["lr"] = ADAM_RATE * rate
        adam.step()
        for name, weight in inner.items():
            size = TRUNK_RATE if name.startswith("layer") else HEAD_RATE
            _muon_step(weight, momenta[name], rate * size)
        misses.append(miss)
        if step % 100 == 20:
            print(
                f"{step}: miss {np.mean(misses[-100:]):.4f}, {time.process_time():.0f} s",
                flush=True,
            )
    network.eval()


def _batch(lessons: Lessons, random: np.random.Generator) -> tuple[Tensor, Tensor]:
    """The faces and then the refusals, and the faces' (FACES, 3, KEYS) keys."""

    def drawn() -> Example:
        group = lessons.groups[random.choice(len(lessons.groups), p=lessons.shares)]
        return group[random.integers(len(group))]

    def refusal() -> Pixels:
        if random.random() < 0.6:
            picture = lessons.faceless[random.integers(len(lessons.faceless))]
            return refused(picture, 0, random.random() < 0.5, random)
        face = drawn()
        across = np.diff(face.points[lm.FACE_SIDES], axis=0)[0]
        if across[2] > LEFT_FACING * np.linalg.norm(across) and random.random() < 0.5:
            return refused(face.pixels, 0, True, random)
        return refused(face.pixels, random.uniform(0.5, 1.5) * np.pi, random.random() < 0.5, random)

    pictures, points = zip(
        *(varied(drawn(), lessons.faceless, random) for _ in range(FACES)), strict=True
    )
    truth = torch.tensor(np.array(points)[:, KEYS].transpose(0, 2, 1)).float()
    return as_input([*pictures, *(refusal() for _ in range(REFUSALS))]), truth


def _loss(network: Voter, votes: Tensor, verdicts: Tensor, truth: Tensor) -> tuple[Tensor, float]:
    """Also gives the mean miss of the keys on edges, in widths of the picture."""
    places, odds = network.counted(votes)
    misses = (places - truth)[:, :2].norm(dim=1)
    weights = torch.where(torch.arange(len(KEYS)) < SEEN, 1, PLAIN_KEY)
    loss = ((misses + DEPTH * (places - truth)[:, 2].abs()) * weights).mean()
    # The cells nearest to a key should be the ones that vote for it, which speeds up the start.
    apart = (network.cells[:2] - truth[:, :2, :SEEN, None]).square().sum(1) * CELLS**2
    loss += VOTING * -((-apart).softmax(2) * odds[:, :SEEN].log_softmax(2)).sum(2).mean()
    is_face = (torch.arange(len(verdicts)) < FACES).float()
    loss += PRESENCE * functional.binary_cross_entropy_with_logits(verdicts[:, 0], is_face)
    seen = misses[:, :SEEN].mean(1).detach()
    loss += DOUBT * functional.l1_loss(verdicts[:FACES, 1], (seen / USUAL_MISS).log())
    return loss, float(seen.mean())


@torch.no_grad()
def _muon_step(weight: Tensor, momentum: Tensor, rate: float) -> None:
    """A step along the orthogonalised momentum. The weight keeps its size, as a norm follows it."""
    assert weight.grad is not None
    momentum.lerp_(weight.grad, 1 - MOMENTUM)
    rows = weight.grad.lerp(momentum, MOMENTUM).permute(0, 2, 3, 1).flatten(1).bfloat16()
    rows /= rows.norm() + 1e-12
    first, third, fifth = NEWTON_SCHULZ
    for _ in range(4):
        square = rows @ rows.T
        rows = torch.addmm(
            rows, torch.addmm(square, square, square, beta=third, alpha=fifth), rows, beta=first
        )
    size, stored = weight.norm(), weight.permute(0, 2, 3, 1)
    stored.sub_(rows.view(stored.shape), alpha=float(rate * size / (rows.float().norm() + 1e-12)))
    weight.mul_(size / weight.norm())
