# Table 5: the p-value of word-based against random sampling.
#   lightning-topics compare recipes/paper/table5.yaml --out out/paper
seeds: [0, 1, 2, 3, 4]
topics: [50, 200]
baseline: random sampling
corpora:
  20ng: {config: 20ng.yaml, labels: label}
  imdb: {config: imdb.yaml, labels: label}
  wikitext: {config: wikitext.yaml}
models:
  random sampling: {model: {sampler: RandomDocumentSampler}}
  ContrastiveNTM: {}
