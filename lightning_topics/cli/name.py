"""`name`."""

from argparse import ArgumentParser
from pathlib import Path


def name_command(args: list[str]) -> None:
    parser = ArgumentParser(
        "lightning-topics name",
        description="Ask a language model for a name and a sentence for each topic and family. It is sent "
        "each topic's words and excerpts of a few texts. A name that a person gave stays.",
        epilog="OpenAI's key is read from the environment variable OPENAI_API_KEY, and any other server's "
        "from LIGHTNING_TOPICS_API_KEY.",
        allow_abbrev=False,
    )
    parser.add_argument("run", metavar="RUN", help="a folder that `explore` wrote")
    parser.add_argument("--llm", metavar="MODEL", required=True, help="the model's name on the server")
    parser.add_argument(
        "--base_url",
        metavar="URL",
        required=True,
        help="of an OpenAI-compatible server, such as http://localhost:8080/v1",
    )
    parser.add_argument("--dry_run", action="store_true", help="print all that would be sent, and stop")
    given = parser.parse_args(args)

    from lightning_topics.jobs.name import name_topics, questions
    from lightning_topics.jobs.results import open_run
    from lightning_topics.run import folder

    target = Path(given.run).expanduser()
    if given.dry_run:
        for kind, number, prompt in questions(open_run(target).tables):
            print(f"For {kind} {number}:\n{prompt}\n")
        return
    name_topics(target, given.llm, given.base_url)
    print(f"Names, marked as model-written: {target / folder.EDITS}\nReport: {target / folder.PAGE}")
