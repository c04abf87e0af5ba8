# Table 1 and Figure 3: the paper's model against SCHOLAR, at 50 and 200 topics.
seeds: [0, 1, 2]
topics: [50, 200]
baseline: contrastive
corpora:
  20ng: {config: ../../recipes/paper/20ng.yaml, labels: label, trainer: {max_epochs: 15}}
  wikitext-2: {config: ../../recipes/paper/wikitext.yaml, trainer: {max_epochs: 60}}
models:
  contrastive: {}
  SCHOLAR: {model: Scholar}
