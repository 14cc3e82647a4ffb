import numpy as np
import pytest

from certify.checking.execute import execute
from certify.checking.run import Settings
from certify.checks.instability import learned
from certify.stability import baseline


def test_without_torch_it_is_skipped_with_the_install_command(monkeypatch):
    monkeypatch.setattr(learned, "find_spec", lambda name: None)
    finding = execute(learned.learned, Settings(thorough=True))
    assert finding.verdict == "skipped" and 'pip install ".[learned]"' in finding.detail


def test_a_tiny_experiment_trains_attacks_and_plots_every_method(monkeypatch):
    pytest.importorskip("torch")
    from certify.stability import experiment

    tiny = experiment.Size(side=16, images=200, test_images=2, unet_steps=40, automap_steps=5, attack_steps=3)
    monkeypatch.setattr(experiment, "Size", lambda: tiny)
    monkeypatch.setattr(baseline, "INNER", [4])
    finding = execute(learned.learned, Settings(thorough=True))
    assert finding.verdict == "holds", finding.detail
    trade_off, measurements, claims, *pictures = finding.exhibits
    assert len(trade_off.panels[0].series) == len(measurements.rows) == len(pictures) - 1 == 6
    assert np.ravel(trade_off.panels[0].series[0].x) == pytest.approx(1, abs=0.02), "zero filling has norm 1"
    assert {row[1] for row in claims.rows} == {"yes", "no"}
