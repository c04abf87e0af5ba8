import nbformat
import pandas as pd
from nbclient import NotebookClient


def test_the_example_goes_from_a_table_to_the_workbook(pytestconfig, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    notebook = nbformat.read(pytestconfig.rootpath / "examples/survey.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert outputs[-1].data["text/html"].startswith("<iframe")
    sheets = pd.read_excel(tmp_path / "results/report.xlsx", sheet_name=None, engine="openpyxl")
    assert any("Late and lost parcels" in sheet.to_string() for sheet in sheets.values())
