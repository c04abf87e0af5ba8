# Each model at this library's defaults, which share the association start, for 20 epochs.
# The encoder's proportions are kept, so that the scores are those of each objective's own topics.
seeds: [0, 1, 2]
topics: [50]
baseline: SCHOLAR
corpora:
  20ng: {data: TwentyNewsgroupsDataModule, model: {shares: EncoderShares}, labels: label}
models:
  NTM: {model: GaussianNTM}
  W-LDA: {model: WLDA}
  BATM: {model: BATM}
  SCHOLAR: {model: Scholar}
  ContrastiveNTM: {}
trainer: {max_epochs: 20}
