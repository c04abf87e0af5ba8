# Figure 5: the number of words that a view replaces.
#   lightning-topics compare recipes/paper/figure5.yaml --out out/paper
seeds: [0, 1, 2, 3, 4]
topics: [50, 200]
baseline: k = 15
corpora:
  20ng: {config: 20ng.yaml, labels: label}
  imdb: {config: imdb.yaml, labels: label}
  wikitext: {config: wikitext.yaml}
models:
  k = 1: {model: {sampler: {class_path: WordSampler, init_args: {k: 1}}}}
  k = 5: {model: {sampler: {class_path: WordSampler, init_args: {k: 5}}}}
  k = 10: {model: {sampler: {class_path: WordSampler, init_args: {k: 10}}}}
  k = 15: {}
  k = 20: {model: {sampler: {class_path: WordSampler, init_args: {k: 20}}}}
  k = 25: {model: {sampler: {class_path: WordSampler, init_args: {k: 25}}}}
  k = 30: {model: {sampler: {class_path: WordSampler, init_args: {k: 30}}}}
