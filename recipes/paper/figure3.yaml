# Figure 3: the divergence of linked topics, and how many beat SCHOLAR's. Read figures.html.
#   lightning-topics compare recipes/paper/figure3.yaml --out out/paper
seeds: [0, 1, 2, 3, 4]
topics: [50, 200]
baseline: SCHOLAR
corpora:
  20ng: {config: 20ng.yaml, labels: label}
  imdb: {config: imdb.yaml, labels: label}
  wikitext: {config: wikitext.yaml}
models:
  SCHOLAR: {model: Scholar}
  ContrastiveNTM: {}
