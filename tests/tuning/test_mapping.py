from math import dist
from xml.etree import ElementTree

from skillsift import Router, Skill
from skillsift.tuning import library_map


def test_kindred_skills_lie_closer_than_strangers_and_labels_stay_text(starter):
    plot = library_map(starter, ["<压缩图片>"])
    at = {label: point for label, _, *point in plot.table.rows}
    assert dist(at["pdf-merge"], at["pdf-to-text"]) < dist(at["pdf-merge"], at["calculator"])
    assert "“<压缩图片>”" in ElementTree.fromstring(plot.svg).itertext()


def test_a_library_of_one_has_a_map():
    assert "nan" not in library_map(Router.load(Skill(name="one", description="Tell the time."))).svg
