"""Tells which columns of numbers are features: by their names, and by whether their values only repeat a role."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from ser_gan.column_choices import ColumnChoices
from ser_gan.table_files.columns import fitting, named, names_a_role, plain_name
from ser_gan.table_files.table_file import TableFile
from ser_gan.tables import Table

# These two are matched with plain names.
_BOOKKEEPING = re.compile(
    r"|frametime|frameindex|target|row|idx|level0|split|(unnamed|indexlevel)\d+"
    r"|(class|label|emotion|row|speaker|spk|talker|actor|subject|session)(id|idx|index|code|no|nr|num|number)"
)
_RATING_OR_TRAIT = re.compile(
    r"age|sex|gender|(emo|emotion|label)?(confidence|agreement|naturalness)|(rater|annotator|evaluator|judge)\d*"
    r"|(emo|mean|avg|gold)?(val|act|aro|dom|valence|activation|arousal|dominance)(mean|avg|std|score|rating)?"
)
_SOME_ID = re.compile(r".*([\W_][Ii][Dd]|[a-z]I[Dd])")  # clip_id and clipID, but not centroid

# All of openSMILE's sets mark their contours as smoothed, but for a few features of timing and level.
_OPENSMILE_FEATURE = re.compile(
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
_ROWS_TO_JUDGE_A_COUNTER = 20  # with fewer, a real feature could count the rows by chance
_LEAST_ODDS = 20
_SAMPLE_ROWS = 100
_OF_A_CLASS = "(?:label|labels|emotion|emo|class|target|is|y|p|prob|score|votes?|n|count|share)?"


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
    families = [_OPENSMILE_FAMILY if _OPENSMILE_FEATURE.search(name) else re.sub(r"\d+", "<n>", name) for name in names]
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


def label_copies(table: Table, labels: np.ndarray | None, with_votes: bool) -> set[int]:
    """Returns the features that the label decides: its codes, dummies and one-hot copies.

    `with_votes` adds every feature that is named after a class, such as the share of raters who chose it.
    """
    if labels is None:
        return set()
    classes = [plain_name(label) for label in np.unique(labels).tolist()]
    words = "|".join(word for word in classes if len(word) >= 3 and word.isalpha())
    after_a_class = re.compile(f"{_OF_A_CLASS}(?:{words}){_OF_A_CLASS}")
    named = {at for at, name in enumerate(table.feature_names) if words and after_a_class.fullmatch(plain_name(name))}
    copies = {at for at, _, is_sure in _decided_by(table, labels) if is_sure or at in named}
    copies -= {at for at in copies if _OPENSMILE_FEATURE.search(table.feature_names[at])}  # measured from the sound
    return copies | named if with_votes else copies


def other_codes(table: Table) -> dict[int, str]:
    """Returns the features that number the speakers, the sessions or the rows, each with a reason."""
    codes = {
        at: f"the {role} as a number"
        for role, groups in (("session", table.sessions), ("speaker", table.speakers))
        if groups is not None
        for at, values, is_sure in _decided_by(table, groups)
        if is_sure and len(set(values)) == len(values) and (values == np.round(values)).all()
    }
    if table.feature_names and len(table) >= _ROWS_TO_JUDGE_A_COUNTER:
        column = table.features[:, 0]
        if np.array_equal(column, column[0] + np.arange(len(column))) and column[0] in (0, 1):
            codes[0] = "row numbers"
    return codes


def _decided_by(table: Table, cells: np.ndarray) -> Iterator[tuple[int, np.ndarray, bool]]:
    """Yields each column that varies only between groups, its value in each, and whether chance is ruled out."""
    rows = np.flatnonzero(cells != "")
    _, first, groups, sizes = np.unique(cells[rows], return_index=True, return_inverse=True, return_counts=True)
    # Each group's first row is compared with its others.
    leaders, rows, groups = rows[first], np.delete(rows, first), np.delete(groups, first)
    if not len(rows):
        return

    def agree(picked: slice, columns: slice | int) -> np.ndarray:
        own, leading = table.features[rows[picked], columns], table.features[leaders[groups[picked]], columns]
        return ((own == leading) | (np.isnan(own) & np.isnan(leading))).all(axis=0)

    sample = slice(None, None, max(1, len(rows) // _SAMPLE_ROWS))
    for at in np.flatnonzero(agree(sample, slice(None))).tolist():
        values = table.features[leaders, at]
        distinct, which = np.unique(values, return_inverse=True)
        if len(distinct) > 1 and agree(slice(None), at):
            # Of all the orders of this column's values, about one in `odds` gives each group one value.
            log_odds = _log_orders(np.bincount(which, sizes)) - _log_orders(np.bincount(which))
            yield at, values, log_odds > math.log(max(_LEAST_ODDS, len(table.feature_names)))


def _log_orders(counts: np.ndarray) -> float:
    """Returns the logarithm of the number of ways to order items, of which `counts` are alike."""
    return math.lgamma(counts.sum() + 1) - sum(math.lgamma(count + 1) for count in counts)
