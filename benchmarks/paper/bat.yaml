# Tables 1 and 2: SCHOLAR + BAT. Fine-tuning DistilBERT on a CPU is slow, so every model trains on 1,000 reviews,
# and the teacher makes one pass over the first 48 tokens of each.
seeds: [0, 1, 2]
baseline: SCHOLAR + BAT
corpora:
  imdb-1000:
    config: ../../recipes/paper/imdb.yaml
    labels: label
    model: {init_args: {learning_rate: 0.008}}  # as in classes.yaml
    trainer: {max_epochs: 60}
models:
  contrastive: {}
  SCHOLAR: {model: Scholar}
  SCHOLAR + BAT:
    model:
      class_path: Scholar
      init_args:
        distillation:
          class_path: BAT
          init_args:
            weight: 0.5
            temperature: 1.0
            clip: 10
            epochs: 1
            chunk_length: 48
            max_chunks: 1
            cache_dir: out/paper/teacher
