"""Programs that follow a release's manual keep working. The fixtures hold its examples and its recipes."""

import re
from importlib import import_module

import pytest

from lightning_topics.cli.main import main
from tests.examples import commands, fences, run_examples
from tests.stored import FIXTURES

MANUAL = FIXTURES / "manual-5822107"
PAGES = sorted(MANUAL.glob("*.md"))
# These need a download, a service or several processes, so they are parsed and not run.
SHOWN = [line for page in PAGES for _, code in fences(page, "text") for line in commands(code)]
RECIPES = [
    path
    for path in sorted(MANUAL.rglob("*.yaml"))
    if re.search(r"(?m)^model:.*\n(.*\n)*data:", path.read_text())
]
MODULES = {
    "analysis.evaluation": "align_topics forest_f1 intrusion_questions perplexity reference_npmi"
    " seed_p_value",
    "analysis.family_names": "family_words",
    "figures.hierarchy": "approximation_heatmaps factor_heatmaps parent_heatmaps",
    "figures.printing": "profile_figure save_figure tree_figure",
    "functional.views": "View extreme_entries replaced",
    "nn.share_layer": "ShareLayer",
}


def printed(arguments, capsys):
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    assert not stop.value.code
    return capsys.readouterr().out


@pytest.mark.parametrize(
    "page", [page for page in PAGES if fences(page, "python", "sh")], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    run_examples(page, MANUAL / "recipes")


@pytest.mark.parametrize("arguments", SHOWN, ids=lambda arguments: " ".join(arguments)[:70])
def test_the_commands_in_text_fences_are_understood(arguments, capsys, monkeypatch):
    monkeypatch.chdir(MANUAL)
    if arguments[0] in ("fit", "predict"):
        assert "class_path" in printed([*arguments, "--print_config"], capsys)
    else:
        known = re.findall(r"--\w+", printed([arguments[0], "--help"], capsys))
        assert {word for word in arguments if word.startswith("--")} <= set(known)


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda path: path.relative_to(MANUAL).as_posix())
def test_the_recipes_are_understood(recipe, capsys):
    assert "class_path" in printed(["fit", "--config", str(recipe), "--print_config"], capsys)


@pytest.mark.parametrize("module", MODULES)
def test_the_modules_that_it_names_are_there(module):
    assert set(MODULES[module].split()) <= set(dir(import_module(f"lightning_topics.{module}")))
