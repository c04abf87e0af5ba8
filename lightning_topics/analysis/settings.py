from lightning_topics.exploration.settings import Settings as Settings
