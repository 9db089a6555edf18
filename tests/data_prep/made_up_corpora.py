"""The thesis's three corpora in their real layouts, with a few made-up sounds each."""

from itertools import product

import numpy as np

from tests.data_prep.made_up_audio import save, voice


def _write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines))


def iemocap(root):
    """Two sessions of 24 turns, with a pitch for each emotion."""
    for session in (1, 2):
        dialog, folder, lines = f"Ses0{session}F_impro01", root / f"Session{session}", []
        for turn, (emotion, sex, _) in enumerate(product(("ang", "exc", "neu", "sad"), "FM", range(3))):
            name, pitch = f"{dialog}_{sex}{turn:03}", 100 + 50 * (turn // 6) + turn + session / 3
            save(folder / f"sentences/wav/{dialog}/{name}.wav", voice(pitch=pitch))
            lines.append(f"[1.0 - 1.3]\t{name}\t{emotion}\t[3.0, 3.0, 3.0]")
        _write_lines(folder / f"dialog/EmoEvaluation/{dialog}.txt", lines)


def msp_improv(root):
    lines = []
    for turn, (emotion, speaker, _) in enumerate(product("AHNS", ("F01", "M01"), range(2))):
        name = f"IMPROV-S01A-{speaker}-S-FM{turn:02}"
        save(root / f"Audio/MSP-{name}.wav", voice(pitch=105 + 50 * (turn // 4) + turn))
        lines.append(f"UTD-{name}.avi; {emotion}; A:3.0; V:3.0; D:3.0; N:3.0;")
    _write_lines(root / "Evalution.txt", lines)


def tedlium(root):
    talk = np.concatenate([voice(0.5, 90 + 7 * number) for number in range(20)])
    save(root / "train/sph/Talk_2031.sph", talk, format="NIST")
    _write_lines(root / "train/stm/Talk_2031.stm", [f"Talk_2031 1 Talk {n / 2} {n / 2 + 0.5} <NA>" for n in range(20)])
