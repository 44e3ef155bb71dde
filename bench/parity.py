"""Holds every layer's output and gradient, in every built-in network, to PyTorch's in float64.

usage: parity.py [INSTRUCTION_SET]
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor

from network import Network, Trace, write_traces

TOLERANCE = 1e-3  # of a tensor's length


def pairs(trace: Trace) -> Iterator[tuple[str, Tensor, Tensor]]:
    """Yields a name, engram's tensor and PyTorch's."""
    net, x = Network(trace).double(), trace.maps("input").double()
    yield "inference", trace.read("logits"), net.eval()(x)

    net.train()
    maps = [x]
    for i, layer in enumerate(net.layers):
        y, ours = layer(maps), trace.maps(f"output.{i}")
        yield f"output {i}", ours, y.relu() if layer.relu else y
        # Rounding can put a value on either side of a ReLU's kink, where the gradient jumps. Take engram's side.
        maps.append(y * (ours > 0) if layer.relu else y)
    loss = torch.nn.functional.cross_entropy(maps[-1].flatten(1), torch.tensor(trace.about["labels"]))
    yield "loss", torch.tensor(trace.about["loss"]), loss

    weights = {f"{i}.{k}": w for i, layer in enumerate(net.layers) for k, w in layer.named.items() if w.requires_grad}
    for name, gradient in zip(weights, torch.autograd.grad(loss, list(weights.values())), strict=True):
        yield f"gradient {name}", trace.like(f"gradient.{name}", gradient), gradient


def main() -> int:
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        for name, trace in write_traces(Path(folder), *sys.argv[1:]).items():
            errors = {
                what: float((ours - theirs.detach()).norm() / theirs.detach().norm()) for what, ours, theirs in pairs(trace)
            }
            wrong = [what for what, error in errors.items() if not error < TOLERANCE]
            print(f"{name}: {len(errors)} tensors, worst relative error {max(errors.values()):.1e}", *wrong, sep="; ")
            failed |= bool(wrong)
    return failed


if __name__ == "__main__":
    sys.exit(main())
