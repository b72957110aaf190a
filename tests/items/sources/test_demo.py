from datetime import timedelta

from django.utils import timezone

from civiq.demo import workshop


def test_the_demos_drafts_quote_their_notes_except_one(study, staff):
    workshop.add_sources(study, {"demo-lead": staff.lead})
    assert study.items.get(current_revision__misquotes=True).revision.passage.startswith("Doulas")
    assert study.items.filter(kind="knowledge").count() == 2
    assert not study.items.exclude(provenance__startswith="Model-written").exists()
    assert not study.sources.exclude(outlet__startswith="Model-written").exists()
    old = study.sources.filter(published_on__lt=timezone.localdate() - timedelta(days=366))
    assert 0 < old.count() < study.sources.count()
