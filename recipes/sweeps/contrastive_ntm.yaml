# The paper's term on the paper's network.
# From the repository's root: wandb sweep recipes/sweeps/contrastive_ntm.yaml, then wandb agent SWEEP_ID
program: lightning-topics
method: grid
metric:
  name: val/npmi_strict
  goal: maximize
parameters:
  model.contrastive_weight:
    values: [1.0, 10.0]
  model.sampler.k:
    values: [5, 15]
command:
  - ${env}
  - ${program}
  - fit
  - --config=recipes/state_of_the_union.yaml
  - --trainer.logger=WandbLogger
  - --model=ContrastiveNTM
  - --model.sampler=WordSampler
  - ${args}
