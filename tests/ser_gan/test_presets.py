from dataclasses import replace

import pytest

from ser_gan.classifiers import NeuralNet
from ser_gan.errors import InputError
from ser_gan.presets import FAST, SHORT, THESIS
from ser_gan.runtime.store import digest


def test_table_4_1():
    gan = THESIS.gan
    assert (gan.pretrain_learning_rate, gan.pretrain_epochs) == (2e-4, 10_000)
    assert (gan.learning_rate, gan.epochs, gan.batch_size, gan.decay, gan.decay_epochs) == (2e-4, 2000, 64, 0.8, 50)
    assert (gan.generator_dropout, gan.discriminator_dropout, gan.domain_dropout) == (0.2, 0.2, 0.5)
    assert (gan.generator_hidden, gan.discriminator_hidden, gan.domain_hidden) == (
        (1000, 500, 1000),
        (1000, 1000),
        (100, 100),
    )
    assert (gan.lambda_cyc, gan.lambda_mean_std, gan.generator_updates, gan.label_smoothing) == (5, 0, 2, 0.1)
    assert (gan.scaling, gan.cycle_norm, gan.precision) == ("minmax", "l2", "float32")
    assert not gan.residual and not gan.discriminator_moves_generator
    assert (gan.steps(1084), gan.pretrain_steps(1708)) == (32_000, 260_000)


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ("real", (1e-5, 70, 64, 0.2, (100, 100))),
        ("syn", (1e-5, 5, 256, 0.5, (200, 200))),
        ("real_syn", (5e-6, 30, 256, 0.5, (1000, 1000))),
        ("cross_real", (1e-5, 70, 64, 0.2, (50, 50))),
        ("cross_syn", (1e-5, 5, 256, 0.5, (200, 200))),
        ("cross_real_syn", (5e-6, 30, 256, 0.5, (200, 200))),
    ],
)
def test_tables_4_2_and_4_4(part, expected):
    s = getattr(THESIS, part)
    assert (s.learning_rate, s.epochs, s.batch_size, s.dropout, s.hidden) == expected
    assert (s.steps_per_epoch, s.real_share, s.balanced) == (0, 0, False)


def test_short_differs_from_the_thesis_only_in_its_schedules():
    changed = {name: value for name, value in SHORT.flat().items() if value != THESIS.flat()[name]}
    classifiers = {"real": (7, 1e-4), "syn": (1, 5e-5), "real_syn": (3, 5e-5)}
    assert changed == {
        **{"epochs": 200, "decay_epochs": 10, "pretrain_epochs": 100, "aae_epochs": 50, "cgan_epochs": 10},
        **{
            f"{scope}{part}_{name}": value
            for scope in ("", "cross_")
            for part, values in classifiers.items()
            for name, value in zip(("epochs", "learning_rate"), values, strict=True)
        },
    }


def test_a_small_synthetic_set_gets_the_thesis_updates():
    assert NeuralNet(THESIS.syn, 1).updates(0, 12_000) == NeuralNet(THESIS.syn, 1).updates(0, 371_892) == 7260


def test_control_makes_as_many_updates_as_real_plus_syn():
    assert NeuralNet(THESIS.real_syn, 1).as_control(4400, 12_000).updates(4400, 0) == 30 * ((4400 + 371_892) // 256)


@pytest.mark.parametrize(
    "change",
    [
        {"lambda_cls": -1},
        {"lambda_cls": float("nan")},
        {"generator_dropout": 1},
        {"generator_hidden": (4, 0)},
        {"scaling": "rank"},
        {"epochs": 1.5},
    ],
)
def test_a_bad_setting_is_refused_by_name(change):
    with pytest.raises(InputError, match=next(iter(change))):
        replace(FAST.gan, **change)


def test_equal_settings_have_one_hash():
    assert digest(replace(FAST.gan, lambda_cls=2, domain_hidden=[3])) == digest(
        replace(FAST.gan, lambda_cls=2.0, domain_hidden=(3,))
    )
