# Table 2: F1 of a random forest on the topic proportions.
# On IMDb, all but BATM see the training reviews' labels. On 20NG, no model sees a label.
#   lightning-topics compare recipes/paper/table2.yaml --out out/paper
seeds: [0, 1, 2, 3, 4]
topics: [50]
baseline: SCHOLAR
corpora:
  20ng: {config: 20ng.yaml, labels: label}
  imdb: {config: imdb.yaml, labels: label}
models:
  BATM:
    model:
      class_path: BATM
      init_args: {hidden_size: 100, alpha: null, learning_rate: 0.001, critic_steps: 1, ranking: weight}
    data: {label_column: null}
  SCHOLAR: {model: Scholar}
  SCHOLAR + BAT:
    model:
      class_path: Scholar
      init_args:
        distillation: {class_path: BAT, init_args: {weight: 0.5, temperature: 1.0, clip: 10}}
  ContrastiveNTM: {}
