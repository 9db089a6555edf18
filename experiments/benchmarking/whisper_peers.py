"""Times the usual ways to get Whisper's embeddings, on one thread. It needs the extra "peers"."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import WhisperFeatureExtractor, WhisperModel, logging

from experiments.benchmarking.workloads import WHISPER, seconds_each
from ser_gan.audio.extractors.whisper import BLOCKS, RATE


def _model() -> tuple[WhisperFeatureExtractor, torch.nn.Module]:
    logging.disable_progress_bar()
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    return WhisperFeatureExtractor(), WhisperModel.from_pretrained(f"openai/{WHISPER}", use_kernels=False).encoder


def time_padded(clips: Sequence[np.ndarray], budget: float) -> float:
    """Pads a clip to 30 s and takes the last layer, as the documentation of `transformers` does. All cost the same."""
    front_end, encoder = _model()

    def embed(number: int) -> torch.Tensor:
        bands = front_end(clips[number % len(clips)] / 32_768, sampling_rate=RATE, return_tensors="pt")
        return encoder(bands.input_features).last_hidden_state.mean(1)

    return seconds_each(embed, budget) * len(clips)


def time_plain(clips: Sequence[np.ndarray], budget: float) -> float:
    """Runs each clip at its own length, through the blocks that we use."""
    (front_end, encoder), gelu = _model(), torch.nn.functional.gelu

    def embed(clip: np.ndarray) -> list[torch.Tensor]:
        bands = front_end(clip / 32_768, sampling_rate=RATE, padding="longest", return_tensors="pt").input_features
        frames, means = gelu(encoder.conv2(gelu(encoder.conv1(bands)))).permute(0, 2, 1), []
        frames = frames + encoder.embed_positions.weight[: frames.shape[1]]
        for block in encoder.layers[: BLOCKS[WHISPER][-1]]:
            means.append((frames := block(frames, None)).mean(1))
        return means

    return seconds_each(lambda _: list(map(embed, clips)), budget)
