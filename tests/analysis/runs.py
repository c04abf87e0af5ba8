from dataclasses import fields, replace


def changed(run, **changes):
    """A copy of a run with other parts, or with other fields in the first part that has each."""
    for name, value in changes.items():
        if name not in vars(run):
            home = next(part.name for part in fields(run) if name in vars(getattr(run, part.name)))
            name, value = home, replace(getattr(run, home), **{name: value})
        run = replace(run, **{name: value})
    return run
