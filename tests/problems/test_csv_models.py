import csv
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rlcore as rl

HEADER = "state,action,next_state,probability,reward"
CLEAN = f"""\
{HEADER},terminated
café,wait,café,0.75,1.5,false
low,go,café,0.5,-3,false
café,wait,low,0.25,-1250.5,false
low,go,low,0.5,0,true
"""
TABLE = {
    "café": {"wait": [(0.75, "café", 1.5, False), (0.25, "low", -1250.5, False)]},
    "low": {"go": [(0.5, "café", -3, False), (0.5, "low", 0, True)]},
}


def each_row(change):
    return "".join(",".join(change(line.split(","))) + "\n" for line in CLEAN.splitlines())


SAVED = {
    "clean": CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": each_row(lambda row: [f' "{cell}"' for cell in row]),
    "header's case": CLEAN.replace(HEADER, "STATE,Action,Next State,Probability,reward"),
    "column order": each_row(lambda row: row[::-1]),
    "other columns": each_row(
        lambda row: ["", *row, '"a, note\nof two lines"' * (row[0] == "low")]
    ),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,\n  \n"),
    "title": 'My "robot", by state; v2\n\n' + CLEAN,
    "fractions": CLEAN.replace("0.75", "3/4").replace("0.25", "25%").replace("-3", "−6 / 2"),
    "grouped digits": CLEAN.replace("-1250.5", '"-1,250.5"'),
    "flags": CLEAN.replace(",false", "").replace("true", "TRUE"),
    "split accents": CLEAN.replace("café", unicodedata.normalize("NFD", "café"), 1),
}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("données") / "model.csv"

    def load(text, start=None):
        path.write_bytes(text.encode())
        return rl.load_mdp(path, gamma=0.9, start=start)

    return load


@pytest.mark.parametrize("saved", SAVED)
def test_files_as_people_save_them(load, saved):
    assert load(SAVED[saved], "low") == rl.MDP.from_table(TABLE, gamma=0.9, start="low")


def test_whole_numbers_are_int_labels_and_text_can_name_them(load):
    text = f"{HEADER}\n1,0,2.0,1,5\n0,0,1,1,7\n"
    mdp = load(text, start=" 1")
    assert mdp == load(text, start=1) == load(text, start={"1": 1})
    assert (mdp.state_labels, mdp.outcomes(1, 0)) == (range(3), ((1, 2, 5, True),))
    assert load(f"{HEADER}\n007,a,7,1,0").state_labels == ("007", 7)


@pytest.mark.parametrize(
    ("delimiter", "probability", "reward", "value"),
    [
        (";", "1", "1,250", 1.25),
        (";", "1.0", "1.250", 1.25),
        (",", "1", "1.250", 1.25),
        ("\t", "1,0", "1,250", 1.25),
        (";", "1", "1.250,5", 1250.5),
        (";", "1", "1\u00a0250", 1250),
        (";", "1,0", "1.250", None),
        (";", "1", "1.250", None),
        (",", "1", '"1,250"', None),
        ("\t", "1.0", "1,250", None),
    ],
)
def test_a_mark_before_three_digits_is_never_guessed(load, delimiter, probability, reward, value):
    text = f"{HEADER}\ns,a,s,".replace(",", delimiter) + probability + delimiter + reward
    if value is None:
        with pytest.raises(ValueError, match=r"line 2, column 5: .* two ways"):
            load(text)
    else:
        assert load(text).expected_rewards[0, 0] == value


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-3", "lots", r"model\.csv, line 3, column 5: reward 'lots' is not a number"),
        ("-3", "NaN", "line 3, column 5: .* not a finite"),
        ("-3", "1/0", "line 3, column 5"),
        ("-3", "1e308", "line 3: state 'low', action 'go': reward"),
        ("0.25", "-0.25", "line 4, column 4: .* negative"),
        ("0.25", "0.2", "line 2: state 'café', action 'wait': probabilities sum to 0.95"),
        ("0.25", "0,25", "line 4: this row has 7 cells"),
        ("true", "maybe", "line 5, column 6: terminated 'maybe'"),
        ("low,go,café", "low,,café", "line 3, column 2: action '' is empty"),
        ("low,go,café", "low,go,Café", "line 3, column 3: .* letter case"),
        ("low,go,café", 'low,"go,café', "line 3: a quoted cell is left open"),
        ("terminated", "Done", "line 1, column 6: name the column 'done' terminated"),
        ("terminated", "reward", "line 1: there are two columns named reward"),
        ("probability", "p", "line 1: the header has no column named probability"),
        (CLEAN, HEADER, "no rows"),
        (CLEAN, "", "expected a CSV header"),
    ],
)
def test_an_error_gives_the_place_and_the_cause(load, old, new, message):
    with pytest.raises(ValueError, match=message):
        load(CLEAN.replace(old, new))


def test_a_long_file_keeps_its_rewards_and_its_line_numbers(load):
    text = HEADER + "".join(f"\n{i},a,0,1,{i % 2000}.5" for i in range(3000))
    assert load(text).expected_rewards[:, 0].tolist() == [i % 2000 + 0.5 for i in range(3000)]
    with pytest.raises(ValueError, match="line 1702, column 5"):
        load(text.replace("1700.5", "x"))


def test_an_unknown_start_and_a_huge_table_are_refused(load):
    with pytest.raises(ValueError, match="start: no state has the label 'x'"):
        load(CLEAN, start="x")
    with pytest.raises(ValueError, match="past the limit"):
        load(HEADER + "".join(f"\n{i},{i},0,1,0" for i in range(20_000)))


@settings(max_examples=200)
@given(st.integers(0, len(CLEAN)), st.integers(0, 8), st.text(',;"\n\r\0/%.-01e ') | st.text())
def test_any_text_gives_a_model_or_a_value_error(load, at, cut, piece):
    try:
        mdp = load(CLEAN[:at] + piece + CLEAN[at + cut :])
    except ValueError as error:
        message = str(error)
    else:
        assert mdp.to_arrays()[0].sum(axis=2) == pytest.approx(1)
        return
    assert "model.csv" in message
    assert message.isprintable()


labels = st.integers(-2, 3) | st.text('ab é,;"\t\n', max_size=3).map("<{}>".format)
outcomes = st.lists(st.tuples(labels, st.floats(-1e9, 1e9), st.booleans()), min_size=1, max_size=3)
weighted = outcomes.map(lambda rows: [(1 / len(rows), *row) for row in rows])
choices = st.dictionaries(labels, weighted, min_size=1, max_size=3)


@given(st.dictionaries(labels, choices, min_size=1, max_size=3), st.sampled_from(",;\t"))
def test_what_is_written_is_read_back(tmp_path_factory, table, delimiter):
    path = tmp_path_factory.mktemp("written") / "model.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(["state", "action", "probability", "next_state", "reward", "terminated"])
        writer.writerows((s, a, *row) for s in table for a in table[s] for row in table[s][a])
    assert rl.load_mdp(path, gamma=1) == rl.MDP.from_table(table, gamma=1)
