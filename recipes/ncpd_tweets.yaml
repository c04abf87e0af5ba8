# The default recipe on your copy of the 2016 campaign tweets (columns author, date, text):
#   lightning-topics fit --config recipes/ncpd_tweets.yaml --data.source tweets.csv
model:
  class_path: lightning_topics.NeuralNCPD
  init_args:
    ranks: [8, 4, 2]
data:
  class_path: lightning_topics.TwitterTensorDataModule
  init_args:
    source: tweets.csv
trainer:
  max_steps: 200
