# Nguyen and Luu's settings for WikiText-103 (needs the `lemmas` extra).
# Every departure from the paper is off. Add --data.data_dir FOLDER for a local copy of the corpus.
model:
  published: wikitext  # ContrastiveNTM.published's settings, which `fit --print_config` lists
  init_args:
    num_topics: 50
data:
  class_path: WikiTextDataModule
  init_args:
    batch_size: 500
trainer:
  max_epochs: 500
