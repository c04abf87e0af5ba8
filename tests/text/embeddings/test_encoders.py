"""Named encoders, their 8-bit route, and the cache of their vectors."""

import io
import json
import os
import shutil
import threading
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from onnx import numpy_helper

from lightning_topics import InputError, Scholar, TextDataModule, explore
from lightning_topics.storage.checkpoint_formats import migrate
from lightning_topics.text.embeddings import encoders, integer_encoder, vector_cache
from lightning_topics.text.embeddings.encoders import SentenceEncoder
from lightning_topics.text.embeddings.head_start import head_start
from lightning_topics.text.embeddings.model_files import fingerprint_of
from lightning_topics.text.embeddings.vector_cache import cached_vectors
from lightning_topics.text.embeddings.vectors import VectorSource, as_vectors, embed
from lightning_topics.training import fit_quietly
from tests.corpora import planted_texts

TEXTS = [*planted_texts(12, length=5), *planted_texts(4, length=40), "apple"]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch, tiny_teacher):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    encoders._loaded.cache_clear()


@pytest.fixture
def make_encoder(tmp_path, tiny_teacher):
    """An untrained model, saved as sentence-transformers saves it."""
    from transformers import AutoConfig, AutoModel

    def make(name="mini", kind="bert", mode="mean", seed=0):
        from sentence_transformers import SentenceTransformer

        torch.manual_seed(seed)
        sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
        config = AutoConfig.for_model(kind, vocab_size=60, initializer_range=0.2, pad_token_id=1, **sizes)
        plain = shutil.copytree(tiny_teacher, tmp_path / "plain", dirs_exist_ok=True)
        AutoModel.from_config(config).save_pretrained(plain)
        model = SentenceTransformer(str(plain), device="cpu")
        model.max_seq_length = 30
        model.save(str(folder := tmp_path / "private" / name), create_model_card=False)
        edit(folder / "1_Pooling/config.json", pooling_mode=mode)
        return folder

    return make


def saved(folder, path):
    model = Scholar(4, seed=0)
    fit_quietly(model, TextDataModule(TEXTS, embeddings=folder), max_epochs=1).save_checkpoint(path)
    return model.transform(TEXTS)


@pytest.mark.parametrize(("kind", "mode"), [("bert", "mean"), ("xlm-roberta", "cls"), ("mpnet", "mean")])
def test_integers_agree_with_sentence_transformers_whatever_the_batch(make_encoder, kind, mode):
    encoder = SentenceEncoder.named(make_encoder(kind=kind, mode=mode))
    quick = replace(encoder, integers=True)
    vectors = quick(TEXTS)
    assert encoder.integers or torch.cuda.is_available()
    np.testing.assert_array_equal(vectors, np.vstack([quick([text]) for text in TEXTS]))
    full = replace(encoder, integers=False)(TEXTS)
    assert 0 < np.linalg.norm(vectors - full) < 0.1 * np.linalg.norm(full - full.mean(0))


def test_other_kinds_of_model_go_through_sentence_transformers(make_encoder):
    encoder = SentenceEncoder.named(make_encoder(mode="max"))
    assert not encoder.integers
    assert encoder(TEXTS).shape == (len(TEXTS), 32)


def test_a_checkpoint_holds_no_path_and_takes_only_its_own_encoder(make_encoder, tmp_path, monkeypatch):
    expected = saved(folder := make_encoder(), path := tmp_path / "model.ckpt")
    assert b"private" not in path.read_bytes()

    def shares(**arguments):
        encoders._loaded.cache_clear()
        return Scholar.load_from_checkpoint(path, **arguments).transform(TEXTS)

    assert shares().equal(expected)
    moved = folder.rename(tmp_path / "mini")
    with pytest.raises(InputError, match=r"folder called 'mini'.*not found.*--embeddings"):
        shares()
    other = make_encoder(seed=1)
    with pytest.raises(InputError, match="have changed"):
        shares()
    with pytest.raises(InputError, match="not the encoder that the model was fitted with"):
        shares(embeddings=other)
    with pytest.raises(InputError, match="not the encoder that the model was fitted with"):
        Scholar.load_from_checkpoint(path).transform(TEXTS, other)
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path)
        assert shares().equal(expected)
    assert shares(embeddings=moved).equal(expected)


def test_e5_gets_its_prefix_once_except_in_a_model_of_format_2(make_encoder, tmp_path):
    from sentence_transformers import SentenceTransformer

    encoder = SentenceEncoder.named(folder := make_encoder("e5-small"))
    np.testing.assert_array_equal(
        encoder(["pear", "query: pear"]), replace(encoder, prefix="")(["query: pear"] * 2)
    )
    saved(folder, tmp_path / "model.ckpt")
    old = torch.load(tmp_path / "model.ckpt")
    old["lightning_topics"]["format_version"] = 2
    old["fitted"]["vectors"] = old["fitted"]["schema"].pop("vectors") | {"encoder": str(folder)}
    migrate(old)
    source = VectorSource.from_dict(old["fitted"]["schema"]["vectors"])
    assert "private" not in str(source.to_dict())
    for same in source, source.with_encoder(folder), VectorSource.from_dict(source.to_dict()):
        np.testing.assert_array_equal(same.encoder(TEXTS), SentenceTransformer(str(folder)).encode(TEXTS))


def test_the_cache_is_keyed_by_the_encoders_files(make_encoder, tmp_path, monkeypatch):
    def vectors(folder):
        return TextDataModule(TEXTS, embeddings=folder, cache_dir=tmp_path).rows().vectors()

    first, second = vectors(make_encoder()), vectors(folder := make_encoder(seed=1))
    assert not np.allclose(first, second)
    monkeypatch.setattr("lightning_topics.text.embeddings.vectors._embedded", None)
    np.testing.assert_array_equal(vectors(folder), second)


@pytest.mark.parametrize("file", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_damaged_encoder_is_named(make_encoder, file):
    (damaged := make_encoder() / file).write_bytes(damaged.read_bytes()[:90])
    with pytest.raises(InputError, match=r"mini is damaged"):
        SentenceEncoder.named(damaged.parent)(TEXTS)


@pytest.fixture
def hub_cache(make_encoder, tmp_path, monkeypatch):
    """The snapshot of "own/mini" in a cache of the Hub's, which is out of reach."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    repository = tmp_path / "hub/models--own--mini"
    (repository / "refs").mkdir(parents=True)
    (repository / "refs/main").write_text("a" * 40)
    return shutil.copytree(make_encoder(mode="cls"), repository / "snapshots" / ("a" * 40))


def test_a_hub_model_is_stored_with_its_revision(hub_cache):
    encoder = SentenceEncoder.named("own/mini")
    assert encoder.revision == "a" * 40
    stored = SentenceEncoder(**encoder.to_dict())
    np.testing.assert_array_equal(stored(TEXTS), SentenceEncoder.named(hub_cache)(TEXTS))


def test_a_cache_without_modules_is_not_whole_but_a_fit_on_one_keeps_its_vectors(hub_cache, tmp_path):
    (hub_cache / "modules.json").rename(tmp_path / "modules.json")
    with pytest.raises(InputError, match="lacks modules"):
        SentenceEncoder.named("own/mini")
    stored = SentenceEncoder("own/mini", "a" * 40, fingerprint_of(hub_cache))
    before = stored(TEXTS)
    (tmp_path / "modules.json").rename(hub_cache / "modules.json")
    encoders._loaded.cache_clear()
    np.testing.assert_array_equal(stored(TEXTS), before)
    assert not np.allclose(SentenceEncoder.named("own/mini")(TEXTS), before, atol=0.1)


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_saved_truncate_dim_holds_for_new_fits(make_encoder):
    from sentence_transformers import SentenceTransformer

    edit((folder := make_encoder()) / "config_sentence_transformers.json", truncate_dim=8)
    encoder = SentenceEncoder.named(folder)
    np.testing.assert_allclose(encoder(TEXTS), SentenceTransformer(str(folder)).encode(TEXTS), atol=0.1)
    assert replace(encoder, width=None, integers=True)(TEXTS).shape[1] == 32  # as format 3 stored it


def test_a_text_in_capitals_is_read_in_lower_case_except_by_a_stored_model(make_encoder, monkeypatch):
    encoder, seen, texts = (
        SentenceEncoder.named(make_encoder()),
        [],
        ["KAPI VE İÇECEK", "WIFI IS DOWN", "The US", "NASA"],
    )
    model = SimpleNamespace(encode=lambda texts, **_: seen.append(texts) or np.ones((4, 1)))
    monkeypatch.setattr(encoders, "_loaded", lambda *_: model)
    stored = {name: value for name, value in encoder.to_dict().items() if name != "calms"}
    for one in encoder, SentenceEncoder(**stored):
        one(texts)
    assert seen == [["kapı ve içecek", "wifi is down", "The US", "NASA"], texts]


def test_a_static_model_is_run_and_one_with_its_own_code_is_refused(hub_cache):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer

    edit(hub_cache / "config.json", auto_map={"AutoModel": "modeling.OwnModel"})
    with pytest.raises(InputError, match=r"needs code from its own repository \(modeling.OwnModel"):
        SentenceEncoder.named("own/mini")
    table = StaticEmbedding(Tokenizer.from_file(str(hub_cache / "tokenizer.json")), embedding_dim=6)
    shutil.rmtree(hub_cache)
    (static := SentenceTransformer(modules=[table], device="cpu")).save(
        str(hub_cache), create_model_card=False
    )
    np.testing.assert_array_equal(SentenceEncoder.named("own/mini")(TEXTS), static.encode(TEXTS))


def test_a_sentence_transformer_is_taken_as_its_function(make_encoder):
    from sentence_transformers import SentenceTransformer

    own = SentenceTransformer(str(make_encoder()))
    found = TextDataModule(TEXTS, embeddings=own).rows().vectors()
    np.testing.assert_allclose(found, own.encode(TEXTS), atol=1e-5)


def test_only_a_model_that_needs_the_extra_asks_for_it(make_encoder, monkeypatch):
    plain, other = make_encoder(), make_encoder("other", mode="max")
    monkeypatch.setattr(encoders, "find_spec", lambda name: None)
    assert SentenceEncoder.named(plain)(TEXTS).shape == (len(TEXTS), 32)
    with pytest.raises(InputError, match="pip install sentence-transformers"):
        SentenceEncoder.named(other)(TEXTS)


def test_explore_takes_a_cached_encoder_and_records_it(hub_cache, tmp_path, monkeypatch):
    monkeypatch.setattr("lightning_topics.jobs.fitting.default_encoder.ENGLISH", "own/mini")
    for asked, used in (None, "own/mini"), ("None", "none"):
        out = tmp_path / used.replace("/", "")
        found = explore(planted_texts(60), num_topics=4, refits=0, embeddings=asked, out=out, progress=False)
        assert f"embeddings: {used}\n" in (out / "config.yaml").read_text()
        assert (found.run.tags.embeddings is None) == (used == "none")


def test_the_kernel_that_is_chosen_gives_the_exact_one_s_vectors(make_encoder, monkeypatch):
    encoder = replace(SentenceEncoder.named(make_encoder()), integers=True, paired=False)
    chosen = encoder(TEXTS)
    encoders._loaded.cache_clear()
    monkeypatch.setattr(integer_encoder, "_quick_sums_overflow", lambda: True)
    np.testing.assert_array_equal(encoder(TEXTS), chosen)


def test_neighbouring_weights_cannot_overflow_the_quickest_kernel():
    weight = np.random.default_rng(0).choice([-1.0, 0.3, 1.0], (50, 32)).astype(np.float32)
    for paired in True, False:
        weights = {"a.weight": weight, "a.bias": weight[0]}
        graph = integer_encoder._Graph(weights, {"model_type": "bert"}, paired)
        graph.linear(("values", "scales"), "a")
        pairs = numpy_helper.to_array(graph.constants[0]).astype(int).reshape(16, 2, 50)
        worst = 255 * max(pairs.clip(min=0).sum(1).max(), -pairs.clip(max=0).sum(1).min())
        assert (worst < 2**15) == paired


def test_a_head_start_spares_work_and_changes_no_vector(make_encoder, monkeypatch):
    folder, asked, call = make_encoder(), [], SentenceEncoder.__call__
    if not (encoder := SentenceEncoder.named(folder)).integers:
        pytest.skip("a GPU embeds the texts")
    texts, early = ["goal match", "vote  goal", "match", "senate vote"], threading.Event()
    expected = encoder(texts)

    def recorded(self, batch, device="cpu", threads=0):
        early.set() if threads else asked.extend(batch)
        return call(self, batch, device, threads)

    monkeypatch.setattr(SentenceEncoder, "__call__", recorded)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    with head_start(str(folder), ["GOAL MATCH", "match", "unwanted"], str.lower):
        assert early.wait(60)
        found = embed(lambda: [texts], len(texts), encoder, torch.device("cpu"))
    np.testing.assert_array_equal(found, expected)
    assert sorted(asked) == ["senate vote", "vote  goal"]


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content", [b"", b"1,2\n3,4", npy(np.ones((2, 9)))[:-8], npy(np.array([["a"], ["b"]]))]
)
def test_a_damaged_array_is_named(tmp_path, content):
    (tmp_path / "mine.npy").write_bytes(content)
    with pytest.raises(InputError, match=r"mine.npy is damaged"):
        as_vectors(tmp_path / "mine.npy", 2)


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda old: old[:-9], lambda old: old[:-9] + b"x" + old[-8:]]
)
def test_a_damaged_cache_is_named_and_made_again(tmp_path, damage):
    cached_vectors(tmp_path, "a", lambda: np.eye(3))
    (path := tmp_path / "vectors-a.npy").write_bytes(damage(path.read_bytes()))
    with pytest.warns(UserWarning, match=r"vectors-a.npy are damaged"):
        np.testing.assert_array_equal(cached_vectors(tmp_path, "a", lambda: np.eye(3)), np.eye(3))


def test_the_cache_drops_what_was_used_longest_ago(tmp_path, monkeypatch):
    monkeypatch.setattr(vector_cache, "_MOST_BYTES", 2_000)
    for time, key in enumerate("ab"):
        cached_vectors(tmp_path, key, lambda: np.eye(10))
        os.utime(tmp_path / f"vectors-{key}.npy", (time, time))
    cached_vectors(tmp_path, "a", None)
    cached_vectors(tmp_path, "c", lambda: np.eye(10))
    assert sorted(path.stem for path in tmp_path.glob("*.npy")) == ["vectors-a", "vectors-c"]
