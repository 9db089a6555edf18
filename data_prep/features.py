"""One row of openSMILE functionals for a clip."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import opensmile
from opensmile.core.lib import OpenSMILE, OpenSmileException

from data_prep.recipe import Recipe
from data_prep.utterances import UnusableAudio

_OUR_CONFIG = Path(__file__).with_name("emobase2010.conf")
_PACKAGE_CONFIGS = Path(opensmile.__file__).parent / "core" / "config"
_SOURCE, _SINK = "extsource", "extsink"  # the components in the two included files below
_INCLUDES = {
    "source": "standard_external_wave_input",
    "sink": "standard_external_data_output_single",
    "bufferModeRbConf": "BufferModeRb",
    "frameModeFunctionalsConf": "FrameModeFunctionals",
}


@dataclass(frozen=True)
class Extractor:
    """Drives openSMILE directly: `opensmile.Smile` fails when installed under a non-ASCII path."""

    recipe: Recipe
    config_folder: Path

    def feature_names(self) -> tuple[str, ...]:
        with self._engine() as engine:
            count = engine.external_sink_get_num_elements(_SINK)
            return tuple(engine.external_sink_get_element_name(_SINK, at) for at in range(count))

    def measure(self, samples: np.ndarray) -> np.ndarray:
        """The features of mono int16 samples at the recipe's rate."""
        rows: list[np.ndarray] = []
        with self._engine() as engine:
            engine.external_sink_set_callback_ex(_SINK, lambda row, _: rows.append(row.copy()))
            try:
                engine.external_audio_source_write_data(_SOURCE, samples.tobytes())
                engine.external_audio_source_set_eoi(_SOURCE)
                engine.run()
            except OpenSmileException as error:
                raise UnusableAudio(f"openSMILE failed ({error})") from error
        if not rows:
            raise UnusableAudio(f"too short ({len(samples) / self.recipe.sample_rate:.3f} s)")
        if not np.isfinite(rows[0]).all():
            raise UnusableAudio("gives features that are not finite")
        return rows[0].ravel()

    @contextmanager
    def _engine(self) -> Iterator[OpenSMILE]:
        name = self.recipe.feature_set
        config = _OUR_CONFIG.name if name == _OUR_CONFIG.stem else f"{opensmile.FeatureSet[name].value}.conf"
        options = {option: f"shared/{file}.conf.inc" for option, file in _INCLUDES.items()}
        engine = OpenSMILE()
        with chdir(self.config_folder):  # the library takes only ASCII paths, so all of them are relative
            engine.initialize(config, options | {"sampleRate": self.recipe.sample_rate})
        try:
            yield engine
        finally:
            engine.free()


@contextmanager
def open_extractor(recipe: Recipe, scratch: str | Path | None = None) -> Iterator[Extractor]:
    """An extractor that can be sent to other processes while the block lasts."""
    with tempfile.TemporaryDirectory(prefix="ser-gan-", dir=scratch) as folder:
        shutil.copyfile(_OUR_CONFIG, Path(folder, _OUR_CONFIG.name))
        shutil.copytree(_PACKAGE_CONFIGS, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        yield Extractor(recipe, Path(folder).absolute())
