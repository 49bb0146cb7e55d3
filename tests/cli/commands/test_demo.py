import re


def test_it_fits_one_screen_and_shows_planning_ahead(rlcore, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    status, out, _ = rlcore("demo")
    assert status == 0
    assert len(out.splitlines()) <= 22  # With the command above and the prompt below.
    assert max(map(len, out.splitlines())) <= 80

    def row(title):
        return [float(x.replace(",", "")) for x in re.search(f" {title} (.*)", out)[1].split()]

    double_q, dyna_q = row("11 to 50")
    assert dyna_q < double_q / 2
    assert row("exact") == [-100.83, -100.83]
    assert row("learned")[1] == -100.83
    assert row("shortest") == [104, 104]
    assert len(re.findall("[↑↓←→]", out)) == 104


def test_in_a_narrow_window_the_numbers_go_under_the_maze(rlcore, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    out = rlcore("demo").out
    assert max(map(len, out.splitlines())) <= 50
    assert out.index("Start value") > out.rindex("█")
