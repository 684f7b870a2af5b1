"""The models of examples/iree: compiles one through spirvify, runs it on Vulkan and compares it with numpy."""

import argparse
import subprocess
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

CHECKOUT = Path(__file__).resolve().parent.parent
OURS = [str(CHECKOUT / "build/bin/spirvify"), "iree-compile"]
STOCK = ["iree-compile"]

Array = NDArray[Any]


def mlp(x: Array, w1: Array, b1: Array, w2: Array, b2: Array) -> Array:
    return np.asarray(np.maximum(x @ w1 + b1, 0) @ w2 + b2)


def convolution(image: Array, weights: Array) -> Array:
    windows = np.lib.stride_tricks.sliding_window_view(image, (3, 3), axis=(1, 2))
    features = np.einsum("nhwcij,ijcf->nhwf", windows, weights)
    return np.asarray(features.reshape(1, 32, 2, 32, 2, 32).max(axis=(2, 4)))


def attention(q: Array, k: Array, v: Array) -> Array:
    weights = np.exp(q @ k.transpose(0, 2, 1) / 8)
    return np.asarray(weights / weights.sum(axis=2, keepdims=True) @ v)


@dataclass(frozen=True)
class Model:
    name: str
    reference: Callable[..., Array]
    shapes: list[tuple[int, ...]]
    """-1 stands for the batch."""
    dtype: type = np.float32

    def compile(self, compiler: list[str], module: Path, flags: Sequence[str]) -> None:
        source = CHECKOUT / f"examples/iree/{self.name}.mlir"
        subprocess.run([*compiler, source, "-o", module, "--iree-hal-target-device=vulkan", *flags], check=True)

    def inputs(self, batch: int) -> list[Array]:
        random, limit = np.random.default_rng(0), 128 if self.dtype is np.int8 else 1
        shapes = [[batch if size < 0 else size for size in shape] for shape in self.shapes]
        return [random.uniform(-limit, limit, shape).astype(self.dtype) for shape in shapes]

    def check(self, module: Path, batch: int) -> None:
        inputs, output = self.inputs(batch), module.with_suffix(".npy")
        command = ["iree-run-module", *run_flags(module, inputs), f"--output=@{output}"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        expected = self.reference(*(array.astype(np.float64) for array in inputs))
        tolerance = 0 if self.dtype is np.int8 else 1e-5 * np.abs(expected).max()
        np.testing.assert_allclose(np.load(output).astype(np.float64), expected, rtol=0, atol=tolerance, strict=True)


MODELS = [
    Model("mlp", mlp, [(-1, 256), (256, 512), (512,), (512, 10), (10,)]),
    Model("convolution", convolution, [(1, 66, 66, 16), (3, 3, 16, 32)]),
    Model("attention", attention, [(4, 128, 64)] * 3),
    Model("int8_matmul", np.matmul, [(128, 256), (256, 128)], np.int8),
]


def run_flags(module: Path, inputs: list[Array]) -> list[str]:
    """Saves the inputs beside the module."""
    paths = [module.with_name(f"input{position}.npy") for position in range(len(inputs))]
    for path, array in zip(paths, inputs, strict=True):
        np.save(path, array)
    return ["--device=vulkan", f"--module={module}", "--function=main", *(f"--input=@{path}" for path in paths)]


def authors(module: Path) -> str:
    """Counts a module's shaders by the names that each converter gives to the variables of buffers."""
    with zipfile.ZipFile(module) as archive:
        executables = [archive.read(name) for name in archive.namelist() if "vulkan" in name]
    ours = sum(b"binding_0" in executable for executable in executables)
    stock = sum(b"__resource_var_" in executable for executable in executables)
    return f"{len(executables)} executables: {ours} by spirvify, {stock} by IREE"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to the compiler.")
    parser.add_argument("model", choices=[model.name for model in MODELS])
    parser.add_argument("folder", type=Path, help="for the module and the arrays")
    parser.add_argument("--batches", type=int, nargs="+", default=[1])
    parser.add_argument("--stock", action="store_true", help="use IREE's own conversion")
    arguments, flags = parser.parse_known_args()
    model = next(model for model in MODELS if model.name == arguments.model)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    module = arguments.folder / f"{model.name}.vmfb"
    model.compile(STOCK if arguments.stock else OURS, module, flags)
    for batch in arguments.batches:
        model.check(module, batch)
    print(f"{model.name} matches numpy; {authors(module)}")


if __name__ == "__main__":
    main()
