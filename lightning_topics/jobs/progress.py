"""Lines that tell how a long job is going."""

from collections.abc import Callable, Iterable
from time import monotonic

Say = Callable[[str], object]

_QUIET_SECONDS = 10


def sayer(progress: bool) -> Say:
    return (lambda line: print(line, flush=True)) if progress else (lambda line: None)


def tell(say: Say, notes: Iterable[str]) -> None:
    for note in notes:
        say(f"  {note}")


class Countdown:
    """Gives the time left, in plain lines that suit a log too, and only once a step has proved slow."""

    def __init__(self, say: Say) -> None:
        self.say = say
        self.started = self.said = monotonic()

    def reached(self, done: int, total: float, unit: str) -> None:
        now = monotonic()
        if 0 < done < total < float("inf") and now - self.said >= _QUIET_SECONDS:
            self.said, left = now, (now - self.started) * (total - done) / done
            span = f"{max(round(left), 1)} s" if left < 90 else f"{round(left / 60)} min"
            self.say(f"  {done:,} of {total:,} {unit} done, about {span} left")
