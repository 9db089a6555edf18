"""The closing sentence of `compare`, which names what gained."""

from collections.abc import Mapping
from typing import NamedTuple

from experiments.reporting import plain_names
from ser_gan.evaluation.intervals import Gain


class Gains(NamedTuple):
    """Holds a sampler's two gains, which must agree: one over the best method may come from the classifier."""

    over_best: Gain
    over_linear: Gain

    @property
    def helps(self) -> bool:
        return all(gain.low > 0 for gain in self)

    @property
    def hurts(self) -> bool:
        return all(gain.high < 0 for gain in self)


def amount(size: int | None) -> str:
    return f"{size} labelled rows per class" if size else "all labelled rows"


def verdict(gains: Mapping[tuple[str, float], Gains], size: int | None, shift: float, gans_share: Gain | None) -> str:
    """`gains` are by sampler and domain shift.

    The CycleGAN's rows may also carry a domain shift and guessed labels. `gans_share` is then its gain over the
    sampler that has those and no GAN.
    """
    clear = ", ".join(sorted({plain_names.method(name) for (name, _), each in gains.items() if each.helps}))
    others = f"Clear gains in the table, among {len(gains)} methods tried: {clear}." if clear else ""
    if ("cyclegan", shift) not in gains:
        return f"The CycleGAN needs --source, and was not tried. {others or 'No other method clearly helps.'}"
    ours, guessed = gains["cyclegan", shift], gains.get(("self_training", 0.0))
    extras = ["the domain shift"] * bool(shift) + ["self-labelling"] * bool(guessed)
    subject = "CycleGAN augmentation" + (f" (with {' and '.join(extras)})" if extras else "")
    if ours.helps and shift and 2 * gains["cyclegan", 0.0].over_linear.points < ours.over_linear.points:
        subject = "The domain shift"  # without it, most of the gain goes
    elif ours.helps and guessed and gans_share and gans_share.low <= 0:
        subject = "Self-labelling"
    if ours.helps or ours.hurts:
        opening = f"{subject} {'helps' if ours.helps else 'hurts'}"
    else:
        opening = f"We cannot tell whether {subject} helps"
    sentences = [
        f"{opening} with {amount(size)}: {ours.over_best} UAR points against the best classifier on real rows, and "
        f"{ours.over_linear} against the same classifier without it."
    ]
    if shift:
        sentences.append(f"Without the shift, the CycleGAN's rows give {gains['cyclegan', 0.0].over_linear}.")
    if guessed:
        sentences.append(f"The self-labelled rows alone, with no GAN, give {guessed.over_linear}.")
    if gans_share:
        sentences.append(
            f"The GAN adds {gans_share} to {'a mean shift with the same domain shift' if shift else 'them'}."
        )
    if (mapped := gains.get(("borrowed_cyclegan", 0.0))) and (moved := gains.get(("borrowed", 0.0))):
        sentences.append(
            f"Borrowed rows give {mapped.over_linear} through the CycleGAN, and {moved.over_linear} when recentred."
        )
    if others and not ours.helps:
        sentences.append(others)
    return " ".join(sentences)
