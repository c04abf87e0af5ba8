# The State of the Union paragraphs with sentence embeddings.
# Needs the `demo` and `embeddings` extras.
model:
  class_path: ContrastiveClusters
  init_args:
    num_topics: 50
data:
  class_path: StateOfTheUnionDataModule
  init_args:
    embeddings: sentence-transformers/all-MiniLM-L6-v2
