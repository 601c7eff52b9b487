"""One whole map as a file: an .npz of its arrays, with its spec beside them."""

import io
import zipfile

import numpy as np

from trodden.errors import InvalidInput, TooLarge
from trodden.protocol import limits
from trodden_service.core.state import State
from trodden_service.store.schema import REVISION

_SPEC = "spec.json"
_REVISION = "revision.txt"


def pack(spec: str, state: State) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_REVISION, REVISION)
        archive.writestr(_SPEC, spec)
        for name, array in state.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
    return buffer.getvalue()


def unpack(data: bytes) -> tuple[str, State]:
    """Each file in a zip has a checksum, which reading it to the end verifies."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(file.file_size for file in archive.infolist()) > limits.ARCHIVE_BYTES:
                raise TooLarge(f"an archive may unpack to {limits.ARCHIVE_BYTES:,} bytes at most")
            revision, spec = (archive.read(name).decode() for name in (_REVISION, _SPEC))
            state = {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
                if name.endswith(".npy")
            }
    except TooLarge:
        raise
    except Exception as error:  # zipfile, zlib and NumPy raise a dozen kinds between them
        raise InvalidInput(f"this is not a map's archive, or it is damaged: {error}") from None
    if revision > REVISION:
        raise InvalidInput("this archive is from a newer version of Trodden")
    if not all(isinstance(array, np.ndarray) and array.ndim for array in state.values()):
        raise InvalidInput("this archive is damaged: it holds something that is not an array")
    return spec, state
