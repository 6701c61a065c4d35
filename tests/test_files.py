"""Statements that read other files."""

import pytest
import sympy

import symprob

PATIENTS = "smoker,age,cough\nyes,30,true\nyes,50,true\nno,30,false\nno,30,true\nno,50,false\n"
MAIL = "Topic,text\nspam,Cheap pills\nspam,cheap watches\nwork,meeting now\nsport,match now\n"
BIF = """network n {}
variable A { type discrete [ 2 ] { True, False }; }
probability ( A ) { table 0.3333333, 0.6666666; }
"""


@pytest.fixture
def load(tmp_path):
    def load(text, **files):
        for name, content in {"main_prob": text, **files}.items():
            path = tmp_path / name.replace("__", "/").replace("_", ".")
            path.parent.mkdir(exist_ok=True)
            path.write_text(content, encoding="utf-8")
        return symprob.load(tmp_path / "main.prob")

    return load


def test_a_loaded_file_finds_its_own_files_and_is_cited_by_the_loading_line(load):
    model = load('\nload "sub/one.prob"', sub__one_prob='load "two.prob"\nP(a)', sub__two_prob="\n\n\nP(a) = 1/4")
    assert model.questions == ()
    assert model.ask("P(a)").steps[0].reason == "given (line 2)"


@pytest.mark.parametrize(
    ("text", "files", "place"),
    [
        ('load "main.prob"', {}, "main.prob:1:6: this file is already being loaded"),
        ('load "gone.prob"', {}, "main.prob:1:6: "),
        ('load "bad.prob"', {"bad_prob": "\nP(a) ="}, "bad.prob:2:7: "),
        ('learn "p.csv"', {"p_csv": PATIENTS}, "declare one first"),
        ('network Smoker -> Fever\nlearn "p.csv"', {"p_csv": PATIENTS}, "no column `Fever`"),
        ('P(has("x"))', {}, "needs documents"),
    ],
)
def test_errors(load, text, files, place):
    with pytest.raises(symprob.InputError, match=place):
        load(text, **files)


def test_rescaled_rows_are_counted(load, tmp_path):
    model = load('load "n.bif"', n_bif=BIF)
    assert model.notices == ("n.bif: 1 row that missed 1 only by rounding was rescaled",)
    assert (
        model.ask("P(A = true)").value
        == symprob.load(tmp_path / "n.bif").ask("P(A = True)").value
        == sympy.Rational(1, 3)
    )


def test_data(load):
    model = load('data "p.csv"', p_csv=PATIENTS)
    assert model.ask("P(cough = true | smoker = no)").value == sympy.Rational(1, 3)
    assert list(model.ask("P(smoker)").value) == ["yes", "no"]
    assert model.ask("E[age]").value == 38
    assert model.ask("P(smoker = yes & age > 40)").steps[0].reason == "counting the rows of the data (line 1)"


@pytest.mark.parametrize(("smoothing", "value"), [("", 1), (" smoothing 1", sympy.Rational(3, 4))])
def test_learn(load, smoothing, value):
    model = load(f'network Smoker -> Cough; network Age\nlearn "p.csv"{smoothing}', p_csv=PATIENTS)
    assert model.ask("P(cough | smoker)").value == value
    assert model.ask("P(Age = 30 | smoker)").value == model.ask("P(Age = 30)").value


def test_a_row_with_no_data_stays_unknown(load):
    model = load('network Smoker -> Age, Cough -> Age\nlearn "p.csv"', p_csv=PATIENTS)
    assert model.ask("P(Age = 30 | smoker, ~cough)").status == "undetermined"


def test_documents(load):
    model = load('documents "m.csv"', m_csv=MAIL)
    decided = model.ask('P(spam | has("CHEAP zebra"))')
    assert decided.value == 1
    assert 'no document has "zebra"' in decided.notes[0][0] and "`smoothing 1`" in decided.notes[1][-1]
    assert model.ask('P(spam | ~has("zebra"))').value == sympy.S.Half
    smoothed = load('documents "m.csv" for spam smoothing 1', m_csv=MAIL).ask('P(Topic | has("cheap"))')
    assert smoothed.value == {"spam": sympy.Rational(3, 4), "other": sympy.Rational(1, 4)}
    assert "(2 + 1) / (2 + 2)" in str(smoothed)


@pytest.mark.parametrize(
    ("facts", "question", "value"),
    [
        ('data "t.csv"; P(alarm | sunny) = 0.9; P(alarm | ~sunny) = 0.1', "P(sunny | alarm)", "27/28"),
        ('network Outlook -> Play <- Temp; learn "t.csv"', "P(Play = yes | sunny)", "5/8"),
    ],
)
def test_data_with_gaps_or_further_facts_has_a_derivation(tmp_path, facts, question, value):
    (tmp_path / "t.csv").write_text("Outlook,Temp,Play\nsunny,hot,no\nsunny,cool,yes\nrain,hot,yes\nsunny,hot,yes\n")
    (tmp_path / "m.prob").write_text(facts)
    answer = symprob.load(tmp_path / "m.prob").ask(question)
    assert str(answer.value) == value
    assert "record" not in str(answer) and "solver" not in str(answer)


def test_data_joined_to_a_distribution_can_be_rewritten(tmp_path):
    (tmp_path / "t.csv").write_text("Outlook,Temp\nsunny,hot\nrain,hot\nrain,cool\n")
    (tmp_path / "m.prob").write_text('data "t.csv"; X ~ Bernoulli(1/2); P(b) = 0.5; c := sunny xor b')
    assert symprob.load(tmp_path / "m.prob").ask("rewrite P(X = 1, b | c) by chain").steps


def test_a_column_in_scientific_notation_is_numbers(tmp_path):
    (tmp_path / "t.csv").write_text("Size,Kind\n1.5E+00,a\n2.5E+01,b\n")
    (tmp_path / "m.prob").write_text('data "t.csv"')
    assert str(symprob.load(tmp_path / "m.prob").ask("E[Size]").value) == "53/4"
