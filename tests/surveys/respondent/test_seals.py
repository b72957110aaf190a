"""What a browser seals, the server opens, and nobody else does."""

from base64 import b64decode

import pytest
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from surveys.models import Answer
from surveys.respondent import seals
from tests.fixtures.study import JOIN, Phone


@pytest.fixture
def seal(live_server, link, new_page):
    link.wave.links.update(is_shared=True)
    page = new_page()
    page.goto(live_server.url + JOIN)
    return lambda *given: page.evaluate("([text, why]) => seal(text, publicKey, why)", given)


def test_a_seal_that_cannot_be_opened_stays_on_the_phone(seal, new_phone, settings):
    def send(sealed):
        return Phone().post(f"{JOIN}save/", {"sealed": sealed, "quietly": 1})

    sealed, own_key = seal(f"block={new_phone().token()}&q1=2", "answers"), settings.SECRET_KEY
    point, nonce, text = sealed.split(".")
    for broken in ("", "é.é.é", sealed[:-8], f"{nonce}.{nonce}.{text}", f"{point}..{text}"):
        assert send(broken)["Civiq-Held"] == "block_unknown"
    settings.SECRET_KEY = "another site's key " * 3
    assert send(sealed)["Civiq-Held"] == "block_unknown"
    settings.SECRET_KEY = own_key
    assert [send(sealed).status_code for _ in range(2)] == [204, 204]
    assert Answer.objects.filter(status="answered").count() == 1


def test_a_drafts_key_opens_only_its_owners_draft(seal):
    def opened(sealed, owner):
        point, nonce, text = sealed.split(".")
        cipher = AESGCM(b64decode(seals.draft_key(point, owner=owner)))
        return cipher.decrypt(b64decode(nonce), b64decode(text), None).decode().strip()

    assert opened(seal("Mi niño 🙂", "draft:ana"), "ana") == "Mi niño 🙂"
    for purpose in ("draft:ben", "answers"):
        with pytest.raises(InvalidTag):
            opened(seal("words", purpose), "ana")
    assert Phone().post(f"{JOIN}draft-key/", {"point": seals.public_key()}).status_code == 400
