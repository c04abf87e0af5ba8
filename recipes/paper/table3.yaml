# Table 3: one view at a time (Eqs. 9 and 10).
#   lightning-topics compare recipes/paper/table3.yaml --out out/paper
seeds: [0, 1, 2, 3, 4]
topics: [50, 200]
baseline: ContrastiveNTM
corpora:
  20ng: {config: 20ng.yaml, labels: label}
  imdb: {config: imdb.yaml, labels: label}
  wikitext: {config: wikitext.yaml}
models:
  ContrastiveNTM: {}
  without positive: {model: {contrast: NegativeOnly}}
  without negative: {model: {contrast: PositiveOnly}}
