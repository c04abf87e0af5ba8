from lightning_topics.run.settings import Settings, without_paths


def test_spaces_part_stop_words_unless_they_name_a_file(tmp_path):
    (file := tmp_path / "my words.txt").write_text("thank you")
    assert Settings(stop_words=["farm sea", file]).stop_words == ["farm", "sea", str(file)]


def test_every_text_option_is_a_setting():
    assert Settings(max_df=0.3, min_count=2).as_dict().items() >= {"max_df": 0.3, "min_count": 2}.items()


def test_the_settings_that_are_shown_name_no_folder():
    files = {"codebook": r"C:\Users\ann\book.yaml", "stop_words": ["/home/ann/stop.txt", "and/or"]}
    shown = without_paths(Settings(**files, embeddings="intfloat/e5-small").as_dict())
    assert [shown[name] for name in (*files, "embeddings")] == [
        "book.yaml",
        ["stop.txt", "and/or"],
        "intfloat/e5-small",
    ]
