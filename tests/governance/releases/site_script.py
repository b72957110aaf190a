"""What the tests of restoring do inside a real site, through `civiq django shell`."""

import json
from types import SimpleNamespace

from governance.releases import decisions
from studies.models import Study, User
from tests.governance.fixtures import lines, publish_release


def publish():
    study, ada = Study.objects.get(), User.objects.get(username="ada")
    study.covenants.get_or_create(version=1, text="Ours", forbidden_uses=["All"], agreement="Yes")
    release = publish_release(study, SimpleNamespace(researcher=ada, governance=ada))
    print(json.dumps([release.version, lines(release)]))


def withdraw_first():
    first = Study.objects.get().releases.get(version=1)
    decisions.withdraw(release=first, reason="A key.", by=User.objects.get(username="ada"))


def statuses():
    print(json.dumps(list(Study.objects.get().releases.values_list("status", flat=True))))
