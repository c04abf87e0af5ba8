# ContrastiveClusters with near neighbours as positives. It has no embeddings, which would hide the training.
# From the repository's root: wandb sweep recipes/sweeps/neighbours.yaml, then wandb agent SWEEP_ID
program: lightning-topics
method: grid
metric:
  name: val/npmi
  goal: maximize
parameters:
  model.sampler.neighbours:
    values: [3, 100]
  model.contrast.temperature:
    values: [0.25, 1.0]
command:
  - ${env}
  - ${program}
  - fit
  - --config=recipes/state_of_the_union.yaml
  - --trainer.logger=WandbLogger
  - --model.sampler=NeighbourSampler
  - --model.contrast=BatchContrast
  - --model.contrast.symmetric=true
  - ${args}
