"""Programs that follow a release's manual keep working, and get the files and columns that it promised.

The fixtures hold the examples and recipes of 9820385, and those of 5822107 that it does not repeat.
"""

import re
from functools import partial
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest
import yaml

from lightning_topics.cli.main import main
from tests.corpora import planted_texts
from tests.examples import commands, fences, run_examples
from tests.stored import FIXTURES

LATEST = FIXTURES / "manual-9820385"
PAGES = sorted(FIXTURES.glob("manual-*/*.md"))
YAMLS = sorted(FIXTURES.glob("manual-*/recipes/**/*.yaml"))
# These need a download, a service or several processes, so they are parsed and not run.
SHOWN = {
    " ".join(line): line for page in PAGES for _, code in fences(page, "text") for line in commands(code)
}
MODULES = {
    "analysis.evaluation": "align_topics forest_f1 intrusion_questions perplexity reference_npmi"
    " seed_p_value",
    "analysis.family_names": "family_words",
    "figures.hierarchy": "approximation_heatmaps factor_heatmaps parent_heatmaps",
    "figures.printing": "profile_figure save_figure tree_figure",
    "functional.views": "View extreme_entries replaced",
    "nn.share_layer": "ShareLayer",
}

# The steps of CHANGELOG.md that a frozen file needs, as (before, after).
UPGRADES = {
    "manual-9820385/recipes/sweeps/contrastive_ntm.yaml": [("  - --model.autoencoder=true\n", "")],
}

TAGS = "known_words topic_0 topic_1 main_topic main_name topics topics_named set_aside row"
SHARES = "topic name share low high mentions documents"
EFFECTS = "term estimate low high p_value p_adjusted reference"
# For each page, the files that its examples must leave, and the columns that the manual gave them.
PROMISED = {
    "manual-9820385/README.md": {
        "tagged.csv": f"text {TAGS}",
        "to-code.xlsx": "row text code",
        "results/stability.csv": "topic",
    },
    "manual-9820385/explore.md": {
        "tagged.csv": f"text {TAGS}",
        "results/edits-earlier-1.yaml": "",
        "results/documents.csv": f"text party year author {TAGS}",
        "results-2/documents.csv": f"text party year author {TAGS} added_by_update",
        "results-2/changes.csv": "topic name before after low high",
    },
    "manual-9820385/report.md": {
        **{f"results/{name}": "" for name in ("report.html", "report.xlsx", "model.ckpt", "run.zip")},
        **{f"results/{name}": "" for name in ("edits.yaml", "config.yaml", "together.csv")},
        "results/topics.csv": f"{SHARES} words leads family npmi",
        "results/groups.csv": f"{SHARES} group",
        "results/trends.csv": f"{SHARES} group period",
        "results/effects.csv": f"topic name {EFFECTS}",
        "results/words.csv": "topic name word",
        "results/typical.csv": "topic name text",
    },
    "manual-9820385/categories.md": {
        "to-code.csv": "row text code",
        "tickets/categories.csv": "category share low high group",
        "tickets/category_effects.csv": f"category {EFFECTS}",
        "tickets/coder.csv": "precision recall more_codes",
        "tickets/documents.csv": f"{TAGS} category confidence",
        "tickets/check.csv": "",
        "tickets/confusions.csv": "",
        "steered/topics.csv": f"{SHARES} basis",
        "steered/codebook.csv": "topic name",
    },
    "manual-9820385/experiments.md": {
        "out/study/results.md": "",
        "out/study/figures.html": "",
        "out/study/results.csv": "corpus topics model seeds npmi npmi_sd npmi_p f1 perplexity",
        "out/study/differences.csv": "model against score difference low high p_adjusted verdict",
        "out/study/runs.csv": "corpus topics model seed npmi npmi_strict diversity f1 folder",
        "out/study/topics.csv": "model seed words topic_npmi",
        "out/study/alignment.csv": "model seed divergence words baseline_words",
        "questions.csv": "topic word_1 word_6 intruder",
    },
    "manual-9820385/training.md": {"shares.csv": "text known_words topic_0 topic_3 main_topic"},
    "manual-9820385/hierarchies.md": {"who-and-when.svg": ""},
    "manual-9820385/notebooks.md": {"run/documents.csv": TAGS},
}


def named(path):
    return path.relative_to(FIXTURES).as_posix()


def upgraded(path, text):
    for before, after in UPGRADES.get(named(path), ()):
        assert before in path.read_text("utf-8")
        text = text.replace(before, after)
    return text


def printed(arguments, capsys):
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    assert not stop.value.code
    return capsys.readouterr().out


@pytest.mark.filterwarnings("ignore:`max_epochs` was not set")  # said before AutomaticBudget sets it
@pytest.mark.parametrize("page", [page for page in PAGES if fences(page, "python", "sh")], ids=named)
def test_the_examples_run_and_leave_what_was_promised(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    names = run_examples(page, LATEST / "recipes", partial(upgraded, page))
    for file, columns in PROMISED.get(named(page), {}).items():
        assert Path(file).stat().st_size
        if columns:
            table = pd.read_excel(file) if file.endswith(".xlsx") else pd.read_csv(file)
            assert (set(columns.split()) - set(table), len(table) > 0) == (set(), True), file
    if "later" in names:  # the same tables, from Python
        assert names["found"].documents.index.equals(names["posts"].index)
        assert set(names["found"].categories["category"]) == set(names["sheet"]["code"])
        assert set(TAGS.split()) <= set(names["tagged"])
        assert {"before", "after"} <= set(names["later"].changes)


def test_texts_that_are_cut_get_a_file_of_passages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = planted_texts(48)
    texts = [f"{first.capitalize()}. {second.capitalize()}." for first, second in pairwise(texts)]
    pd.DataFrame({"text": texts}).to_csv("posts.csv", index=False)
    main(["explore", "posts.csv", "--num_topics=4", "--refits=0", "--out=results"])
    passages = pd.read_csv("results/passages.csv")
    assert {"row", "start", "end", "topic_0", "topic_3"} <= set(passages)
    assert (set(passages["row"]), len(passages) > 47) == (set(range(1, 48)), True)


def test_each_promise_and_upgrade_is_of_a_frozen_file():
    assert {*PROMISED, *UPGRADES} <= set(map(named, PAGES + YAMLS))


@pytest.mark.parametrize("arguments", SHOWN.values(), ids=lambda arguments: " ".join(arguments)[:70])
def test_the_commands_in_text_fences_are_understood(arguments, capsys, monkeypatch):
    monkeypatch.chdir(LATEST)
    if arguments[0] in ("fit", "predict"):
        assert "class_path" in printed([*arguments, "--print_config"], capsys)
    else:
        known = re.findall(r"--\w+", printed([arguments[0], "--help"], capsys))
        assert {word for word in arguments if word.startswith("--")} <= set(known)


@pytest.mark.filterwarnings(r"ignore:\s*Changing class_path")  # as one sweep does, until jsonargparse 5
@pytest.mark.parametrize(
    "path", [path for path in YAMLS if re.search("(?m)^(model|command):", path.read_text())], ids=named
)
def test_the_recipes_and_sweeps_are_understood(path, capsys, monkeypatch):
    recipe = yaml.safe_load(upgraded(path, path.read_text("utf-8")))
    arguments = ["fit", f"--config={yaml.safe_dump(recipe)}"]
    if "command" in recipe:
        monkeypatch.chdir(path.parents[2])
        arguments = [word for word in recipe["command"] if "${" not in word]
        arguments += [f"--{name}={own['values'][-1]}" for name, own in recipe["parameters"].items()]
    assert "class_path" in printed([*arguments, "--print_config"], capsys)


@pytest.mark.parametrize("module", MODULES)
def test_the_modules_that_it_names_are_there(module):
    assert set(MODULES[module].split()) <= set(dir(import_module(f"lightning_topics.{module}")))
