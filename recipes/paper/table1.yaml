# Table 1: NPMI of each model.
#   lightning-topics compare recipes/paper/table1.yaml --out out/paper
seeds: [0, 1, 2, 3, 4]
topics: [50, 200]
baseline: SCHOLAR
corpora:
  20ng: {config: 20ng.yaml, labels: label}
  imdb: {config: imdb.yaml, labels: label}
  wikitext: {config: wikitext.yaml}
models:
  # The paper gives no settings for its baselines. docs/paper.md says how these were chosen.
  # NTM, W-LDA and BATM have no use for IMDb's label.
  NTM:
    model: {class_path: GaussianNTM, init_args: {hidden_size: 100, learning_rate: 0.06, ranking: weight}}
    data: {label_column: null}
  W-LDA:
    model: {class_path: WLDA, init_args: {hidden_size: 100, alpha: 0.1, learning_rate: 0.002}}
    data: {batch_size: 360, label_column: null}
  W-LDA tuned:
    model: {class_path: WLDA, init_args: {hidden_size: 100, alpha: 0.1, learning_rate: 0.03, ranking: relevance}}
    data: {batch_size: 360, label_column: null}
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
  k = 1: {model: {sampler: {class_path: WordSampler, init_args: {k: 1}}}}
  k = 5: {model: {sampler: {class_path: WordSampler, init_args: {k: 5}}}}
  k = 15: {}
