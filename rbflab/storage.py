"""The file that holds a network: a NumPy .npz archive of plain arrays, with no pickle.

Version 2 has these entries. M is the number of centres, d of features and K of outputs.

    format_version      2
    kernel              a name from `KERNELS`
    centers             (M, d)
    width               (), (d,), (M, 1), or (M, d) for one per centre and feature
    weights             (M,) or (M, K)
    tail_degree         -1 or more
    tail_origin         (d,)
    tail_coefficients   (terms,) or (terms, K), in the order that `Polynomial` describes
    feature_names       (d,) strings, or (0,) if the features have no names

Version 1 has no feature_names, and no width of shape (M, d).
"""

import os
import shutil
import zlib
from collections.abc import Callable
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np

from rbflab.arrays import as_integer
from rbflab.kernels import KERNELS, get_kernel
from rbflab.polynomials import Polynomial

FORMAT_VERSION = 2
# What reading a cut, altered or unrelated file can raise.
DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError)

Built = TypeVar("Built")


def save(network: Any, path: str | PathLike) -> None:
    """Write a network to exactly this path."""
    kernel, probe = network.kernel, np.linspace(0, 3, 10)
    if kernel.name not in KERNELS or not np.array_equal(
        kernel(probe), get_kernel(kernel.name, network.centers.shape[1])(probe)
    ):
        raise ValueError(
            f"The kernel {kernel.name!r} is your own function, and a file of arrays cannot hold "
            "one. Use a kernel from KERNELS, or pickle the network."
        )
    archive = BytesIO()
    np.savez(
        archive,
        format_version=FORMAT_VERSION,
        kernel=kernel.name,
        centers=network.centers,
        width=network.width,
        weights=network.weights,
        tail_degree=network.tail.degree,
        tail_origin=network.tail.origin,
        tail_coefficients=network.tail.coefficients,
        feature_names=np.array(network.feature_names or [], dtype=str),
    )
    _write_whole(Path(path), archive.getvalue())


def _write_whole(path: Path, contents: bytes) -> None:
    """Write beside the file and then rename, so that a failure leaves the old one as it was."""
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        path.write_bytes(contents)
        return
    path = path.resolve()  # a link stays a link
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                path.open("ab").close()  # a rename alone would ignore write protection
                shutil.copymode(path, draft)
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def load(path: str | PathLike, build: Callable[..., Built]) -> Built:
    """Return `build(centers, width, weights, tail, kernel, feature_names)` for a file's network."""
    contents = BytesIO(Path(path).read_bytes())
    try:
        with np.lib.npyio.NpzFile(contents, allow_pickle=False) as file:
            version = as_integer(file["format_version"].item(), "format_version", 1)
            if version <= FORMAT_VERSION:
                degree = file["tail_degree"].item()
                tail = Polynomial(degree, file["tail_origin"], file["tail_coefficients"])
                layer = file["centers"], file["width"], file["weights"]
                names = file["feature_names"].tolist() if version >= 2 else []
                return build(*layer, tail, file["kernel"].item(), names or None)
    except DAMAGE as error:
        raise ValueError(f"{path} is damaged, or is not a saved network: {error}") from None
    raise ValueError(
        f"{path} has format version {version}, and this rbflab reads up to {FORMAT_VERSION}. "
        "Upgrade rbflab to open it."
    )
