# Add to any recipe with a second --config. The run and its last checkpoint stay in ./wandb until
# `wandb sync` sends them; with --trainer.logger.dict_kwargs.mode=online they go at once.
trainer:
  logger:
    class_path: WandbLogger
    init_args:
      project: lightning-topics
      log_model: true
    dict_kwargs:
      mode: offline
