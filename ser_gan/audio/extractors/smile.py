"""Measures openSMILE's functionals."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import opensmile
from opensmile.core.lib import OpenSMILE, OpenSmileException

from ser_gan.audio import FeatureSettings
from ser_gan.audio.extractors import Extractor
from ser_gan.audio.spans import UnusableAudio

_OUR_CONFIG = Path(__file__).with_name("emobase2010.conf")
_CONFIGS = Path(opensmile.__file__).parent / "core" / "config"
_SOURCE, _SINK = "extsource", "extsink"  # the components in the first two files below
_INCLUDED_BY_OPTION = {
    "source": _CONFIGS / "shared/standard_external_wave_input.conf.inc",
    "sink": _CONFIGS / "shared/standard_external_data_output_single.conf.inc",
    "IS10": _CONFIGS / "is09-13/IS10_paraling_compat.conf",
}
_INCLUDE = re.compile(r"^\\\{(?:\\cm\[(?P<option>\w+)\{?)?(?P<file>[^\]}]*).*", re.MULTILINE)


class SmileExtractor(Extractor):
    """Drives openSMILE directly: `opensmile.Smile` fails when installed under a non-ASCII path."""

    def __init__(self, settings: FeatureSettings) -> None:
        super().__init__(settings)
        name = settings.feature_set
        file = _OUR_CONFIG if name == _OUR_CONFIG.stem else _CONFIGS / f"{opensmile.FeatureSet[name].value}.conf"
        self._config = _with_includes(file, dict(_INCLUDED_BY_OPTION))
        self.facts = {"opensmile": opensmile.__version__}
        with self._engine() as engine:
            count = engine.external_sink_get_num_elements(_SINK)
            self.feature_names = tuple(engine.external_sink_get_element_name(_SINK, at) for at in range(count))

    def measure(self, clips: Sequence[np.ndarray]) -> Iterator[np.ndarray | UnusableAudio]:
        """Runs a fresh engine on each clip."""
        return map(self._row, clips)

    def _row(self, samples: np.ndarray) -> np.ndarray | UnusableAudio:
        rows: list[np.ndarray] = []
        with self._engine() as engine:
            engine.external_sink_set_callback_ex(_SINK, lambda row, _: rows.append(row.flatten()))
            try:
                engine.external_audio_source_write_data(_SOURCE, samples.tobytes())
                engine.external_audio_source_set_eoi(_SOURCE)
                engine.run()
            except OpenSmileException as error:
                return UnusableAudio(f"openSMILE failed ({error})")
        return rows[0] if rows else UnusableAudio(f"too short ({len(samples) / self.settings.sample_rate:.3f} s)")

    @contextmanager
    def _engine(self) -> Iterator[OpenSMILE]:
        engine = OpenSMILE()
        with TemporaryFile("w", encoding="latin-1") as config:
            config.write(self._config)
            config.seek(0)
            # The library takes only ASCII paths, which the temporary folder's may not be.
            engine.initialize(f"/dev/fd/{config.fileno()}", {"sampleRate": self.settings.sample_rate})
        try:
            yield engine
        finally:
            engine.free()


def _with_includes(config: Path, by_option: dict[str, Path]) -> str:
    """Returns a configuration as one text. openSMILE would look for included files in the working directory first."""

    def included(line: re.Match[str]) -> str:
        file = config.parent / line["file"]  # for an option this is its default, and the first one given holds
        return _with_includes(by_option.setdefault(line["option"], file) if line["option"] else file, by_option)

    return _INCLUDE.sub(included, config.read_text("latin-1"))
