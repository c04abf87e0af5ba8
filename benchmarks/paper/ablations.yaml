# Tables 3 to 6 and Figures 4 and 5: the paper's model against itself with one part changed.
# The corpus is that of topics.yaml, so the studies share the runs that they have in common.
seeds: [0, 1, 2]
baseline: contrastive
corpora:
  20ng: {config: ../../recipes/paper/20ng.yaml, labels: label, trainer: {max_epochs: 15}}
models:
  contrastive: {}
  without positive: {model: {contrast: NegativeOnly}}
  without negative: {model: {contrast: PositiveOnly}}
  0-sampling: {model: {sampler: ZeroSampler}}
  random sampling: {model: {sampler: RandomDocumentSampler, contrast: NegativeOnly}}
  topic-based 1: {model: {sampler: {class_path: TopicSampler, init_args: {k: 15, topics: 1}}}}
  PCA: {model: {sampler: {class_path: WordSampler, init_args: {importance: PCAImportance}}}}
  SVD: {model: {sampler: {class_path: WordSampler, init_args: {importance: SVDImportance}}}}
  k = 30: {model: {sampler: {class_path: WordSampler, init_args: {k: 30}}}}
  β = 0.1: {trainer: {callbacks: [{class_path: ConstantBeta, init_args: {beta: 0.1}}]}}
  β = 5: {trainer: {callbacks: [{class_path: ConstantBeta, init_args: {beta: 5.0}}]}}
