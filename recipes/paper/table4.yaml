# Table 4: samplers.
#   lightning-topics compare recipes/paper/table4.yaml --out out/paper
seeds: [0, 1, 2, 3, 4]
topics: [50, 200]
baseline: ContrastiveNTM
corpora:
  20ng: {config: 20ng.yaml, labels: label}
  imdb: {config: imdb.yaml, labels: label}
  wikitext: {config: wikitext.yaml}
models:
  ContrastiveNTM: {}
  0-sampling: {model: {sampler: ZeroSampler}}
  # §6.2: this variant has no positive view, so its objective is Eq. 10.
  random sampling: {model: {sampler: RandomDocumentSampler, contrast: NegativeOnly}}
  topic-based 1: {model: {sampler: {class_path: TopicSampler, init_args: {k: 15, topics: 1}}}}
  topic-based 3: {model: {sampler: {class_path: TopicSampler, init_args: {k: 15, topics: 3}}}}
  topic-based 5: {model: {sampler: {class_path: TopicSampler, init_args: {k: 15, topics: 5}}}}
