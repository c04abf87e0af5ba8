# Nguyen and Luu's settings for IMDb reviews.
# Every departure from the paper is off. Add --data.data_dir FOLDER for a local copy of the corpus.
model:
  published: imdb  # ContrastiveNTM.published's settings, which `fit --print_config` lists
  init_args:
    num_topics: 50
data:
  class_path: IMDbDataModule
  init_args:
    batch_size: 200
    label_column: label  # the sentiment, which §4.1 gives to the model
trainer:
  max_epochs: 500
