# The step size and number of steps of Vendrow, Haddock and Needell (2021), from one start:
#   lightning-topics fit --config recipes/paper/ncpd_synthetic.yaml
model:
  class_path: lightning_topics.NeuralNCPD
  init_args:
    ranks: [7, 4, 2]
    starts: 1
    learning_rate: 50.0
    schedule: constant
    volume_penalty: 0.0
data:
  class_path: lightning_topics.SyntheticTensorDataModule
  init_args:
    noise: 0.1
trainer:
  max_steps: 7500
