# 20 Newsgroups, from the Hugging Face Hub. Add --data.data_dir FOLDER for a local copy.
model:
  class_path: ContrastiveClusters
  init_args:
    num_topics: 50
data:
  class_path: TwentyNewsgroupsDataModule
