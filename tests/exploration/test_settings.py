from lightning_topics.exploration.settings import Settings


def test_spaces_part_stop_words_unless_they_name_a_file(tmp_path):
    (file := tmp_path / "my words.txt").write_text("thank you")
    assert Settings(stop_words=["farm sea", file]).stop_words == ["farm", "sea", str(file)]
