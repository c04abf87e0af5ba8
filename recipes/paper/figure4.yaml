# Figure 4: the schedule against constant values of β. The text does not list the values.
#   lightning-topics compare recipes/paper/figure4.yaml --out out/paper
seeds: [0, 1, 2, 3, 4]
topics: [50, 200]
baseline: schedule
corpora:
  20ng: {config: 20ng.yaml, labels: label}
  imdb: {config: imdb.yaml, labels: label}
  wikitext: {config: wikitext.yaml}
models:
  schedule: {}
  β = 0.1: {trainer: {callbacks: [{class_path: ConstantBeta, init_args: {beta: 0.1}}]}}
  β = 0.5: {trainer: {callbacks: [{class_path: ConstantBeta, init_args: {beta: 0.5}}]}}
  β = 1.0: {trainer: {callbacks: [{class_path: ConstantBeta, init_args: {beta: 1.0}}]}}
  β = 2.0: {trainer: {callbacks: [{class_path: ConstantBeta, init_args: {beta: 2.0}}]}}
  β = 5.0: {trainer: {callbacks: [{class_path: ConstantBeta, init_args: {beta: 5.0}}]}}
