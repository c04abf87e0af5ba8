# The published settings and 500 epochs, on the counts behind most published 20NG figures.
seeds: [0, 1, 2]
baseline: SCHOLAR
corpora:
  20ng-counts:
    config: ../../recipes/paper/20ng.yaml
    data:
      class_path: BagOfWordsDataModule
      init_args:
        train: out/paper/corpora/20ng-counts/train.npz
        test: out/paper/corpora/20ng-counts/test.npz
        vocabulary: out/paper/corpora/20ng-counts/vocabulary.txt
models:
  SCHOLAR: {model: Scholar}
  ContrastiveNTM: {}
