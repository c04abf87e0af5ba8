# Table 5: the p-value of word-based against random sampling.
#   lightning-topics compare recipes/paper/table5.yaml --out out/paper
seeds: [0, 1, 2, 3, 4]
topics: [50, 200]
baseline: random sampling
test: welch  # the paper names no test, and gives each model's own deviation, so the runs are left unpaired
corpora:
  20ng: {config: 20ng.yaml, labels: label}
  imdb: {config: imdb.yaml, labels: label}
  wikitext: {config: wikitext.yaml}
models:
  # §6.2: this variant has no positive view, so its objective is Eq. 10.
  random sampling: {model: {sampler: RandomDocumentSampler, contrast: NegativeOnly}}
  ContrastiveNTM: {}
