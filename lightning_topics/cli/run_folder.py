"""A folder of its own for each run of the command."""

import os
from itertools import count
from pathlib import Path
from typing import Any

from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.cli import SaveConfigCallback

from lightning_topics.storage.files import written_whole


def claim_version(root: Path) -> int:
    """Make the next free lightning_logs/version_N. Making it claims it, so simultaneous runs differ."""
    if any(int(os.environ.get(name, 0)) for name in ("RANK", "LOCAL_RANK", "NODE_RANK", "SLURM_PROCID")):
        return 0  # only the first process writes logs, and it tells the others where checkpoints go
    logs = root / "lightning_logs"
    taken = [path.name.removeprefix("version_") for path in logs.glob("version_*")]
    for version in count(max((int(name) + 1 for name in taken if name.isdecimal()), default=0)):
        try:
            (logs / f"version_{version}").mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return version


def run_folder(trainer: Trainer) -> Path:
    """Where ModelCheckpoint puts `checkpoints`. With W&B, `trainer.log_dir` is shared by all runs."""
    if (logger := trainer.logger) is None:
        return Path(trainer.default_root_dir)
    version = logger.version if isinstance(logger.version, str) else f"version_{logger.version}"
    return Path(logger.save_dir or trainer.default_root_dir, str(logger.name), version)


class SaveRunConfig(SaveConfigCallback):
    """Saves the configuration as config.yaml in the run's folder, or as config-v1.yaml, … beside others."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["save_to_log_dir"] = False
        super().__init__(*args, **kwargs)

    def save_config(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        for logger in trainer.loggers:
            _ = getattr(logger, "experiment", None)  # a W&B run has no name until it has begun
        folder = run_folder(trainer)
        paths = (folder / f"config{f'-v{number}' if number else ''}.yaml" for number in count())
        # Without the subcommand's own flags, the file serves every subcommand.
        config = self.config.clone()
        for key in set(config.as_dict()) - {"seed_everything", "trainer", "model", "data", "ckpt_path"}:
            config.pop(key)
        if config.get("ckpt_path") is None:  # it would undo a --ckpt_path that comes before --config
            config.pop("ckpt_path", None)
        with written_whole(next(path for path in paths if not path.exists())) as draft:
            draft.write_text(self.parser.dump(config, skip_none=False), "utf-8")
