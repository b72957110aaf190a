"""Delete many respondents at once, with every row that belongs to them."""

from collections.abc import Sequence

from django.db.models import ForeignObjectRel

from surveys import sql
from surveys.models import Answer, Block, Respondent


def delete_people(keys: Sequence[int]) -> None:
    """Delete these respondents, inside the caller's transaction.

    Left to itself, Django would load every block in order to find what refers to it, which takes
    longer than the deletion.
    """
    Answer.objects.filter(respondent__in=keys).delete()
    blocks = Block.objects.filter(respondent__in=keys)
    for relation in Block._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel):
            referring = {f"{relation.field.name}__in": blocks}
            relation.field.model._base_manager.filter(**referring).delete()
    sql.run(f"DELETE FROM surveys_block WHERE respondent_id IN ({sql.marks(keys)})", *keys)
    Respondent.objects.filter(pk__in=keys).delete()
