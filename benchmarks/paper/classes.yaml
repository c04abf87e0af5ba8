# Table 2, and Table 1's column for IMDb.
seeds: [0, 1, 2]
baseline: contrastive
corpora:
  20ng: {config: ../../recipes/paper/20ng.yaml, labels: label, trainer: {max_epochs: 15}}
  imdb:
    config: ../../recipes/paper/imdb.yaml
    labels: label
    # At the published 0.001, six epochs leave NPMI near the untrained model's.
    model: {init_args: {learning_rate: 0.008}}
    trainer: {max_epochs: 6}
models:
  contrastive: {}
  SCHOLAR: {model: Scholar}
  BATM:
    model:
      class_path: BATM
      init_args: {hidden_size: 100, alpha: null, learning_rate: 0.001, critic_steps: 1, ranking: weight}
    data: {label_column: null}
