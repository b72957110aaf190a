"""Visit a study's home page as one of its staff."""

from django.test import Client

HOME = "/studies/harbour/"


def visit(user, path=HOME):
    client = Client()
    client.force_login(user)
    page = client.get(path, follow=True)
    assert page.status_code == 200, path
    return page


def titles(user):
    """What the home page asks of a person, with their next step first."""
    return [task.title for task in visit(user).context["tasks"]]
