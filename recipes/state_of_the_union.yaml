# The paragraphs of the State of the Union messages (needs the `demo` extra). Nothing is downloaded.
model:
  class_path: ContrastiveClusters
  init_args:
    num_topics: 20
data:
  class_path: StateOfTheUnionDataModule
