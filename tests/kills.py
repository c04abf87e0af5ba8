"""What a kill would leave of a folder."""

import os
import shutil
from itertools import count

import pytest

_IGNORED = shutil.ignore_patterns("*-partial-*")  # no command reads what is left of a draft


def moments(home, action, failing=None):
    """A copy of `home` before each step of `action(home)` that moves or removes a file. One can fail."""
    copies, numbers = [], count()

    def watched(step):
        def take(*args, **kwargs):
            copy = home.with_name(f"{home.name}-{(number := next(numbers))}")
            copies.append(shutil.copytree(home, copy, copy_function=os.link, ignore=_IGNORED))
            if number == failing:
                raise KeyboardInterrupt
            return step(*args, **kwargs)

        return take

    with pytest.MonkeyPatch.context() as patch:
        for name in ("rename", "replace", "unlink", "rmdir"):
            patch.setattr(os, name, watched(getattr(os, name)))
        if failing is None:
            action(home)
        else:
            with pytest.raises(KeyboardInterrupt):
                action(home)
    return copies
