from dataclasses import fields

import pytest

from exercises.text import LANGUAGES
from grader.datasets import read_dataset
from reference.settings import Settings
from tests.commands import run, run_json
from tests.tree_problems import TENNIS_FILE, TENNIS_RULES, mark


def saved(tmp_path, text):
    path = tmp_path / "table.csv"
    path.write_text(text, encoding="utf-8")
    return path


def test_tennis_gives_the_chapters_figures():
    solution = run_json("solve", TENNIS_FILE)
    root = solution["working"][0]
    gains = [(split["attribute"], round(split["gain"], 3)) for split in root["candidates"]]
    assert gains == [
        ("outlook", 0.247),
        ("humidity", 0.152),
        ("wind", 0.048),
        ("temperature", 0.029),
    ]
    assert (root["counts"], round(root["impurity"], 3)) == ([5, 9], 0.940)
    assert solution["rules"] == TENNIS_RULES.splitlines()


@pytest.mark.parametrize(
    ("lang", "words"),
    [
        ("en", ["Entropy 0.940", "0.247", "is pure"]),
        ("pt-BR", ["Entropia 0,940", "0,247", "é puro"]),
    ],
)
def test_the_terminal_and_the_page_show_the_working(tmp_path, lang, words):
    text = run("solve", TENNIS_FILE, "--lang", lang).stdout
    run("solve", TENNIS_FILE, "--lang", lang, "--out", tmp_path / "tree.html")
    page = (tmp_path / "tree.html").read_text(encoding="utf-8")
    assert all(word in text and word in page for word in words)
    assert "├─ rain → wind? (2, 3)\n│  ├─ strong → no (2, 0)\n│  └─ weak → yes (0, 3)" in text
    assert "<svg" in page


@pytest.mark.parametrize("lang", LANGUAGES)
def test_its_rules_earn_full_marks_even_between_close_values(tmp_path, lang):
    path = saved(
        tmp_path, "peso líquido;y\n0,3;a\n0,30000000000000004;b\n1,0000000000001;a\n1;b\n2,5;b\n"
    )
    table = read_dataset(path)
    rules = run_json("solve", path, "--lang", lang, "--criterion", "gini")["rules"]
    pinned = {"columns": table.columns, "rows": table.rows}
    assert mark(pinned, "\n".join(rules), criterion="gini").verdict == "correct"


@pytest.mark.parametrize(
    ("option", "value", "leaves", "stop"),
    [
        ("--max-depth", 1, 3, "max_depth"),
        ("--min-samples-split", "0,5", 3, "min_samples_split"),
        ("--min-samples-leaf", 3, 3, "min_samples_leaf"),
        ("--max-leaf-nodes", 4, 4, "max_leaf_nodes"),
        ("--min-impurity-decrease", 0.25, 1, "min_impurity_decrease"),
        ("--ccp-alpha", 0.5, 1, "ccp_alpha"),
    ],
)
def test_each_limit_stops_the_tree_and_is_named(option, value, leaves, stop):
    solution = run_json("solve", TENNIS_FILE, option, value)
    assert len(solution["rules"]) == leaves
    assert stop in {node["stop"] for node in solution["working"]}


def test_every_setting_is_an_option():
    usage = run("solve", "--help").stdout
    assert all(f"--{setting.name.replace('_', '-')} " in usage for setting in fields(Settings))


def test_a_quantity_is_regressed(tmp_path):
    path = saved(tmp_path, "price,area\n1.5,10\n2.5,20\n10,30\n11,40\n18,50\n")
    options = ["solve", path, "--target", "price", "--max-depth", 1]
    assert run_json(*options)["rules"] == ["area <= 25 -> 2", "area > 25 -> 13"]
    assert run_json(*options, "--criterion", "absolute_error")["rules"][1] == "area > 25 -> 11"
    assert "Squared error 36.740" in run(*options).stdout
    drawn = [run_json(*options, "--splitter", "random", "--seed", k)["rules"] for k in (1, 1, 2)]
    assert drawn[0] == drawn[1] != drawn[2]


def test_a_big_tree_says_what_is_left_out(tmp_path):
    path = saved(tmp_path, "id,y\n" + "".join(f"row{k},{'ab'[k % 2]}\n" for k in range(300)))
    text = run("solve", path, "--nodes", 5).stdout
    for words in ("5 nodes nearest to the root are shown, of 301", "300 rules", "and 292 more"):
        assert words in text
    solution = run_json("solve", path)
    assert (len(solution["rules"]), solution["omitted_nodes"]) == (300, 241)


def test_a_name_cannot_steer_the_terminal(tmp_path):
    assert "\x07" not in run("solve", saved(tmp_path, "a\x07,y\np\x07,u\x07\nq,v\n")).stdout


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--criterion", "squared_error"], 1, "needs numbers in the target"),
        (["--target", "nope", "--lang", "pt-BR"], 1, "não tem a coluna “nope”"),
        (["--max-depth", 0], 2, "max_depth must be"),
        (["--ccp-alpha", "nan"], 2, "ccp_alpha must be"),
        (["--min-samples-leaf", "few"], 2, "--min-samples-leaf"),
        (["--out", "table.csv"], 2, "ends in .html"),
    ],
)
def test_bad_options_get_a_message(options, status, message):
    assert message in run("solve", TENNIS_FILE, *options, status=status).stderr
