# Table 7: linked topics side by side. Read alignment.csv.
#   lightning-topics compare recipes/paper/table7.yaml --out out/paper
seeds: [0, 1, 2, 3, 4]
topics: [50]
baseline: SCHOLAR
corpora:
  20ng: {config: 20ng.yaml, labels: label}
  imdb: {config: imdb.yaml, labels: label}
  wikitext: {config: wikitext.yaml}
models:
  SCHOLAR: {model: Scholar}
  ContrastiveNTM: {}
