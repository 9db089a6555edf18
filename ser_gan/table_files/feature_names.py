"""Tells by their names which columns of numbers are features."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from ser_gan.column_choices import ColumnChoices
from ser_gan.table_files.choosing import fitting, named, plain_name
from ser_gan.table_files.columns import names_a_role
from ser_gan.table_files.contents import TableFile

# These two are matched with plain names.
_BOOKKEEPING = re.compile(
    r"|frametime|frameindex|target|row|idx|level0|fold|split|(unnamed|indexlevel)\d+"
    r"|(class|label|emotion|row|speaker|spk|talker|actor|subject|session)(id|idx|index|code|no|nr|num|number)"
)
_RATING_OR_TRAIT = re.compile(
    r"age|sex|gender|(emo|emotion|label)?(confidence|agreement|naturalness)|(rater|annotator|evaluator|judge)\d*"
    r"|(emo|mean|avg|gold)?(val|act|aro|dom|valence|activation|arousal|dominance)(mean|avg|std|score|rating)?"
)
_SOME_ID = re.compile(r".*([\W_][Ii][Dd]|[a-z]I[Dd])")  # clip_id and clipID, but not centroid

# All of openSMILE's sets mark their contours as smoothed, but for a few features of timing and level.
OPENSMILE_FEATURE = re.compile(
    r"_sma(?![a-z])|^(F0final__Turn_|loudnessPeaksPerSec|VoicedSegmentsPerSec|equivalentSoundLevel_dBp"
    r"|(Mean|Stddev)(V|Unv)oicedSegmentLength)"
)
_OPENSMILE_FAMILY = "openSMILE's features"
_OF_SOUND = re.compile(
    r"mfcc|gfcc|lfcc|lpc|plp|chroma|tonnetz|spec|contrast|centroid|bandwidth|roll_?off|flatness|flux|zcr|zero.?cross"
    r"|rms|energy|loud|pitch|formant|jitter|shimmer|hnr|harmon|percep|tempo|voic|delta|entropy|duration|pause"
    r"|speech.?rate|(?<![a-z])(mel|f[0-4](?!\d))",
    re.IGNORECASE,
)
_LEAST_SERIES, _LARGE_SERIES = 3, 8


def features_by_name(
    file: TableFile, choices: ColumnChoices, taken: Collection[int]
) -> tuple[list[int], dict[int, str]]:
    """Returns the features among the columns that are not `taken`, and the reason for leaving out each other one."""
    ignored, chosen = fitting(file, choices.ignore_columns), fitting(file, choices.feature_columns)
    insisted = insisted_features(file, choices)
    features, left_out = [], {}
    for at, name in enumerate(file.names):
        if at in taken:
            continue
        plain = plain_name(name)
        if at in ignored:
            left_out[at] = "--ignore_columns"
        elif chosen and at not in chosen:
            left_out[at] = "not in --feature_columns"
        elif at in insisted:
            features.append(at)
        elif file.kinds[at] != "numbers":
            left_out[at] = "not numbers"
        elif names_a_role(name) or _BOOKKEEPING.fullmatch(plain) or _SOME_ID.fullmatch(name):
            left_out[at] = "bookkeeping"
        elif not chosen and _RATING_OR_TRAIT.fullmatch(plain):
            left_out[at] = "ratings or traits"
        else:
            features.append(at)
    if not chosen and not file.is_ours:
        strays = _strays([file.names[at] for at in features])
        left_out |= {at: strays[file.names[at]] for at in features if file.names[at] in strays}
    return [at for at in features if at not in left_out], left_out


def insisted_features(file: TableFile, choices: ColumnChoices) -> set[int]:
    """Returns the columns that are features whatever they are called: those named in full, or written by us."""
    return {*named(file, choices.feature_columns), *(file.holding("numbers") if file.is_ours else ())}


def _strays(names: Sequence[str]) -> dict[str, str]:
    """Where feature sets and numbered series make up most of the columns, returns the rest with a reason."""
    families = [_OPENSMILE_FAMILY if OPENSMILE_FEATURE.search(name) else re.sub(r"\d+", "<n>", name) for name in names]
    sizes = Counter(families)
    main = [
        family
        for family, size in sizes.most_common()
        if family == _OPENSMILE_FAMILY or size >= _LARGE_SERIES or (size >= _LEAST_SERIES and 2 * size > len(names))
    ]
    if 2 * sum(sizes[family] for family in main) <= len(names):
        return {}
    # A set or an embedding is whole by itself, but a table that was put together by hand has single features too.
    is_by_hand = len(main) > 1 or _OF_SOUND.search(main[0]) or ("<n>" in main[0] and sizes[main[0]] < _LARGE_SERIES)
    reason = f"not among {main[0]}{' or the other series' if len(main) > 1 else ''}; see --feature_columns"
    kept = set(main)
    return {
        name: reason
        for name, family in zip(names, families, strict=True)
        if family not in kept and not (is_by_hand and _OF_SOUND.search(name))
    }
