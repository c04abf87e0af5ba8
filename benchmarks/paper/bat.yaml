# BAT with as large a teacher's run as a CPU allows: one epoch over the first 64 tokens of each post.
seeds: [0, 1, 2]
baseline: SCHOLAR
corpora:
  20ng: {config: ../../recipes/paper/20ng.yaml, labels: label}
models:
  SCHOLAR: {model: Scholar}
  SCHOLAR + BAT:
    model:
      class_path: Scholar
      init_args:
        distillation: &teacher {class_path: BAT, init_args: {epochs: 1, chunk_length: 64, max_chunks: 1}}
  ContrastiveNTM + BAT: {model: {distillation: *teacher}}
