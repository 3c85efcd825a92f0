"""Linear algebra for a fit of thousands of agents, in a fraction of numpy's time and memory."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from rostra.resolvers.analytics import stopping

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

_BLOCK = 128
_FEW_ROWS = 1500


def numbered(values: Ints) -> tuple[Ints, Ints]:
    """The distinct values, none of them negative, in order; and each value's place among them."""
    if values.max() > 4 * len(values):
        return np.unique(values, return_inverse=True)
    present = np.bincount(values) > 0  # which needs no sort
    return np.flatnonzero(present), (np.cumsum(present) - 1)[values]


def solve(times: Callable[[Floats], Floats], diagonal: Floats, vector: Floats) -> Floats:
    """The x for which `times(x)` is near `vector`, by conjugate gradients.

    `times` multiplies by a positive definite matrix, which is never built.
    """
    solution, residual = np.zeros_like(vector), vector
    direction = residual / diagonal
    error = initial = residual @ direction
    for _ in range(10 * len(vector)):
        stopping.check()
        if error <= 1e-8 * initial:
            break
        product = times(direction)
        step = error / (direction @ product)
        solution += step * direction
        residual = residual - step * product
        scaled = residual / diagonal
        previous, error = error, residual @ scaled
        direction = scaled + error / previous * direction
    return solution


def invert(matrix: Floats) -> None:
    """Inverts a positive definite matrix in place, half by half."""
    stopping.check()
    if len(matrix) <= _BLOCK:
        matrix[:] = np.linalg.inv(matrix)
        return
    half = len(matrix) // 2
    first, cross, second = matrix[:half, :half], matrix[:half, half:], matrix[half:, half:]
    invert(first)
    slopes = first @ cross
    second -= cross.T @ slopes
    invert(second)
    cross[:] = -slopes @ second
    first -= cross @ slopes.T
    matrix[half:, :half] = cross.T


def sandwich(bread: Floats, rows: Ints, columns: Ints, values: Floats) -> Floats:
    """B S'S B, for a symmetric B and the S that is the sum of these entries.

    Only its upper triangle is sure to be right.
    """
    stopping.check()
    size, height = len(bread), rows.max() + 1
    if height <= _FEW_ROWS:
        half = np.bincount(rows * size + columns, values, height * size).reshape(-1, size) @ bread
        return np.asarray(half.T @ half)
    product = _gram(rows, columns, values, size)
    half = bread @ product
    for start in range(0, size, 2 * _BLOCK):
        stopping.check()
        block = slice(start, start + 2 * _BLOCK)
        product[block, start:] = half[block] @ bread[:, start:]
    return product


def _gram(rows: Ints, columns: Ints, values: Floats, size: int) -> Floats:
    """S'S, for the sparse S of `size` columns that is the sum of these entries."""
    cells, cell = numbered(rows * size + columns)
    rows, columns = np.divmod(cells, size)
    values = np.bincount(cell, values).astype(float)
    product = np.zeros((size, size))

    # A row with few entries is quickest to multiply pair by pair, and a full one as a matrix.
    full = np.bincount(rows)[rows] > _BLOCK
    left = right = np.flatnonzero(~full)
    ends = np.searchsorted(rows, rows, side="right")
    while len(left):
        stopping.check()
        np.add.at(
            product.ravel(), columns[left] * size + columns[right], values[left] * values[right]
        )
        more = right + 1 < ends[left]
        left, right = left[more], right[more] + 1
    product += np.triu(product, 1).T

    if full.any():
        _, row = numbered(rows[full])
        dense = np.zeros((row[-1] + 1, size))
        dense[row, columns[full]] = values[full]
        product += dense.T @ dense
    return product
