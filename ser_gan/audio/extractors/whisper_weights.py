"""Finds, downloads and reads the published weights of Whisper's encoder."""

import hashlib
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from ser_gan.errors import InputError

FILE_NAME = "model.safetensors"
SIZES = {"whisper-tiny": (384, 4), "whisper-base": (512, 6), "whisper-small": (768, 12)}  # width and blocks
_TENSORS_PER_BLOCK, _OTHER_TENSORS = 15, 7


def weights_file(model: str, folder: str | Path | None) -> Path:
    """Returns the file in the user's folder, or else in Hugging Face's cache, which is filled on first use."""
    if folder is not None:
        if not (file := Path(folder, FILE_NAME) if Path(folder).is_dir() else Path(folder)).is_file():
            raise InputError(f"{file}: no such file. --weights names a folder with {FILE_NAME} of openai/{model}.")
        return file
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(f"openai/{model}", FILE_NAME), str):
        return Path(cached)
    try:
        get_hf_file_metadata(hf_hub_url(f"openai/{model}", FILE_NAME))  # fails at once, where a download would retry
        return Path(hf_hub_download(f"openai/{model}", FILE_NAME))
    except Exception as error:  # the hub's own, its HTTP client's or the disk's
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise InputError(
            f"The weights of {model} are not on this machine, and could not be downloaded ({cause}). Connect it and "
            f"repeat, or copy {FILE_NAME} from https://huggingface.co/openai/{model} to a folder and pass "
            "--weights=FOLDER."
        ) from error


def read_encoder(model: str, file: Path) -> dict[str, np.ndarray]:
    """Returns the encoder's tensors in float32, under their names within the encoder."""
    try:
        with safe_open(file, "numpy") as stored:
            names = {name.partition("encoder.")[2]: name for name in stored.keys() if "encoder." in name}  # noqa: SIM118
            weights = {short: stored.get_tensor(name).astype(np.float32, copy=False) for short, name in names.items()}
    except SafetensorError as error:
        raise InputError(
            f"{file}: is truncated, damaged or no safetensors file. Delete it and get it again."
        ) from error
    except (TypeError, AttributeError) as error:  # for bfloat16 and for float8
        raise InputError(f"{file}: holds numbers that NumPy lacks, such as bfloat16. Save it in float32.") from error
    width, blocks = SIZES[model]
    is_whole = len(weights) == _OTHER_TENSORS + _TENSORS_PER_BLOCK * blocks
    if not is_whole or np.shape(weights.get("conv1.weight", ())) != (width, 80, 3):
        raise InputError(f"{file}: does not hold the encoder of {model}, which has {blocks} blocks of width {width}.")
    return weights


def checksum(weights: dict[str, np.ndarray]) -> str:
    """Returns the start of a SHA-256 of the tensors in the order of their names, however the file was packed."""
    hashed = hashlib.sha256()
    for name in sorted(weights):
        hashed.update(weights[name].data)
    return hashed.hexdigest()[:10]
