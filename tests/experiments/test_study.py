from pathlib import Path

import pandas as pd
import pytest
import torch
import yaml
from scipy.stats import ttest_ind, ttest_rel

from lightning_topics import BAT, WLDA, Scholar
from lightning_topics.cli.compare import compare_command
from lightning_topics.cli.main import main
from lightning_topics.experiments.study import Study
from tests.corpora import planted_texts

PAPER = Path(__file__).parents[2] / "recipes/paper"
PUBLISHED = [*(f"table{number}" for number in range(1, 8)), "figure3", "figure4", "figure5"]
DATA = {"class_path": "TextDataModule", "init_args": {"source": "posts.csv", "test_fraction": 0.3}}
RECIPE = {
    "seeds": [0, 1],
    "topics": [9],
    "trainer": {"max_epochs": 1},
    "corpora": {"posts": {"data": DATA, "labels": "theme"}},
    "models": {"<b>Scholar": {"model": "Scholar"}, "W-LDA": {"model": "WLDA"}},
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"text": planted_texts(length=4), "theme": list("abcd") * 40}).to_csv("posts.csv")


def compare(*flags, **changes):
    Path("mine.yaml").write_text(yaml.safe_dump(RECIPE | changes, sort_keys=False))
    compare_command(["mine.yaml", "--out", "out", *flags])


def test_the_table_summarises_the_runs_and_a_second_call_repeats_none(monkeypatch):
    compare()
    runs, results = pd.read_csv("out/mine/runs.csv"), pd.read_csv("out/mine/results.csv")
    scholar, wlda, control = runs["npmi"].to_numpy().reshape(3, 2)
    assert results["npmi"].tolist() == pytest.approx([scholar.mean(), wlda.mean(), control.mean()])
    assert results["npmi_sd"][1] == pytest.approx(wlda.std(ddof=1))
    assert results["npmi_p"][1] == pytest.approx(ttest_rel(wlda, scholar).pvalue)
    assert results["f1"].min() > 0.7
    assert results["perplexity"].between(1, 40).all()
    assert len(pd.read_csv("out/mine/differences.csv")) == 3 * 7
    assert len(pd.read_csv("out/mine/alignment.csv")) == 2 * 9
    table = Path("out/mine/results.md").read_text()
    assert f"| posts | 9 | &lt;b&gt;Scholar | 2 | {scholar.mean():.3f} ±" in table
    assert "b\\u003eScholar" not in Path("out/mine/figures.html").read_text()
    model = Scholar.load_from_checkpoint(f"out/runs/{runs['folder'][0]}/model.ckpt")
    assert pd.read_csv("out/mine/topics.csv")["words"][:9].str.split().tolist() == model.top_words(10)

    monkeypatch.delattr(WLDA, "training_step")
    compare()
    assert Path("out/mine/results.md").read_text() == table
    compare(test="welch")
    welch = ttest_ind(wlda, scholar, equal_var=False).pvalue
    assert pd.read_csv("out/mine/results.csv")["npmi_p"][1] == pytest.approx(welch)


@pytest.mark.parametrize("kind", ["ContrastiveNTM", {"class_path": "BATM", "init_args": {"critic_steps": 1}}])
def test_the_control_keeps_the_weights_of_its_start(kind):
    compare("--seeds", "0", "--max_epochs", "2", models={"base": {"model": kind}})
    study = Study(Path("mine.yaml"), {"seeds": [0]}, limits={"max_epochs": 2})
    start = study.instantiate(study.trials[0].config, 0)[0]
    start.prepare(study.trials[0].data, 0)
    kept = []
    for run in study.trials:
        fitted = dict(type(start).load_from_checkpoint(f"out/runs/{run.key}/model.ckpt").named_parameters())
        own = {name: value for name, value in start.named_parameters() if "critic" not in name}
        kept.append(all(torch.equal(value, fitted[name]) for name, value in own.items()))
    assert kept == [False, True]


def test_each_model_gets_its_own_defaults():
    Path("mine.yaml").write_text(yaml.safe_dump(RECIPE, sort_keys=False))
    study = Study(Path("mine.yaml"), {})
    assert study.instantiate(study.trials[2].config, 1)[0].hparams == WLDA(9, seed=1).hparams


def test_changed_texts_or_settings_are_run_again():
    one = ["--seeds", "0", "--only", "W-LDA"]
    compare(*one)
    compare(*one, "--max_steps", "2")
    pd.DataFrame({"text": planted_texts(seed=1), "theme": list("abcd") * 40}).to_csv("posts.csv")
    compare(*one)
    assert len(list(Path("out/runs").iterdir())) == 3 * 2


def test_a_failed_run_is_reported_and_tried_again_alone(monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(WLDA, "training_step", lambda *_: 1 / 0)
        with pytest.raises(ValueError, match="2 of 6 runs failed"):
            compare()
    assert "| posts | 9 | W-LDA | 1 | ZeroDivisionError" in Path("out/mine/results.md").read_text()
    assert len(pd.read_csv("out/mine/runs.csv")) == 4
    compare()
    assert capsys.readouterr().out.count("finished earlier") == 4
    assert "failed" not in Path("out/mine/results.md").read_text()


def test_each_run_is_logged_to_wandb_when_asked(offline):
    compare("--wandb", "study", "--seeds", "0")
    logs = [path.read_bytes() for path in Path().glob("wandb/offline-run-*/*.wandb")]
    assert [b"result/f1" in log for log in logs] == [True] * 3


@pytest.mark.parametrize(
    ("last", "changes", "message"),
    [
        ({"model": "Nonsense"}, {}, "Nonsense.*BATM, ContrastiveClusters"),
        ({"model": {"sampler": "Nonsense"}}, {}, "Nonsense.*WordSampler"),
        ({"model": {"dropuot": 0.1}}, {}, "dropuot"),
        ({"model": {"dropout": 2}}, {}, "dropout=2"),
        ({"modle": "WLDA"}, {}, "'modle'. The valid ones are 'config', 'model'"),
        ({"data": {"text_column": "body"}}, {}, "The columns are"),
        ({"data": {"test_fraction": 0}}, {}, "no test documents"),
        ({"model": "WLDA", "data": {"label_column": "theme"}}, {}, "uses no labels"),
        ({"model": "Scholar", "trainer": {"callbacks": "ConstantBeta"}}, {}, "ConstantBeta has no effect"),
        ({"model": {"label_weight": 2}}, {}, "`label_weight` has no effect"),
        ({"model": {"published": "nips"}}, {}, "no settings for 'nips'"),
        ({"trainer": {"precision": "bf16-true"}}, {}, "bf16-mixed"),
        ({}, {"baseline": "LDA"}, "'LDA'. The valid ones"),
        ({}, {"test": "sign"}, "'paired', 'welch'"),
        ({}, {"seeds": 3}, "list of whole numbers"),
        ({}, {"corpora": {"posts": {"data": DATA, "labels": "class"}}}, "no column 'class'"),
    ],
)
def test_a_mistake_fails_before_the_first_run(last, changes, message):
    with pytest.raises(ValueError, match=f"(?s){message}"):
        compare(models={"first": {}, "last": last}, **changes)
    assert not Path("out").exists()


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    root = tmp_path_factory.mktemp("published")
    for corpus in ("20ng", "imdb", "wikitext"):
        texts = planted_texts(120, length=60)
        texts = (
            [line for text in texts for line in ("", "= Title =", "", text)]
            if corpus == "wikitext"
            else texts
        )
        (root / corpus).mkdir()
        for split in ("train", "validation", "test"):
            pd.DataFrame({"text": texts, "label": [0, 1] * (len(texts) // 2)}).to_parquet(
                root / corpus / f"{split}.parquet"
            )
    return root


def test_the_published_recipes_hold_the_published_settings(published):
    study = Study(PAPER / "table2.yaml", {}, ["SCHOLAR"], data_root=published)
    assert [run.seed for run in study.trials] == [0, 1, 2, 3, 4] * 4
    for run, rate in zip(study.trials[:10:5], (0.002, 0.001), strict=True):
        model, flags = study.instantiate(run.config, 0)
        settings = model.hparams
        assert (type(model), settings["learning_rate"], settings["hidden_size"]) == (Scholar, rate, 300)
        assert (flags["max_epochs"], run.data.batch_size) == (500, 200)


@pytest.mark.parametrize("name", PUBLISHED)
def test_each_published_recipe_runs(name, published, tiny_teacher, monkeypatch):
    def logits(self, *arguments):
        return real(BAT(str(tiny_teacher), epochs=1, cache_dir=str(published)), *arguments)

    real = BAT.logits
    monkeypatch.setattr(BAT, "logits", logits)
    corpus = ("20ng", "imdb", "wikitext")[PUBLISHED.index(name) % 3]
    flags = (
        f"--seeds 0 --topics 4 --max_steps 2 --only {corpus} --data_root {published} --out {published}/out"
    )
    main(["compare", str(PAPER / f"{name}.yaml"), *flags.split()])
    recipe = yaml.safe_load((PAPER / f"{name}.yaml").read_text())
    runs = pd.read_csv(published / "out" / name / "runs.csv")
    assert runs["model"].tolist() == [*recipe["models"], f"{recipe['baseline']}, untrained"]
    assert runs["folder"].is_unique
