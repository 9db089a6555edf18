"""Takes labels, speakers and sessions from each file's path, by a pattern such as "{speaker}/{label}-*"."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

import parse

from data_prep.utterances import Listing
from ser_gan.audio.spans import Utterance
from ser_gan.errors import InputError

FIELDS = ("label", "speaker", "session", "fold")
SHOWN_MATCHES = 3
_SPANS = {"field": r"[^/]+?", "few": r"[^/]*?", "many": r"[^/]*", "folders": r"(?:[^/]+/)*?"}
_TOKEN = re.compile(r"\{[^{}]*\}|[{}]|(?<![^/])\*\*/|\*+")


class PathPattern:
    """Matches a whole path, with or without its ending and in any letter case.

    A field takes the shortest match. `*` is any text within a name, and `**/` any number of folders. The last `*` of
    a name takes all that it can, so in "*-{speaker}" the speaker follows the last hyphen.
    """

    def __init__(self, text: str) -> None:
        self.text, pattern = text, text.strip().replace("\\", "/").removeprefix("./").lstrip("/")

        def translated(token: re.Match[str]) -> str:
            if token[0].startswith("*"):
                is_last = "*" not in pattern[token.end() :].partition("/")[0]
                return "{:folders}" if token[0] == "**/" else "{:many}" if is_last else "{:few}"
            if (name := token[0].strip("{} ").lower()) not in FIELDS and token[0] != "{}":
                fields = ", ".join(f"{{{field}}}" for field in FIELDS)
                raise InputError(f"--pattern has {token[0]}, and its fields can be {fields}. Write * for other text.")
            return f"{{{name}:field}}"

        types = {name: parse.with_pattern(span)(lambda found: found) for name, span in _SPANS.items()}
        self._parser = parse.compile(_TOKEN.sub(translated, pattern), types)
        if not self._parser.named_fields:
            raise InputError(f"--pattern {text!r} has no field, such as {{label}} or {{speaker}}.")

    def fields_of(self, path: str) -> dict[str, str] | None:
        """Returns the text of each field, or None where the path does not fit."""
        found = self._parser.parse(path.removesuffix(PurePosixPath(path).suffix)) or self._parser.parse(path)
        return found.named if found else None

    def applied_to(self, listing: Listing, root: object) -> Listing:
        """Describes each clip by its id, which is its path below `root`. Those that do not fit are left out."""
        fitting: list[Utterance] = []
        for clip in listing.utterances:
            if (found := self.fields_of(clip.id)) is None:
                listing.leave_out(clip.id, "not fitting --pattern")
                continue
            fitting.append(replace(clip, **found))  # type: ignore[arg-type]
            if len(fitting) <= SHOWN_MATCHES:
                listing.notes.append(f"{clip.id}: {', '.join(f'{role} = {text}' for role, text in found.items())}")
        if not fitting:
            example = listing.utterances[0].id
            raise InputError(f"{root}: --pattern {self.text!r} fits none of its paths, such as {example!r}.")
        return replace(listing, utterances=fitting)
