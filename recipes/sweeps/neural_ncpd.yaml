# From the repository's root: wandb sweep recipes/sweeps/neural_ncpd.yaml, then wandb agent SWEEP_ID
program: lightning-topics
method: grid
metric:
  name: val/error  # on held-out entries, the mean over all levels
  goal: minimize
parameters:
  # The coarser ranks stay fixed, since a higher one nearly always scores better.
  model.ranks:
    values: ["[5,4,2]", "[7,4,2]", "[10,4,2]", "[14,4,2]"]
  model.starts:
    values: [1, 8]
command:
  - ${env}
  - ${program}
  - fit
  - --config=recipes/ncpd_synthetic.yaml
  - --data.val_fraction=0.1
  - --trainer.logger=WandbLogger
  - ${args}
