"""Makes a clip sound as if it were recorded and cut elsewhere. Pitch and tempo stay, since they carry the emotion."""

import hashlib

import numpy as np
import pyroomacoustics
from scipy import fft, ndimage, signal

from ser_gan.runtime.randomness import generator_for

LONGEST_PAUSE = 0.8  # seconds
SPEECH_LEVEL, SPEECH_MARGINS = 0.1, (0.05, 0.1)  # a share of the loudest 20 ms, and the seconds kept around it
ROOM_SIZES, ABSORPTIONS, DISTANCES = ((3, 3, 2.4), (9, 7, 3.6)), (0.15, 0.7), (0.15, 2.5)  # metres; a share; metres
LOW_CUTS, HIGH_CUTS = (30, 300), (3400, 8000)  # Hz
COLOURING, NOISE_BELOW, GAINS = 4, (15, 50), (-10, 10)  # dB
LOUDEST = 32_400


def perturbed(samples: np.ndarray, rate: int, seed: int, number: int) -> np.ndarray:
    """Returns a copy of int16 samples. It depends on the sound, the seed and its number, and not on the file's name."""
    random = generator_for("copy", hashlib.sha256(samples.data).hexdigest(), seed, number)
    sound = _with_other_pauses(samples - samples.mean(), rate, random)
    if random.random() < 0.7:
        response = _room(rate, random)
        sound = signal.oaconvolve(sound, response)[abs(response).argmax() :][: len(sound)]
    sound = signal.oaconvolve(sound, _microphone(rate, random), "same")
    sound = sound / sound.std() + _noise(len(sound), rate, random) / _amplitude(random.uniform(*NOISE_BELOW))
    sound *= min(samples.std() * _amplitude(random.uniform(*GAINS)), LOUDEST / abs(sound).max())
    return sound.round().astype(np.int16)


def _amplitude(decibels: float | np.ndarray) -> np.ndarray:
    return np.power(10, decibels / 20)


def _log_uniform(bounds: tuple[float, float], random: np.random.Generator) -> float:
    return float(np.exp(random.uniform(*np.log(bounds))))


def _with_other_pauses(sound: np.ndarray, rate: int, random: np.random.Generator) -> np.ndarray:
    """Corpora differ in the silence around their speech, and every statistic over a clip's time differs with it."""
    power = ndimage.uniform_filter1d(sound**2, rate // 50)
    speech = np.flatnonzero(power >= SPEECH_LEVEL**2 * power.max())[[0, -1]]
    first, last = (speech + np.multiply(SPEECH_MARGINS, (-rate, rate))).clip(0, len(sound))
    before, after = random.random(2) * (first, len(sound) - last) * (random.random(2) < 0.5)
    pauses = random.uniform(0, LONGEST_PAUSE * rate, 2) * (random.random() < 0.6)
    return np.pad(sound[int(first - before) : int(last + after)], pauses.astype(int))


def _room(rate: int, random: np.random.Generator) -> np.ndarray:
    """Returns the impulse response from a mouth to a microphone in a box."""
    size, walls = random.uniform(*ROOM_SIZES), pyroomacoustics.Material(random.uniform(*ABSORPTIONS))
    microphone, direction = size * random.uniform(0.3, 0.7, 3), random.normal(size=3) * (1, 1, 0.2)
    mouth = microphone + direction / np.linalg.norm(direction) * _log_uniform(DISTANCES, random)
    room = pyroomacoustics.ShoeBox(size, fs=rate, materials=walls, max_order=17)
    threads = pyroomacoustics.constants.get("num_threads")
    pyroomacoustics.constants.set("num_threads", 1)  # or its sums would round by the number of cores
    try:
        room.add_source(mouth.clip(0.2, size - 0.2)).add_microphone(microphone).compute_rir()
    finally:
        pyroomacoustics.constants.set("num_threads", threads)
    return room.rir[0][0]


def _microphone(rate: int, random: np.random.Generator) -> np.ndarray:
    """Returns a filter with an uneven response and no deep bass. One in two also lacks the treble."""
    hertz, knots = np.linspace(0, rate / 2, 257), np.geomspace(80, rate / 2, 7)
    gains = _amplitude(np.interp(np.log1p(hertz), np.log(knots), random.normal(0, COLOURING, len(knots))))
    gains /= np.sqrt(1 + (_log_uniform(LOW_CUTS, random) / (hertz + 1)) ** 4)
    if random.random() < 0.5:
        gains /= np.sqrt(1 + (hertz / random.uniform(*HIGH_CUTS)) ** 16)
    return signal.firwin2(513, hertz, gains, fs=rate)


def _noise(length: int, rate: int, random: np.random.Generator) -> np.ndarray:
    """Returns noise of a colour between white and brown, with a standard deviation of 1."""
    padded = fft.next_fast_len(length, real=True)
    spectrum = fft.rfft(random.normal(size=padded)) / (fft.rfftfreq(padded, 1 / rate) + 50) ** random.random()
    noise = fft.irfft(spectrum, padded)[:length]
    return noise / noise.std()
