from dataclasses import replace
from itertools import product

import pytest
from PySide6.QtCore import QRectF, Qt

from llamadial.app.host.settings import SETTINGS
from llamadial.app.presets import library
from llamadial.fit.speed.turn import Turn
from llamadial.hardware.cards import gpu_named
from llamadial.ui.models.download import DownloadDialog
from llamadial.ui.tune.uses import TurnDialog
from tests.support.running import small_config
from tests.support.window import settled

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def page(window):
    return window.page("Tune")


def test_an_option_is_chosen_on_the_plot_and_applied_as_one_step(qtbot, window, page, workspace):
    tuner, offers = workspace.tuner, page.results.trade_offs
    tuner.edit({"n-cpu-moe": None})
    qtbot.mouseClick(page.uses.buttons["agent"], LEFT)
    settled(qtbot, workspace)
    before, finest = tuner.config, tuner.planner.plan.options[-1]
    assert not offers.plot.now.fits
    qtbot.mouseClick(offers.plot, LEFT, pos=offers.plot.position_of(finest.point).toPoint())
    assert offers.buttons["Best quality"].isChecked()
    assert "Needs a download of about" in offers.explanation.text()
    qtbot.mouseClick(offers.apply, LEFT)
    settled(qtbot, offers)
    assert (tuner.launch.config, tuner.launch.estimate.verdict) == (finest.launch.config, "fits")
    assert finest.point.quality.word in page.results.verdict.loss.value.text().lower()
    window.findChild(DownloadDialog).reject()
    tuner.undo()
    assert tuner.config == before


def test_the_cross_covers_no_label_wherever_it_is(qtbot, page, workspace):
    settled(qtbot, workspace)
    plot, options = page.results.trade_offs.plot, workspace.tuner.planner.plan.options
    for option, percent in product(options, range(70, 150, 5)):
        plot.show_now(replace(option.point, seconds=option.point.seconds * percent / 100))
        cross = QRectF(-6, -6, 12, 12).translated(plot.position_of(plot.now))
        assert len(labels := plot.labels()) >= len(options)
        assert not [text for text, box in labels.items() if box.intersects(cross)]


@pytest.mark.parametrize("windows", [False, True])
def test_advice_on_what_does_not_fit_applies_the_plan(qtbot, page, workspace, windows):
    workspace.tuner.tune_for(replace(workspace.tuner.machine, windows=windows))
    workspace.tuner.edit({"n-cpu-moe": None})
    settled(qtbot, workspace)
    (banner,) = (one for one in page.results.findings.banners if one.button.text() == "Apply the plan")
    qtbot.mouseClick(banner.button, LEFT)
    settled(qtbot, workspace)
    assert page.results.trade_offs.apply.text() == "In use"
    assert workspace.tuner.launch.estimate.verdict == "fits"


def test_a_changed_turn_is_planned_for_and_kept(qtbot, window, page, workspace):
    qtbot.mouseClick(page.uses.edit, LEFT)
    dialog = window.findChild(TurnDialog)
    dialog.read.setValue(9000)
    qtbot.mouseClick(dialog.keep, LEFT)
    settled(qtbot, workspace)
    assert workspace.tuner.planner.plan.request.turn == SETTINGS.load().turn == Turn(9000, 600, 4000)


def test_the_split_follows_a_slider_as_far_as_its_track_says(page, workspace):
    tuner, slider = workspace.tuner, page.dials.context.slider
    cards = gpu_named("RTX 3090", 24576), gpu_named("RTX 3060", 12288)
    tuner.tune_for(replace(tuner.machine, gpus=cards))
    tuner.edit({"tensor-split": "41,0", "parallel": 1, "n-cpu-moe": None})
    tuner.lock("split", False)
    slider.setValue(stop := page.dials.contexts.nearest(262144))
    assert slider.verdicts[stop] == tuner.launch.estimate.verdict == "fits"
    tuner.undo()
    tuner.lock("split", True)
    slider.setValue(stop)
    assert slider.verdicts[stop] == tuner.launch.estimate.verdict == "over"


def test_the_context_follows_the_use_until_the_user_chooses_one(qtbot, page, workspace):
    tuner = workspace.tuner
    qtbot.mouseClick(page.uses.buttons["agent"], LEFT)
    settled(qtbot, workspace)
    assert tuner.planner.plan.options[0].launch.config.get("ctx-size") == "65536"
    assert "context-short" in {one.id for one in tuner.findings}
    qtbot.mouseClick(page.solve.button, LEFT)
    settled(qtbot, page.solve)
    assert tuner.config.get("ctx-size") == "65536"
    tuner.plan_for("chat")
    assert tuner.request.tokens == 16384
    tuner.slide({"ctx-size": 32768})
    tuner.plan_for("agent")
    assert tuner.request.tokens == 32768


def test_a_typed_split_is_the_users_own(page, workspace):
    tuner, slider = workspace.tuner, page.dials.context.slider
    tuner.tune_for(replace(tuner.machine, gpus=(gpu_named("RTX 4060 Ti", 16380),) * 2))
    tuner.edit({"tensor-split": "9,1", "parallel": 1, "n-cpu-moe": None})
    assert slider.verdicts[slider.value()] == tuner.launch.estimate.verdict == "over"
    slider.setValue(slider.value() + 1)
    assert tuner.config.get("tensor-split") == "9,1"
    tuner.edit({"tensor-split": None})
    assert tuner.resplits


def test_room_is_left_for_a_preset_that_does_not_run(qtbot, page, workspace, skeleton):
    library.save_preset(library.preset_from("Small", small_config(skeleton("tiny-dense-Q8_0"))))
    page.place.choices.aboutToShow.emit()
    settled(qtbot, page.place)
    page.place.choices.actions()[-1].trigger()
    settled(qtbot, workspace)
    assert page.place.text() == "Beside Small"
    assert "Small" in {name for bar in page.results.bars.bars for name, _, mib in bar.parts if mib}
