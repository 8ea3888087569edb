"""Tetrad's knowledge files are understood whole, or refused at a line."""

import pytest

from pcalg_bridge import InputError, Knowledge, read_knowledge
from pcalg_bridge.graphs import for_columns


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "knowledge.txt").write_bytes(text.encode())
        return read_knowledge(tmp_path / "knowledge.txt")

    return read


def test_every_part(read):
    knowledge = read(
        '/knowledge\r\naddtemporal\n\n10 d\n2*  a\tb \n3\n// why\n9 "heart rate"\n10 e\n\n'
        "forbiddirect\nd e\n\nrequiredirect\na d"
    )
    assert knowledge == Knowledge(
        [["a", "b"], ["heart rate"], ["d", "e"]],
        [("a", "b"), ("b", "a")],
        [("a", "d")],
        forbidden_edges=[("d", "e")],
    )
    assert knowledge.notes == ()


def test_an_empty_tier_counts_as_the_next_one(read):
    for text in ("0- a\n2 b\n3 c", "0- a\n1\n2 b\n3 c"):
        assert read(f"addtemporal\n{text}").forbidden_edges == (("a", "b"), ("a", "c"))


def test_a_dash_forbids_the_edges_that_skip_a_tier(read):
    knowledge = read("addtemporal\n1- a\n2 b\n3 c\n4 d")
    assert knowledge.forbidden_edges == (("a", "c"), ("a", "d"))


def test_a_starred_pattern_covers_only_its_own_tier(read):
    knowledge = for_columns(read("addtemporal\n1* w*\n2 w3"), ["w1", "w2", "w3"])
    assert knowledge == Knowledge([["w1", "w2"], ["w3"]], [("w1", "w2"), ("w2", "w1")])


@pytest.mark.parametrize(
    ("lines", "tier", "required", "noted"),
    [
        ("1 a b // before c", "a b", "", ""),
        ('1 a b # before "c', "a b", "", ""),
        ("1 a b #before c", "a b", "", "'#before c' in line 2"),
        ("1 a #kids", "a #kids", "", ""),
        ('1 "#kids" a\n#2 b', "#kids a", "", ""),
        ("1 a\nrequiredirect #sure\na b #not c\n# b c\n//c d", "a", "a b", ""),
        ("1 a\nrequiredirect\na #kids # sure", "a", "a #kids", ""),
        ("1 a\nrequiredirect\n#kids -dP", "a", "", "'#kids -dP' in line 4"),
        ("1 a\nrequiredirect\n#kids -dP #sure", "a", "", "'#kids -dP #sure' in line 4"),
        ("1 a b//before c", "a b", "", ""),
    ],
)
def test_a_comment_holds_no_names_and_a_doubtful_one_is_noted(lines, tier, required, noted, read):
    knowledge = read(f"addtemporal\n{lines}")
    assert knowledge.tiers == (tuple(tier.split()),)
    assert [name for pair in knowledge.required for name in pair] == required.split()
    assert [noted in note for note in knowledge.notes] == ([True] if noted else [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a,b\n1,2", "line 1: expected one of"),
        ("/knowledge\naddtemporal\na b", "line 3: expected a tier's number"),
        ("/knowledge\naddtemporal\n1 a\nforbidirect\na b", "line 4: expected a tier's number"),
        ("/knowledge\nforbiddirect\na b\nrequiredirect\na b", "that edge is forbidden"),
        ('/knowledge\naddtemporal\n1 "a b', "line 3: a quotation mark"),
        ("/knowledge\nforbiddirect\na b c", "line 3: expected two"),
        ("/knowledge\nforbiddirect a b", "line 2: .*of its own"),
        ("/knowledge\nrequiredgroup\na b\nc d", "line 3: 'requiredgroup' is not read"),
        ("/knowledge\naddtemporal\n1 a\n2 b\nrequiredirect\nb a", "knowledge.txt: .*contradicts"),
    ],
)
def test_refusals(text, cause, read):
    with pytest.raises(InputError, match=cause):
        read(text)
