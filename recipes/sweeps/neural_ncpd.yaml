# From the repository's root: wandb sweep recipes/sweeps/neural_ncpd.yaml, then wandb agent SWEEP_ID
program: lightning-topics
method: grid
metric:
  name: train/error_1
  goal: minimize
parameters:
  model.learning_rate:
    values: [0.05, 0.25]
  model.volume_penalty:
    values: [0.0, 0.0015]
command:
  - ${env}
  - ${program}
  - fit
  - --config=recipes/ncpd_synthetic.yaml
  - --trainer.logger=WandbLogger
  - ${args}
