"""Lists the parts of one kind by name. A part's module loads only when the part is used, so `--help` stays quick."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import Any


class Registry(Mapping[str, Any]):
    """Maps the names that users type to classes, each given as "module:Class" within `package`."""

    def __init__(self, package: str, places: Mapping[str, str]) -> None:
        self._package, self._places = package, places

    def __getitem__(self, name: str) -> Any:
        return resolve_name(f"{self._package}.{self._places[name]}")

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    @property
    def class_names(self) -> dict[str, str]:
        """Each class's own name, with the name that it is listed under."""
        return {place.partition(":")[2]: name for name, place in self._places.items()}

    def export(self, class_name: str) -> Any:
        """Serves as a package's `__getattr__`, so that `from package import Class` works."""
        if class_name not in self.class_names:
            raise AttributeError(f"module {self._package!r} has no attribute {class_name!r}")
        return self[self.class_names[class_name]]
