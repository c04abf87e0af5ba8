# Neural NCPD (Vendrow, Haddock and Needell, 2021) from one start, with no schedule and no penalty:
#   lightning-topics fit --config recipes/paper/ncpd_tweets.yaml --data.source tweets.csv
# The step size and the 15,000 steps come from the authors' code; their slides give neither.
model:
  class_path: lightning_topics.NeuralNCPD
  init_args:
    ranks: [8, 4, 2]
    starts: 1
    learning_rate: 0.1
    schedule: constant
    volume_penalty: 0.0
data:
  class_path: lightning_topics.TwitterTensorDataModule
  init_args:
    source: tweets.csv
trainer:
  min_steps: 15000
  max_steps: 15000
