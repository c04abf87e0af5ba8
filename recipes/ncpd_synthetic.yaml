# The default recipe on the synthetic tensor. It needs no data:
#   lightning-topics fit --config recipes/ncpd_synthetic.yaml
model:
  class_path: lightning_topics.NeuralNCPD
  init_args:
    ranks: [7, 4, 2]
data:
  class_path: lightning_topics.SyntheticTensorDataModule
  init_args:
    noise: 0.1
trainer:
  max_steps: 200
