"""The algorithms: NumPy and Numba, with no I/O."""
