"""Coding one row at a time."""

import numpy as np
import pandas as pd
import pytest

from lightning_topics import InputError, open_run, rebuild_report, sample, update
from lightning_topics.report.page import render_page
from tests.analysis.posts import posts
from tests.run.uncoded import TABLE, uncoded


@pytest.fixture
def found():
    return uncoded()


def code(desk, rows):
    for row in rows:
        desk.save(row, desk.add_category(TABLE.subject.iloc[row - 1]))


def test_each_code_is_on_disk_at_once_and_figures_follow_the_retraining(found, tmp_path):
    desk, stored = found.save(tmp_path).coding, (tmp_path / "run.zip").read_bytes()
    chosen = desk.to_teach(8)
    assert chosen.suggestion.tolist() == [[]] * 8
    assert set(TABLE.subject.iloc[chosen.row - 1]) == set(TABLE.subject)
    code(desk, chosen.row)
    drawn = desk.to_sample(12)
    assert drawn.columns.tolist() == ["row", "text"]
    assert desk.to_sample(skip=drawn.row[:2]).row.item() == drawn.row[2]
    code(desk, drawn.row)
    assert found.categories.empty
    assert desk.progress == {"coded": 20, "drawn": 12, "chosen": 8, "unlearned": 20}
    assert (tmp_path / "run.zip").read_bytes() == stored

    desk.retrain()
    assert found.categories.coded[0] == 12
    pd.testing.assert_frame_equal(open_run(tmp_path).categories, found.categories)
    row, _, suggestion = desk.to_teach().iloc[0]
    assert suggestion == desk.tags(row).query("tagged").category.tolist() == [TABLE.subject.iloc[row - 1]]
    assert desk.tags(desk.to_sample().row.item()).empty

    rebuild_report(tmp_path)
    assert not (tmp_path / "codes.zip").exists()
    assert open_run(tmp_path).coding.progress == desk.progress
    with pytest.raises(InputError, match="changed since it was opened"):
        desk.save(1, "other")


def test_a_new_run_in_the_folder_keeps_them_and_knows_which_were_random(found, tmp_path):
    desk = found.save(tmp_path).coding
    code(desk, [*desk.to_teach(4).row, *desk.to_sample(10).row])
    later = uncoded().save(tmp_path, overwrite=True)
    assert open_run(tmp_path).coding.progress["coded"] == 0
    assert later.add_codes(tmp_path / "codes-earlier-1.csv").categories.coded[0] == 10


def test_passages_people_and_taking_back(found):
    desk = found.coding
    for name in "Sea", "Farm":
        desk.add_category(name)
    desk.save(3, ["sea"], 0, 5)
    desk.save(3, "farm", 6, 9)
    desk.save(3, "farm; other", 6, 9)
    desk.save(4, "sea", person="Ann")
    desk.save(4, "farm", person="Ben")
    assert desk.codes(3).to_numpy().tolist() == [[0, 5, ["Sea"], ""], [6, 9, ["Farm", "other"], ""]]
    desk.retrain()
    assert found.rows.code[[3, 4]].tolist() == ["Farm; Sea", "Sea"]
    assert found.unsettled.row.tolist() == [4]
    desk.take_back(3, 0, 5)
    desk.take_back(4, person="Ann")
    desk.retrain()
    assert found.rows.code[4] == "Farm"
    assert desk.codes(3).start.tolist() == [6]
    desk.remove_category("sea")
    assert desk.categories == ["Farm", "other"]
    for row in 3, 4:
        desk.take_back(row)
    desk.retrain()
    assert found.categories.empty
    assert "category" not in found.documents


def test_topics_start_the_list_and_mistakes_are_refused(found):
    desk = found.rename({0: "Fees; charges", 1: "Fraud"}).hide(2).coding
    assert desk.use_topics() == ["Fees, charges", "Fraud", found.names[3]]
    assert desk.add_category(" fraud ") == "Fraud"
    desk.save(1, "Fees, charges")
    for mistake, cause in [
        (lambda: desk.add_category("Fruad"), "one letter"),
        (lambda: desk.add_category("a; b"), "cannot name"),
        (lambda: desk.add_category("N/A"), "cannot name"),
        (lambda: desk.remove_category("Fees, charges"), "code of the rows '1'"),
        (lambda: desk.save(1, "Tax"), "no category 'Tax'"),
        (lambda: desk.save(1, []), "Give the row"),
        (lambda: desk.save(0, "Fraud"), "no row 0"),
        (lambda: desk.save(1, "Fraud", 5, 5), "no passage"),
    ]:
        with pytest.raises(InputError, match=cause):
            mistake()
    assert desk.progress["unlearned"] == 1


def test_chosen_rows_are_no_sample_even_where_the_run_forgot_them(found):
    sheet = sample(found, 40, teach=True)
    assert not np.isin(sample(found, 300).row, sheet.row).any()
    later = uncoded().add_codes(sheet.assign(code=TABLE.subject[sheet.index]))
    assert later.categories.share.isna().all()
    assert (later.documents.category == TABLE.subject).mean() > 0.95


def test_the_advice_follows_what_the_codes_lack(found):
    def after(sheet, codes=TABLE.subject):
        return found.add_codes(codes[sheet.index], overwrite=True).coding.advice

    assert "random sample: it gives shares" in found.coding.advice
    assert "random sample: some shares have no figure" in after(sample(found, 8, teach=True))
    sheet, noisy = sample(found, 30), TABLE.subject.mask(np.arange(400) % 4 == 0, "sea")
    assert "random sample: that narrows" in after(sheet, noisy)
    assert "no coded row has yet" in after(sheet[:6], TABLE.text)
    assert "hardly narrow" in after(pd.concat([sheet, sample(found, 300)]))
    assert after(TABLE) == ""


def test_after_an_update_the_queue_turns_to_the_new_rows_and_their_change_is_tested(found):
    found.add_codes(TABLE.subject[sample(found, 60).index])
    sample(found, 5)
    new = posts(500, seed=1).query("subject != 'sea'")[:200].reset_index(drop=True)
    later = update(found, new, all_new=True, progress=False)
    assert later.category_changes.after.isna().all()
    rows = later.coding.to_sample(40).row
    assert rows.min() > 400
    changes = later.add_codes(
        pd.DataFrame({"row": rows, "code": new.subject[rows - 401].to_numpy()})
    ).category_changes
    assert changes.set_index("category").verdict["sea"] == "fell"
    assert changes.columns[1:].tolist() == later.changes.columns[1:-1].tolist()
    assert 'id="category-changes"' in render_page(later.tables)
