from lightning_topics.exploration.reading import read_input as prepare_study  # noqa: F401
