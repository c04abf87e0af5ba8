# From the repository's root: wandb sweep recipes/sweeps/neighbours.yaml, then wandb agent SWEEP_ID
program: lightning-topics
method: grid
metric:
  name: val/npmi_strict
  goal: maximize
parameters:
  model.learning_rate:
    values: [0.01, 0.03]
  model.sampler.neighbours:
    values: [3, 15]
command:
  - ${env}
  - ${program}
  - fit
  - --config=recipes/embeddings.yaml
  - --trainer.logger=WandbLogger
  - --model.sampler=NeighbourSampler
  - ${args}
