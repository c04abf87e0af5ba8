"""Prints pip's constraints for the oldest release of each dependency and extra that pyproject.toml admits."""

import re
import sys
import tomllib
from itertools import chain
from pathlib import Path

ROOT = Path(__file__).parents[1]
_NOT_IMPORTED = ("dev", "demo")  # tools and data, which the package's own code does not call

project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
extras = [own for extra, own in project["optional-dependencies"].items() if extra not in _NOT_IMPORTED]
pins = {}
for requirement in chain(project["dependencies"], *extras):
    if not (found := re.match(r"([\w.-]+)(?:\[.*\])?>=([\d.]+)", requirement)):
        sys.exit(f"{requirement} has no lower bound in pyproject.toml.")
    pins[found[1]] = found[2]
del pins["torch"]  # constraints.txt pins it
print(*(f"{name}=={version}" for name, version in pins.items()), sep="\n")
