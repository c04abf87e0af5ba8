# Nguyen and Luu's settings for 20 Newsgroups.
# Every departure from the paper is off. Add --data.data_dir FOLDER for a local copy of the corpus.
model:
  published: 20ng  # ContrastiveNTM.published's settings, which `fit --print_config` lists
  init_args:
    num_topics: 50
data:
  class_path: TwentyNewsgroupsDataModule
  init_args:
    batch_size: 200
trainer:
  max_epochs: 500
