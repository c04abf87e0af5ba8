"""`edit`."""

import sys
from argparse import ArgumentParser
from contextlib import nullcontext, suppress


def edit_command(args: list[str]) -> None:
    parser = ArgumentParser(
        "lightning-topics edit",
        description="Shape a run's topics and code its texts in the browser. Only this machine can reach it.",
        allow_abbrev=False,
    )
    parser.add_argument("run", metavar="RUN", help="a folder that `explore` or `update` wrote")
    parser.add_argument("--port", metavar="N", type=int, default=0, help="by default a free one")
    parser.add_argument("--no_browser", action="store_true", help="only print the address")
    given = parser.parse_args(args)

    from lightning_topics.jobs.live import LiveRun
    from lightning_topics.workbench.server import Workbench

    # The model learns in one thread while another saves codes, which would wait 5 ms for each of its turns.
    sys.setswitchinterval(0.0002)
    live = LiveRun(given.run)
    workbench = Workbench(live, given.port)
    with suppress(KeyboardInterrupt), nullcontext() if given.no_browser else workbench.in_browser():
        print("The workbench is at this address. Whoever has it on this machine can change the run.")
        print(workbench.address)
        print(live.read_only or "Each action is saved at once.", "Ctrl+C stops it.", flush=True)
        workbench.serve()
    print("Stopped.")
