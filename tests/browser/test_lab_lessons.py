"""The main widgets of lessons 7 to 9, in real JupyterLab."""

from playwright.sync_api import expect


def test_runs_and_rounds(lab):
    with lab.open("07") as lesson:
        runs, rounds = lesson.widgets.all()
        lesson.slide(runs, "episodes")
        expect(runs).to_contain_text("Failure rate")
        lesson.click(rounds, "next")
        expect(rounds).to_contain_text("Round 2")


def test_the_dashboard(lab):
    with lab.open("08") as lesson:
        dashboard = lesson.widgets.first
        lesson.click(dashboard, "pin")
        lesson.slide(dashboard, "ρ", "ArrowLeft")
        lesson.slide(dashboard, "μ", "ArrowRight")  # perhaps before the last view is complete
        expect(dashboard).to_contain_text("ρ = 0.03, μ = 0.45")
        expect(dashboard).not_to_contain_text("running")
        expect(dashboard).to_contain_text("Pinned (ρ = 0.1, μ = 0.24)")
        lesson.assert_no_errors()


def test_the_hard_worlds(lab):
    with lab.open("09") as lesson:
        lesson.slide(lesson.widgets.first, "level")
        expect(lesson.widgets.first.locator("img[alt*='n = 6,']")).to_be_visible()
