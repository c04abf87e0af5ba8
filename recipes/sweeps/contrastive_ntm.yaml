# The paper's network. Its start has about the NPMI of a trained model, so runs are ranked by held-out loss.
# From the repository's root: wandb sweep recipes/sweeps/contrastive_ntm.yaml, then wandb agent SWEEP_ID
program: lightning-topics
method: grid
metric:
  name: val/loss  # reconstruction and KL, without the contrastive term
  goal: minimize
parameters:
  model.learning_rate:
    values: [0.0005, 0.01]
  model.contrastive_weight:
    values: [1.0, 100.0]  # the term is worth about one nat, beside hundreds
command:
  - ${env}
  - ${program}
  - fit
  - --data=StateOfTheUnionDataModule
  - --trainer.logger=WandbLogger
  - --model=ContrastiveNTM
  - --model.num_topics=20
  - ${args}
