# The State of the Union paragraphs with sentence embeddings, and each paragraph's neighbours as its positives.
# Needs the `demo` and `embeddings` extras.
model:
  class_path: ContrastiveNTM
  init_args:
    num_topics: 50
    contrastive_weight: 5.0
    sampler: NeighbourSampler
    contrast: BatchContrast
data:
  class_path: StateOfTheUnionDataModule
  init_args:
    embeddings: sentence-transformers/all-MiniLM-L6-v2
