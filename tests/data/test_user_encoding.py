import pickle
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from sslbench import SemiSupervisedClassifier
from sslbench.cli.predict import main
from sslbench.data import text_vectors
from sslbench.data.files.kinds import Kind, kind_of
from sslbench.data.files.user_table import load_file_table
from sslbench.data.text import TextEncoder
from sslbench.data.user_encoding import encoder_of
from sslbench.errors import UserError
from sslbench.labeling import labeler
from sslbench.methods.blend.members import MEMBERS
from sslbench.methods.blend.rows import Rows

FILLERS = "the a box came on time with our order and we had it for lunch that day at home".split()  # noqa: SIM905
OPINIONS = (["awful", "stale", "broken", "refund"], ["lovely", "fresh", "superb", "recommend"])
N, N_LABELED = 500, 60


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def reviews(rng, labels):
    return [" ".join([*rng.choice(FILLERS, 6), *rng.choice(OPINIONS[k], 2)]) for k in labels]


def hidden(labels):
    return np.where(np.arange(len(labels)) < N_LABELED, labels, -1)


def accuracy(frame, labels, method="logistic_regression", **options):
    model = SemiSupervisedClassifier(method, **options).fit(frame, hidden(labels))
    return model.score(frame[N_LABELED:], labels[N_LABELED:])


def table_of(tmp_path, frame, **settings):
    frame.assign(y=np.arange(len(frame)) % 2).to_csv(tmp_path / "table.csv", index=False)
    return load_file_table({"path": tmp_path / "table.csv", "target": "y", **settings})


def test_the_ngrams_give_the_similarities_of_scikit_learns_tfidf(rng):
    texts, new = (reviews(rng, np.arange(n) % 2) for n in (40, 9))
    new[0] += " unheard"
    kinds = [
        TfidfVectorizer(sublinear_tf=True, min_df=2, **settings).fit(texts).transform(new)
        for settings in (
            {"token_pattern": r"\w+", "ngram_range": (1, 2)},
            {"analyzer": "char_wb", "ngram_range": (3, 4)},
        )
    ]
    ours = text_vectors.Ngrams(texts)(new)
    expected = sum((kind @ kind.T).toarray() for kind in kinds)
    np.testing.assert_allclose((ours @ ours.T).toarray(), expected, atol=1e-5)


@pytest.mark.parametrize("texts", [[""], ["", "?!"], ["one text"], ["好吃", "🙂 ok", "a" * 9000]])
def test_any_texts_are_encoded_and_each_by_itself(texts):
    encoder, new = TextEncoder(pd.Series(texts), None), pd.Series([*texts, "", "never seen"])
    together = encoder.transform(new)
    assert np.isfinite(together).all()
    np.testing.assert_allclose(together[[-1]], encoder.transform(new.tail(1)), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "cell", "kind"),
    [
        ("note", "parcel {i} was {size} and came late", Kind.TEXT),
        ("school", "{word} {size} college", Kind.TEXT),
        ("note", "这个产品很好我很喜欢{word}", Kind.TEXT),
        ("answer", "i would say that it was {size}", Kind.CATEGORY),
        ("sample", "sample of the batch number {i}", Kind.CATEGORY),
        ("person", "{word} {word}son", Kind.CATEGORY),
        ("customer_id", "{word} {size} ltd", Kind.CATEGORY),
    ],
)
def test_which_columns_are_text(rng, name, cell, kind):
    words = ["".join(rng.choice(list("abcdefgh"), 6)) for _ in range(300)]
    cells = [cell.format(i=i, word=w, size=("big", "small")[i % 2]) for i, w in enumerate(words)]
    assert kind_of(name, pd.Series(cells)) is kind


@pytest.mark.parametrize("method", ["blend", "logistic_regression", "lightgbm"])
def test_a_table_of_reviews_is_learnt(rng, method):
    labels = rng.integers(2, size=N)
    frame = pd.DataFrame({"review": reviews(rng, labels)})
    frame.loc[[3, 300], "review"] = None
    assert accuracy(frame, labels, method) > 0.85


def test_a_useless_text_costs_blend_little(rng):
    frame = pd.DataFrame(rng.normal(size=(N, 3)), columns=list("abc"))
    labels = (frame.a * frame.b > 0).to_numpy(int)
    with_text = frame.assign(note=reviews(rng, rng.integers(2, size=N)))
    assert accuracy(with_text, labels, "blend") > accuracy(frame, labels, "blend") - 0.03


def test_the_weight_of_a_text_makes_no_member_look_skilled(rng, tmp_path):
    frame = pd.DataFrame({"x": rng.normal(size=N), "note": reviews(rng, rng.integers(2, size=N))})
    table = table_of(tmp_path, frame)
    encoder = encoder_of(table.features, table.contents, "one_hot")
    labels = np.where(np.arange(N) < 160, table.labels, -1)
    rows = Rows(encoder.transform(table.features), labels, 100, 0, encoder.layout)
    right = [member(rows)[1].argmax(1) == rows.labels[rows.held] for member in MEMBERS.values()]
    assert np.mean(right, axis=1).max() < 0.62


def test_other_texts_or_another_model_make_stored_runs_stale(rng, tmp_path):
    frame = pd.DataFrame({"review": sorted(reviews(rng, np.arange(50) % 2))})
    tables = [
        table_of(tmp_path, frame),
        table_of(tmp_path, frame + " indeed"),
        table_of(tmp_path, frame, text_model="other"),
    ]
    assert len({table.checksum for table in tables}) == 3
    assert tables[0].name == tables[1].name != tables[2].name


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize(("part", "least"), [("hour", 12), ("day_of_week", 4), ("month", 7)])
def test_a_date_gives_its_hour_weekday_and_month(rng, tmp_path, part, least, as_text):
    moments = pd.Timestamp("2001-01-01") + pd.to_timedelta(rng.integers(10**7, size=200), "min")
    frame = pd.DataFrame({"at": moments.strftime("%d/%m/%Y %H:%M") if as_text else moments})
    labels = (getattr(moments, part) >= least).astype(int)
    assert accuracy(frame, labels) > 0.85


def test_only_the_parts_of_a_date_that_vary_become_columns(tmp_path):
    table = table_of(
        tmp_path, pd.DataFrame({"monday": pd.date_range("2024", periods=30, freq="7D")})
    )
    assert encoder_of(table.features, table.contents, "one_hot").layout.n_numeric == 2


def test_a_missing_number_is_information(rng):
    labels = rng.integers(2, size=N)
    frame = pd.DataFrame({"income": np.where(labels, np.nan, rng.normal(size=N))})
    assert accuracy(frame, labels) > 0.95


@pytest.mark.parametrize("wild", [9999, 1e12, -1e300])
@pytest.mark.parametrize("row", [0, N - 1])
@pytest.mark.parametrize("mostly_zero", [False, True])
def test_one_wild_cell_changes_nothing(rng, wild, row, mostly_zero):
    frame = pd.DataFrame(rng.normal(size=(N, 2)), columns=["a", "b"])
    labels = (frame.a > 0.3).to_numpy(int)
    frame["a"] *= labels if mostly_zero else 1
    clean = accuracy(frame, labels)
    frame.loc[row, "a"] = abs(wild) if labels[row] else -abs(wild)
    assert accuracy(frame, labels) == pytest.approx(clean, abs=0.02)


@pytest.fixture
def fake_models(monkeypatch):
    """A library whose one model knows the opinions. Returns the texts that it was asked about."""
    asked = []

    def encode(texts, **_):
        asked.extend(texts)
        return np.array(
            [[text.split()[-1] in words for words in OPINIONS] for text in texts], float
        )

    def load(name, device):
        if name != "opinions":
            raise OSError("no such model")
        return SimpleNamespace(encode=encode)

    monkeypatch.setitem(
        sys.modules, "sentence_transformers", SimpleNamespace(SentenceTransformer=load)
    )
    yield asked
    text_vectors._loaded.cache_clear()


def test_predict_asks_the_text_model_once_for_each_text(rng, tmp_path, fake_models):
    labels = rng.integers(2, size=N)
    frame = pd.DataFrame({"review": reviews(rng, labels), "y": hidden(labels)}).replace(-1, None)
    frame.to_csv(path := tmp_path / "reviews.csv", index=False)
    options = "--target y --method logistic_regression --text-model opinions"
    assert main([str(path), *options.split()]) == 0
    assert sorted(fake_models) == sorted(set(frame.review))
    assert (pd.read_csv(tmp_path / "reviews.predicted.csv").prediction == labels).all()


def test_a_text_model_that_cannot_be_had_is_named(rng, fake_models, monkeypatch):
    labels = rng.integers(2, size=N)
    frame = pd.DataFrame({"review": reviews(rng, labels)})
    with pytest.raises(UserError, match="Cannot load the text model 'opinoins': no such model"):
        accuracy(frame, labels, text_model="opinoins")
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(UserError, match=r"sslbench\[text\]"):
        accuracy(frame, labels, text_model="opinions")


def test_a_real_text_model_knows_words_that_the_table_lacks(rng):
    pytest.importorskip("sentence_transformers")
    labels = rng.integers(2, size=100)
    model = SemiSupervisedClassifier(text_model="sentence-transformers/all-MiniLM-L6-v2")
    model.fit(pd.DataFrame({"review": reviews(rng, labels)}), hidden(labels))
    new = pd.DataFrame({"review": ["terrible and damaged", "wonderful and delicious"]})
    assert pickle.loads(pickle.dumps(model)).predict(new).tolist() == [0, 1]


def test_a_long_table_with_text_is_sampled(rng, tmp_path, monkeypatch):
    monkeypatch.setattr(labeler, "TRAINING_TEXTS", 100)
    table = table_of(tmp_path, pd.DataFrame({"review": reviews(rng, np.arange(N) % 2)}))
    table = replace(table, labels=hidden(table.labels))
    assert len(labeler.skipped_rows(table, 0)) == N - N_LABELED - 100
