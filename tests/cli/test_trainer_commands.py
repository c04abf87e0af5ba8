"""`fit`, `validate`, `test` and `predict`."""

import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import torch
import yaml

import lightning_topics
from lightning_topics import ContrastiveClusters, ContrastiveNTM
from lightning_topics.cli.main import main
from lightning_topics.cli.run_folder import claim_version
from lightning_topics.storage.arguments import as_builtin
from tests.corpora import PAPER, WORDS, planted_counts, planted_texts, same_weights

RECIPES = Path(__file__).parents[2] / "recipes"
DATA = "--data TextDataModule --data.source posts.csv --data.text_column text"
FIT = f"fit --model ContrastiveNTM --model.num_topics 4 {DATA} --trainer.max_epochs 3"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"id": range(160), "text": planted_texts()}).to_csv("posts.csv", index=False)


def run(command):
    main([*command.split(), "--trainer.accelerator=cpu"])


def checkpoint(version=0):
    (path,) = Path(f"lightning_logs/version_{version}/checkpoints").iterdir()
    return path


def test_fit_ends_with_topics_and_scores_and_its_config_repeats_it(capsys):
    run(FIT)
    printed, model = capsys.readouterr().out, ContrastiveNTM.load_from_checkpoint(checkpoint())
    assert all(" ".join(words) in printed for words in model.top_words(10))
    assert "on 16 validation documents" in printed
    assert checkpoint().name in printed
    config = yaml.safe_load(Path("lightning_logs/version_0/config.yaml").read_text())
    assert config["model"]["class_path"] == "lightning_topics.ContrastiveNTM"
    run("fit --config lightning_logs/version_0/config.yaml")
    assert same_weights(ContrastiveNTM.load_from_checkpoint(checkpoint(1)), model)


def test_validate_test_and_predict_need_only_the_checkpoint_and_data(capsys):
    run(f"{FIT} --model.sampler WordSampler --model.sampler.k 3")
    run(f"validate --ckpt_path {checkpoint()} {DATA}")
    run(
        f"test --config lightning_logs/version_0/config.yaml "
        f"--ckpt_path {checkpoint()} --data.test_fraction 0.2"
    )
    printed = capsys.readouterr().out
    assert "val/npmi_strict" in printed
    assert "test/npmi_strict" in printed

    Path("posts.csv").write_text("id;text\n007;Apple and pear\nNA;\n3;=unknown\n")
    run(f"predict --ckpt_path {checkpoint()} {DATA} --output shares.csv")
    table = pd.read_csv("shares.csv", dtype={"id": str}, keep_default_na=False)
    assert table.iloc[:, :3].to_dict("list") == {
        "id": ["007", "NA", "3"],
        "text": ["Apple and pear", "", "'=unknown"],
        "known_words": [2, 0, 0],
    }
    expected = ContrastiveNTM.load_from_checkpoint(checkpoint()).transform(table["text"])
    np.testing.assert_allclose(table[[f"topic_{topic}" for topic in range(4)]], expected, atol=1e-6)
    assert table["main_topic"].tolist() == [str(int(expected[0].argmax())), "", ""]


def test_a_codebook_keeps_its_names_through_a_checkpoint_and_a_config():
    codebook = {"U.S. fruit": ["apple", "pear"], "class_path": ["piano"], "2020": ["river"], "no": ["wolf"]}
    Path("codes.yaml").write_text(
        yaml.safe_dump({"model": {"init_args": {"codebook": codebook}}}, sort_keys=False)
    )
    run(f"{FIT} --config codes.yaml")
    run("fit --config lightning_logs/version_0/config.yaml")
    assert list(ContrastiveNTM.load_from_checkpoint(checkpoint(1)).codebook.items()) == list(codebook.items())
    run(f"predict --ckpt_path {checkpoint()} {DATA} --output shares.csv")
    tagged = pd.read_csv("shares.csv")
    assert tagged["main_topic"][:3].tolist() == [0, 1, 2]
    assert "topic_5" in tagged  # the entries were all the topics, so two free ones were added


def test_predict_projects_new_rows_onto_a_hierarchy():
    table = pd.read_csv("posts.csv").assign(author=list("abcd") * 40, date=[2001] * 80 + [2002] * 80)
    table.to_csv("posts.csv", index=False)
    table.query("author in ['a', 'b']").replace({"author": {"a": "y", "b": "z"}}).to_csv("new.csv")
    data = "--data TextTensorDataModule --data.source"
    run(f"fit --model NeuralNCPD --model.ranks [4,2] --model.starts 1 {data} posts.csv --trainer.max_steps 2")
    run(f"predict --ckpt_path {checkpoint()} {data} new.csv --output placed.csv")
    placed = pd.read_csv("placed.csv", index_col=0)
    assert (list(placed.index), list(placed)) == (["y", "z"], [f"topic_{topic}" for topic in range(4)])
    fitted = lightning_topics.NeuralNCPD.load_from_checkpoint(checkpoint()).tables().profile(0, "group")
    assert placed.to_numpy().argmax(1).tolist() == fitted.to_numpy().argmax(1)[:2].tolist()


def test_counts_from_files_with_the_automatic_budget():
    sp.save_npz("train.npz", planted_counts(30))
    Path("words.txt").write_text("\n".join(WORDS))
    data = "--data BagOfWordsDataModule --data.train train.npz --data.vocabulary words.txt"
    run(f"fit --model ContrastiveClusters --model.num_topics 4 {data}")
    assert checkpoint().name == "epoch=24-step=25.ckpt"
    run(f"predict --ckpt_path {checkpoint()} {data}")
    assert pd.read_csv("lightning_logs/version_1/predictions.csv")["row"].tolist() == list(range(30))


def test_a_flag_that_the_checkpoint_would_override_is_refused(capsys):
    run(f"fit --model ContrastiveClusters --model.num_topics 4 {DATA} --trainer.max_steps 1")
    again = f"fit --ckpt_path {checkpoint()} {DATA} --trainer.max_steps 2 --model ContrastiveClusters"
    with pytest.warns(UserWarning, match="The dirpath has changed"):  # a resumed run gets a new folder
        run(f"{again} --model.num_topics 4")
    with pytest.raises(SystemExit):
        run(f"{again} --model.learning_rate=0.5")
    assert "`--model.learning_rate` has no effect" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        run(f"{again} --model ContrastiveNTM")
    assert "cannot go on as a lightning_topics.ContrastiveNTM" in capsys.readouterr().err


def test_a_checkpoint_from_python_resumes_and_a_recipes_beta_survives(make_trainer):
    from lightning_topics import TextDataModule

    trainer = make_trainer(max_epochs=1)
    trainer.fit(ContrastiveClusters(3), TextDataModule("posts.csv"))
    trainer.save_checkpoint("python.ckpt")
    run(f"fit --ckpt_path python.ckpt {DATA} --trainer.max_epochs 2")
    assert checkpoint().name == "epoch=1-step=2.ckpt"

    Path("beta.yaml").write_text(
        "trainer: {callbacks: [{class_path: BetaWarmStart, init_args: {beta0: 7.0}}]}"
    )
    run(f"{FIT} --config beta.yaml")
    assert torch.load(checkpoint(1))["callbacks"]["BetaWarmStart"] == {"beta0": 7.0}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{FIT} --data.source absent.csv", "no file or folder absent.csv"),
        (f"{FIT} --data.text_column body", "The columns are 'id', 'text'"),
        (
            f"fit --model ContrastiveClusters --model.contrastive_weight 9 {DATA}",
            "has no effect without `terms`",
        ),
        (f"{FIT} --data.min_df 999", "min_df=999"),
        (f"{FIT} --model.num_topics 0", "num_topics=0"),
        (
            f"{FIT} --model.sampler Random",
            "no class Random. Name one of HalfSampler, NeighbourSampler, RandomDocumentSampler",
        ),
        (f"{FIT} --model.num_topic 3", "num_topic"),
        (f"{FIT} --trainer.precision bf16-true", "bf16-mixed"),
        (f"{FIT} --data.language elvish", "language='elvish'"),
        (f"{FIT} --optimizer Adam --optimizer.lr 0.1", "no `optimizer` setting"),
        (f'{FIT} --config={{"lr_scheduler":"StepLR"}}', "no `lr_scheduler` setting"),
        (f"fit {DATA}", "--model ContrastiveNTM"),
        (f"predict --model ContrastiveNTM {DATA}", "--ckpt_path"),
        (f"predict --ckpt_path posts.csv {DATA}", "not a lightning-topics checkpoint"),
        (f"predict --model ContrastiveNTM --ckpt_path last {DATA} --output posts.csv", "is the input file"),
        (f"predict --model ContrastiveNTM --ckpt_path last {DATA} --output .", "a folder or a device"),
        ("fit --model ContrastiveNTM --data SyntheticTensorDataModule", "Pass a TextDataModule"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_run(capsys, command, message):
    with pytest.raises(SystemExit) as caught:
        run(command)
    assert caught.value.code == 1
    (error,) = [line for line in capsys.readouterr().err.splitlines() if line.startswith("error: ")]
    assert message in error
    assert not list(Path().rglob("*.ckpt"))


@pytest.mark.parametrize(
    ("name", "data"), [("WLDA", DATA), ("BATM", DATA), ("NeuralNCPD", "--data SyntheticTensorDataModule")]
)
def test_each_model_gets_its_own_defaults(name, data):
    run(f"fit --model {name} {data} --trainer.max_steps 1")
    kind = getattr(lightning_topics, name)
    found, expected = kind.load_from_checkpoint(checkpoint()).hparams, kind().hparams
    assert as_builtin(found | {"seed": None}) == as_builtin(expected | {"seed": None})


def test_predict_writes_over_none_of_its_inputs(capsys):
    sp.save_npz("train.npz", planted_counts(30))
    Path("words.txt").write_text("\n".join(WORDS))
    Path("texts").mkdir()
    Path("texts/one.csv").write_text("text\napple pear")
    counts = "--data BagOfWordsDataModule --data.train train.npz --data.vocabulary words.txt"
    run(f"fit --model Scholar --model.num_topics 4 {counts} --trainer.max_steps 1")
    checkpoint().rename("model.bin")
    Path("alias.csv").hardlink_to("posts.csv")
    config = "lightning_logs/version_0/config.yaml"
    for flags, output in [
        (counts, "model.bin"),
        (counts, "./words.txt"),
        (f"--config {config}", config),
        (DATA, "alias.csv"),
        ("--data TextDataModule --data.source texts", "texts/one.csv"),
    ]:
        before = Path(output).read_bytes()
        with pytest.raises(SystemExit):
            run(f"predict --ckpt_path model.bin {flags} --output {output}")
        assert "is the input file" in capsys.readouterr().err
        assert Path(output).read_bytes() == before
    Path("earlier.txt").touch()
    run(f"predict --ckpt_path model.bin {DATA} --data.decimal . --output earlier.txt")
    assert len(pd.read_csv("earlier.txt")) == 160


def test_a_flag_shows_the_traceback():
    with pytest.raises(ValueError, match="num_topics=0"):
        run(f"{FIT} --model.num_topics 0 --traceback")


@pytest.mark.parametrize(("limit", "shown"), [("max_steps 7", "Epoch 2 "), ("max_epochs 2", "Epoch 2/2 ")])
def test_the_bar_counts_epochs_from_one(capsys, limit, shown):
    run(f"fit --model Scholar --model.num_topics 4 {DATA} --trainer.{limit}")
    assert shown in capsys.readouterr().out


def test_the_installed_command_prints_no_traceback():
    command = [
        Path(sysconfig.get_path("scripts"), "lightning-topics"),
        *FIT.split(),
        "--data.text_column=body",
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "no column 'body'" in result.stderr
    assert "Traceback" not in result.stderr


def test_runs_that_start_together_claim_different_folders(tmp_path):
    assert [claim_version(tmp_path) for _ in range(3)] == [0, 1, 2]


@pytest.mark.parametrize("published", [False, True])
@pytest.mark.parametrize("corpus", ["20ng", "imdb", "wikitext"])
def test_each_corpus_recipe_trains(corpus, published):
    lines = [line for text in planted_texts(200) for line in ("", "= Title =", "", text)]
    for split in ("train", "validation", "test"):
        texts = lines if corpus == "wikitext" else lines[3::4] * 2
        pd.DataFrame({"text": texts, "label": [0, 1] * (len(texts) // 2)}).to_parquet(f"{split}.parquet")
    recipe = RECIPES / ("paper" if published else "") / f"{corpus}.yaml"
    run(f"fit --config {recipe} --data.data_dir . --trainer.max_steps 2")
    model = ContrastiveNTM(**PAPER) if published else ContrastiveClusters()
    found = type(model).load_from_checkpoint(checkpoint()).hparams
    expected = model.hparams | {"seed": found["seed"]}
    if published:
        expected |= as_builtin(
            {"imdb": {"learning_rate": 0.001}, "wikitext": {"alpha": 0.01}}.get(corpus, {})
        )
        assert yaml.safe_load(recipe.read_text())["trainer"]["max_epochs"] == 500
    else:  # the temperature follows the texts
        expected["contrast"] = found["contrast"]
    assert found == expected


MONITOR = "--trainer.callbacks+=ModelCheckpoint --trainer.callbacks.monitor val/loss"


@pytest.mark.parametrize(
    "flags",
    [
        "--trainer.check_val_every_n_epoch 3",
        "--trainer.callbacks+=ModelCheckpoint --trainer.callbacks.every_n_epochs 3",
        f"{MONITOR} --trainer.callbacks.mode max",
        f"{MONITOR} --trainer.callbacks.mode min",
    ],
)
def test_what_is_printed_logged_and_saved_is_one_model(flags, capsys, make_trainer):
    from lightning_topics import TextDataModule

    run(f"fit --model ContrastiveNTM --model.num_topics 7 {DATA} --trainer.max_epochs 5 {flags}")
    printed, model = capsys.readouterr().out, ContrastiveNTM.load_from_checkpoint(checkpoint())
    assert all(" ".join(words) in printed for words in model.top_words(10))
    (scores,) = make_trainer().validate(model, TextDataModule("posts.csv"), verbose=False)
    logged = pd.read_csv("lightning_logs/version_0/metrics.csv").dropna(subset="val/loss").iloc[-1]
    assert logged[list(scores)].to_dict() == pytest.approx(scores)


def test_a_monitor_changes_no_score():
    monitor = "--trainer.callbacks+=EarlyStopping --trainer.callbacks.monitor val/loss"
    for flags in "", monitor:
        run(f"fit --model ContrastiveNTM --model.num_topics 7 {DATA} --trainer.max_epochs 3 {flags}")
    first, second = (pd.read_csv(f"lightning_logs/version_{run}/metrics.csv") for run in (0, 1))
    pd.testing.assert_frame_equal(first, second)
