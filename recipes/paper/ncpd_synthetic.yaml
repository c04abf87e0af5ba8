# Neural NCPD (Vendrow, Haddock and Needell, 2021) from one start, with no schedule and no penalty:
#   lightning-topics fit --config recipes/paper/ncpd_synthetic.yaml
# The 7,500 steps come from the authors' code; their slides give none. That code's step size is 50.
# Here columns begin with entries of mean square 1, where 50 wipes the start out and never recovers.
model:
  class_path: lightning_topics.NeuralNCPD
  init_args:
    ranks: [7, 4, 2]
    starts: 1
    learning_rate: 0.05
    schedule: constant
    volume_penalty: 0.0
data:
  class_path: lightning_topics.SyntheticTensorDataModule
  init_args:
    noise: 0.1
trainer:
  min_steps: 7500
  max_steps: 7500
