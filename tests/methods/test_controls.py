from zslengine.methods.phrases.controls import shuffled, without_names


def test_names_go_and_visual_words_stay():
    classes = ["009.Brewer_Blackbird", "010.Red_winged_Blackbird", "017.Cardinal"]
    (stripped,) = without_names(classes, ["Unlike Brewer's blackbird or cardinals, the red-winged blackbird is red."])
    assert stripped == "Unlike it or it, the it is red."


def test_no_class_keeps_its_article():
    articles = list("abcde")
    for seed in range(20):
        dealt = shuffled(articles, seed)
        assert sorted(dealt) == articles
        assert all(new != old for new, old in zip(dealt, articles, strict=True))
