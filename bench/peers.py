"""Times engram beside ONNX Runtime, PyTorch and OpenBLAS on one thread, in turns, and prints the ratios.

usage: peers.py [ROUNDS]

Every figure is the lower quartile of its calls, as in `engram bench`. A ratio over 1 is in engram's favour.
"""

import json
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import onnxruntime
import torch
from scipy.linalg import blas
from threadpoolctl import threadpool_limits

from network import ROOT, Network, Trace, write_traces

BATCH = 64


def seconds(call: Callable[[], object]) -> float:
    call()
    times: list[float] = []
    while sum(times) < 1.5 or len(times) < 5:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return float(np.quantile(times, 0.25))


def infer(trace: Trace) -> float:
    """Microseconds for one image in fp32, with inputs and outputs bound ahead."""
    path, x = trace.folder / "net.onnx", trace.maps("input")[:1].contiguous()
    torch.onnx.export(Network(trace).eval(), (x,), path, input_names=["x"], output_names=["y"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    binding = session.io_binding()
    binding.bind_cpu_input("x", x.numpy())
    binding.bind_output("y")
    return 1e6 * seconds(lambda: session.run_with_iobinding(binding))


def train(trace: Trace) -> float:
    """Images a second in fp32, in the faster memory format. Unlike engram's figure, it has no augmentation."""

    def rate(layout: torch.memory_format) -> float:
        net, side = Network(trace), trace.about["arch"]["side"]
        for weight in net.parameters():
            weight.data = weight.data.to(memory_format=layout) if weight.dim() == 4 else weight.data
        optimiser = torch.optim.SGD(net.parameters(), 0.01, 0.9)
        x, y = torch.randn(BATCH, 3, side, side).to(memory_format=layout), torch.randint(10, (BATCH,))

        def step() -> None:
            optimiser.zero_grad()
            torch.autograd.backward(torch.nn.functional.cross_entropy(net(x), y))
            optimiser.step()

        return BATCH / seconds(step)

    return max(rate(torch.contiguous_format), rate(torch.channels_last))


def teach(kernels: int) -> float:
    """Microseconds for dsymv and dsyr on P. Unlike engram's figure, it leaves out the weights."""
    p, phi = np.eye(kernels, order="F"), np.random.default_rng(0).random(kernels) / kernels

    def update() -> None:
        k = blas.dsymv(1.0, p, phi)
        blas.dsyr(-1 / (1 + k @ phi), k, a=p, overwrite_a=1)

    return 1e6 * seconds(update)


def main() -> None:
    warnings.filterwarnings("ignore", category=DeprecationWarning)
    torch.set_num_threads(1)
    threadpool_limits(1)
    rows: dict[tuple[str, str], list[tuple[float, float]]] = {}
    with tempfile.TemporaryDirectory() as folder:
        traces, engram = write_traces(Path(folder, "traces")), Path(folder, "engram")
        subprocess.run(["go", "build", "-o", engram, "."], cwd=ROOT, check=True)
        for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 3):
            for line in subprocess.check_output([engram, "bench", "--threads", "1", "--json"]).splitlines():
                figure = json.loads(line)
                job, subject = figure["name"].split("/")
                peer = teach(int(subject)) if job == "teach" else {"infer": infer, "train": train}[job](traces[subject])
                rows.setdefault((figure["name"], figure["unit"]), []).append((figure["value"], peer))
    print("| job | unit | engram | peer | ratio | range |\n|---|---|---|---|---|---|")
    for (name, unit), runs in rows.items():
        ratios = [ours / theirs if unit == "images/s" else theirs / ours for ours, theirs in runs]
        ours, theirs = (median(column) for column in zip(*runs, strict=True))
        print(f"| `{name}` | {unit} | {ours:.0f} | {theirs:.0f} | {median(ratios):.2f} | {min(ratios):.2f}–{max(ratios):.2f} |")


if __name__ == "__main__":
    main()
