# Table 6: measures of importance.
#   lightning-topics compare recipes/paper/table6.yaml --out out/paper
seeds: [0, 1, 2, 3, 4]
topics: [50]
baseline: tf-idf
corpora:
  20ng: {config: 20ng.yaml, labels: label}
  imdb: {config: imdb.yaml, labels: label}
  wikitext: {config: wikitext.yaml}
models:
  PCA: {model: {sampler: {class_path: WordSampler, init_args: {importance: PCAImportance}}}}
  SVD: {model: {sampler: {class_path: WordSampler, init_args: {importance: SVDImportance}}}}
  tf: {model: {sampler: {class_path: WordSampler, init_args: {importance: TfImportance}}}}
  idf: {model: {sampler: {class_path: WordSampler, init_args: {importance: IdfImportance}}}}
  tf-idf: {}
