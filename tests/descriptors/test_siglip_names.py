import numpy as np
import pytest

from pibe_mcp.descriptors.siglip.names import subjects, suggest
from pibe_mcp.descriptors.siglip.towers import TextTower
from pibe_mcp.descriptors.siglip.vocabulary import FACETS, LOOKS, Word, read_entries, vocabulary
from tests.descriptors.siglip_model import FOLDER, REFERENCE, needs_model


def row_of(name):
    """A word's singular, or a whole entry."""
    return next(row for row, entry in enumerate(read_entries()) if name in (entry, vocabulary().words[row].singular))


def leaning(targets, cosine):
    common = vocabulary().vectors.mean(axis=0)
    vectors = targets - np.outer(targets @ common / (common @ common), common)
    return vectors * cosine / np.sum(vectors * targets, axis=1, keepdims=True)


def pictures_of(*names, look=None, cosine=0.12):
    """Four vectors for each word that lean towards it as a picture's does, by about that cosine."""
    words = vocabulary()
    vectors = leaning(words.vectors[[row_of(name) for name in names]], cosine)
    if look:
        vectors += leaning(words.looks[[LOOKS.index(look)]], 0.08)
    return vectors.repeat(4, axis=0)


def test_every_word_has_a_vector_and_a_name_of_its_own():
    words = vocabulary()
    names = [word.plural for word in words.words if word.plural]
    assert len(set(names)) == len(names)
    assert len(words.vectors) == len(read_entries()) and len(words.looks) == len(LOOKS)


@needs_model
def test_the_stored_vectors_are_those_of_the_words():
    tower, words = TextTower(FOLDER), vocabulary()
    pairs = [(words.words[row].prompts, words.vectors[row]) for row in (0, len(words.words) // 2, -1)]
    for prompts, stored in [*pairs, (list(FACETS[-1].values())[-1:], words.looks[-1])]:
        fresh = np.mean([tower.embed(prompt) for prompt in prompts], axis=0)
        assert fresh @ stored > 0.99 * np.linalg.norm(fresh) * np.linalg.norm(stored)


@pytest.mark.parametrize(
    ("entry", "singular", "plural"),
    [
        ("a horse", "horse", "horses"),
        ("a watch (wrist)", "watch", "watches"),
        ("a puppy", "puppy", "puppies"),
        ("a donkey", "donkey", "donkeys"),
        ("a mouse/mice (animal)", "mouse", "mice"),
        ("an animal*", "animal", "animals"),
        ("the beach", "beach", "beach"),
        ("ice cream", "ice cream", "ice cream"),
        ("(a boy)", "", ""),
    ],
)
def test_an_entry_gives_the_names_of_one_and_of_many(entry, singular, plural):
    assert Word.parse(entry)[:2] == (singular, plural)


def test_a_cluster_of_one_subject_gets_its_plural_and_an_image_its_singular():
    groups = [pictures_of(name) for name in ("horse", "beach", "watch")]
    assert suggest(groups) == ["horses", "beach", "watches"]
    assert subjects(np.stack([group[0] for group in groups])) == ["horse", "beach", "watch"]


def test_a_real_vector_of_a_receipt_is_named():
    assert suggest([REFERENCE["image_vectors"][REFERENCE["names"] == "receipt"].repeat(4, axis=0)]) == ["receipts"]


def test_many_related_subjects_get_the_broader_word():
    assert suggest([pictures_of("violin", "trumpet", "drums", "harp", "piano")]) == ["musical instruments"]


def test_a_mixed_cluster_gets_up_to_three_words_and_the_commonest_first():
    two, three = ["pizza"] + ["giraffe"] * 3, ["volcano", "violin", "violin"] + ["pizza"] * 5
    assert suggest([pictures_of(*two), pictures_of(*three)]) == ["giraffes, pizza", "pizza, violins, volcanoes"]


def test_narrow_words_come_before_a_vague_heading():
    assert suggest([pictures_of("horse", "horse", "parrot", "parrot", "parrot")]) == ["parrots, horses"]


def test_one_stray_image_adds_no_word():
    assert suggest([np.vstack([pictures_of("giraffe"), pictures_of("pizza")[:1]])]) == ["giraffes"]


def test_one_picture_that_is_torn_between_words_gets_their_heading():
    words = vocabulary().vectors
    targets = np.vstack([words[[row_of(name) for name in ("pelican", "heron", "swan")]], words.mean(axis=0)])
    torn = np.linalg.lstsq(targets, np.float32([0.12, 0.12, 0.12, 0]))[0]
    assert suggest([torn[None]]) == ["water birds"]


def test_nobody_is_called_a_man_or_a_girl():
    groups = [pictures_of("(a man)", "(an old woman)"), pictures_of("(a boy)", "(a girl)")]
    assert suggest(groups) == ["people", "children"]
    assert subjects(groups[0][::4]) == ["people", "people"]


def test_a_jumble_gets_no_name():
    jumble = "giraffe", "pizza", "violin", "receipt", "volcano", "tulip", "ferry", "sofa"
    assert suggest([pictures_of(*jumble)]) == [None]


def test_a_subject_far_from_every_word_gets_no_name():
    assert suggest([pictures_of("giraffe", cosine=0.04)]) == [None]
    assert subjects(pictures_of("giraffe", cosine=0.04)[:1]) == [None]


@pytest.mark.parametrize("looks", [("{} in snow", "drawn {}"), ("red {}", "blue {}")])
def test_siblings_of_one_subject_are_told_apart_by_their_look(looks):
    groups = [pictures_of("tractor", look=look) for look in looks]
    assert suggest(groups) == [look.format("tractors") for look in looks]


def test_siblings_of_one_subject_are_told_apart_by_a_second_one():
    tractors = pictures_of("tractor")
    both = pictures_of("tractor", cosine=0.1) + pictures_of("windmill", cosine=0.09)
    assert suggest([tractors, both]) == ["tractors", "tractors, windmills"]


def test_siblings_under_one_heading_get_the_words_that_differ():
    winds = pictures_of("trumpet", "trumpet", "trumpet", "flute", "flute", "flute", "drums", "piano")
    strings = pictures_of("violin", "violin", "violin", "harp", "harp", "harp", "drums", "piano")
    first, second = suggest([winds, strings])
    assert set(first.split(", ")) == {"trumpets", "flutes"} and set(second.split(", ")) == {"violins", "harps"}


def test_the_same_words_are_spelt_in_one_order():
    groups = [pictures_of("giraffe", "giraffe", "giraffe", "pizza", "pizza")]
    groups += [pictures_of("giraffe", "giraffe", "pizza", "pizza", "pizza")]
    assert suggest(groups) == ["giraffes, pizza"] * 2


def test_groups_that_are_empty_or_not_embedded_get_no_name():
    empty, blank = np.empty((0, 768), np.float32), np.zeros((40, 768), np.float32)
    assert suggest([]) == [] and suggest([empty]) == [None]
    assert suggest([empty, blank, pictures_of("pizza")]) == [None, None, "pizza"]
