"""config.yaml, which repeats a run: what was asked, and which encoder was chosen."""

from pathlib import Path
from typing import Any

import yaml

from lightning_topics.errors import InputError
from lightning_topics.run.parts import Run
from lightning_topics.run.settings import Settings
from lightning_topics.tables.columns import listing, name_key


def config_text(run: Run, asked: dict[str, Any], source: Path | None) -> str:
    config = ({"source": str(source)} if source else {}) | asked
    config["embeddings"] = asked["embeddings"] or run.asked["embeddings"]
    for name in ("text_column", "language"):
        config[name] = config[name][0] if len(config[name]) == 1 else config[name] or None
    derived = f"# A null is chosen from the input. Here num_topics was {run.num_topics}.\n"
    return derived + yaml.safe_dump(config, sort_keys=False, allow_unicode=True)


def read_config(path: Path, flags: dict[str, Any]) -> dict[str, Any]:
    """The file's settings, with `flags` over them."""
    try:
        config = yaml.safe_load(path.read_text("utf-8-sig"))
    except (yaml.YAMLError, UnicodeError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(config, dict):
        raise InputError(f"{path} must hold lines such as `text_column: text`.")
    if unknown := config.keys() - {"source", *Settings().as_dict()}:
        raise InputError(f"{path} holds {listing(unknown)}, which `explore` has no flag for.")
    before = _comparisons(config)
    if "reference" not in flags and {"group_column", "covariates"} & flags.keys():
        after = _comparisons(config | flags)
        compared = after.covariates or [after.group_column or ""]
        config["reference"] = [
            pair for pair in before.reference if name_key(pair.split("=")[0]) in map(name_key, compared)
        ]
    return config | flags


def _comparisons(config: dict[str, Any]) -> Settings:
    return Settings(
        **{name: config[name] for name in config.keys() & {"group_column", "covariates", "reference"}}
    )
