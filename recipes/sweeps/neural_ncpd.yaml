# From the repository's root: wandb sweep recipes/sweeps/neural_ncpd.yaml, then wandb agent SWEEP_ID
program: lightning-topics
method: grid
metric:
  name: val/error  # on held-out entries, the mean over all levels
  goal: minimize
parameters:
  model.learning_rate:
    values: [0.05, 0.2]
  model.volume_penalty:
    values: [0.0, 0.0015]
command:
  - ${env}
  - ${program}
  - fit
  - --config=recipes/ncpd_synthetic.yaml
  - --data.val_fraction=0.1
  - --trainer.logger=WandbLogger
  - ${args}
