# The paper's Table 1 with 50 topics, on the counts behind most published 20NG figures.
# The settings are those of recipes/paper/table1.yaml, from a random start, for 100 of its 500 epochs.
seeds: [0, 1, 2, 3, 4]
baseline: SCHOLAR
corpora:
  20ng-counts:
    config: ../../recipes/paper/20ng.yaml
    trainer: {max_epochs: 100}
    data:
      class_path: BagOfWordsDataModule
      init_args:
        train: out/paper/corpora/20ng-counts/train.npz
        test: out/paper/corpora/20ng-counts/test.npz
        vocabulary: out/paper/corpora/20ng-counts/vocabulary.txt
models:
  SCHOLAR: {model: Scholar}
  k = 15: {}
  k = 5: {model: {sampler: {class_path: WordSampler, init_args: {k: 5}}}}
  k = 1: {model: {sampler: {class_path: WordSampler, init_args: {k: 1}}}}
  NTM:
    model: {class_path: GaussianNTM, init_args: {hidden_size: 100, learning_rate: 0.06, ranking: weight}}
  W-LDA tuned:
    model: {class_path: WLDA, init_args: {hidden_size: 100, alpha: 0.1, learning_rate: 0.03, ranking: relevance}}
    data: {batch_size: 360}
  BATM:
    model:
      class_path: BATM
      init_args: {hidden_size: 100, alpha: null, learning_rate: 0.001, critic_steps: 1, ranking: weight}
