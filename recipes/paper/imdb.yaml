# Nguyen and Luu's settings for IMDb reviews.
# Every departure from the paper is off. Add --data.data_dir FOLDER for a local copy of the corpus.
model:
  class_path: ContrastiveNTM
  init_args:
    num_topics: 50
    contrastive_weight: 1.0
    sampler:
      class_path: WordSampler
      init_args:
        k: 15
    contrast:
      class_path: PairContrast
      init_args:
        temperature: 1.0
        cosine: false
    encoder_input: CountInput
    initialiser: RandomStart
    shares: EncoderShares
    hidden_size: 300
    dropout: 0.2
    alpha: 1.0
    damp_counts: false
    overlap_weight: 0.0
    topic_prior: 0.0
    decoder_batch_norm: true
    batch_norm_momentum: 0.001
    batch_norm_eps: 0.001
    label_weight: 1.0
    encode_labels: true
    learning_rate: 0.001
    decoder_rate: 1.0
    adam_beta1: 0.99
    decay_learning_rate: false
    ranking: weight
data:
  class_path: IMDbDataModule
  init_args:
    batch_size: 200
    label_column: label  # the sentiment, which §4.1 gives to the model
trainer:
  max_epochs: 500
