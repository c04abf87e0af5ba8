import numpy as np
import pandas as pd
import plotly.graph_objects as go

from lightning_topics.experiments.page import figures


def test_a_linked_topic_that_leads_only_by_rounding_is_no_win(monkeypatch):
    drawn = []
    monkeypatch.setattr(go.Figure, "to_html", lambda page, **options: drawn.append(page))
    setting = {"corpus": "posts", "topics": 4}
    summary = pd.DataFrame({**setting, "model": ["old", "new"], "npmi": 0.3, "npmi_sd": 0.01})
    scores = {"npmi": [np.nextafter(0.3, 1), 0.3001, 0.2, 0.4], "baseline_npmi": 0.3}
    links = pd.DataFrame({**setting, "model": "new", "seed": 0, "divergence": [0.1, 0.2, 0.3, 0.4], **scores})
    figures(summary, links, "old")
    assert drawn[0].data[-1].y.tolist() == [0, 1, 1, 2]
