"""Two people see every wording that a respondent sees."""

import pytest
from django.core.exceptions import PermissionDenied

from items.translations import languages, lookup, progress
from items.translations.screen import start_for
from items.translations.services import approve
from studies.errors import Refused
from tests.fixtures.study import SCALE
from tests.items.translations import ESCALA, TEXTO, reword, translate


def shown(item):
    return lookup.approved([item.current_revision_id], "es").get(item.current_revision_id)


def test_a_different_editor_approves(study, staff, items):
    translation = translate(items[0], staff.editor)
    with pytest.raises(Refused, match="different editor"):
        approve(translation=translation, by=staff.editor)
    with pytest.raises(PermissionDenied):
        approve(translation=translation, by=staff.lead)
    assert shown(items[0]) is None
    for _ in range(2):
        approve(translation=translation, by=staff.editor2)
    assert shown(items[0]) == translation
    assert lookup.approved([items[0].current_revision_id], "ar") == {}
    assert study.audit_trail.filter(action="translation.approved").count() == 1


def test_an_approved_wording_stands_until_its_correction_is_approved(
    study, staff, items, django_assert_num_queries
):
    first = translate(items[0], staff.editor)
    approve(translation=first, by=staff.editor2)
    second = translate(items[0], staff.editor2, "El puerto debe abrir.")
    with django_assert_num_queries(1):
        assert shown(items[0]) == first
    assert progress.counts(study, "es") == {"missing": 2, "waiting": 1, "approved": 0}
    approve(translation=second, by=staff.editor)
    assert shown(items[0]) == second
    assert progress.counts(study, "es") == {"missing": 2, "waiting": 0, "approved": 1}
    with pytest.raises(TypeError, match="never changes"):
        first.save()


def test_a_replaced_wording_cannot_be_approved(staff, items):
    first = translate(items[0], staff.editor)
    translate(items[0], staff.editor, "El puerto debe abrir.")
    with pytest.raises(Refused, match="saved another"):
        approve(translation=first, by=staff.editor2)


@pytest.mark.parametrize(
    ("text", "options", "fault"),
    [
        ("", ESCALA, "text has no translation"),
        ("x" * 5001, ESCALA, "over 5,000"),
        (TEXTO, ESCALA[:4], "Option 5 has no"),
        (TEXTO, ("Sí", "", *ESCALA[2:]), "Option 2 has no"),
        (TEXTO, (*ESCALA, "Otro"), "only 5 options"),
        (TEXTO, ("neutral", *ESCALA[1:]), "are the same"),
    ],
    ids=range(6),
)
def test_a_translation_matches_its_original_part_for_part(staff, items, text, options, fault):
    with pytest.raises(Refused, match=fault):
        translate(items[0], staff.editor, text, options)


def test_a_reworded_original_needs_a_new_translation_and_offers_the_old(staff, items):
    approve(translation=translate(items[0], staff.editor), by=staff.editor2)
    item = reword(items[0], text="Open the harbour.", options=(SCALE[3], "Unsure", SCALE[1]))
    assert shown(item) is None
    start = start_for(item.revision, "es").words
    assert (start.text, start.options) == (TEXTO, (ESCALA[3], "", ESCALA[1]))


def test_a_known_scale_is_prefilled_from_an_approved_translation_first(staff, items):
    approve(translation=translate(items[0], staff.editor), by=staff.editor2)
    translate(items[0], staff.editor, options=tuple("abcde"))
    assert start_for(items[1].revision, "es").words.options == ESCALA
    assert start_for(items[1].revision, "ar").words.options == ("",) * 5
    assert start_for(items[2].revision, "es").words.options == ("",) * 4


def test_a_removed_language_keeps_its_translations(study, staff, items):
    translate(items[0], staff.editor)
    languages.offer(study=study, code="es", is_offered=False, by=staff.lead)
    with pytest.raises(Refused, match="not translated into"):
        translate(items[1], staff.editor)
    for _ in range(2):
        languages.offer(study=study, code="es", is_offered=True, by=staff.lead)
    assert study.other_languages == ["ar", "es"]
    assert progress.counts(study, "es")["waiting"] == 1


@pytest.mark.parametrize("code", ["en", "zh-cn", "klingon", ""])
def test_only_another_known_language_can_be_added(study, staff, code):
    with pytest.raises(Refused, match="from the list"):
        languages.offer(study=study, code=code, is_offered=True, by=staff.lead)
