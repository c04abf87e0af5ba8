# From the repository's root: wandb sweep recipes/sweeps/neighbours.yaml, then wandb agent SWEEP_ID
program: lightning-topics
method: grid
metric:
  name: val/npmi_strict
  goal: maximize
parameters:
  model.contrastive_weight:
    values: [1.0, 10.0]
  model.sampler.neighbours:
    values: [3, 15]
command:
  - ${env}
  - ${program}
  - fit
  - --config=recipes/embeddings.yaml
  - --trainer.logger=WandbLogger
  - ${args}
