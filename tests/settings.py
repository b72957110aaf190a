"""The product's settings, with a throwaway home folder."""

import atexit
import os
import secrets
import shutil
import tempfile
from pathlib import Path

os.environ["CIVIQ_HOME"] = tempfile.mkdtemp(prefix="civiq-tests-")
atexit.register(shutil.rmtree, os.environ["CIVIQ_HOME"], ignore_errors=True)
Path(os.environ["CIVIQ_HOME"], "secret-key").write_text(secrets.token_urlsafe(50))
Path(os.environ["CIVIQ_HOME"], "static").mkdir()

for name in [name for name in os.environ if name.startswith(("CIVIQ_SMTP_", "CIVIQ_MAIL_"))]:
    del os.environ[name]  # Tests never reach a developer's own mail server.

from civiq.settings import *

# A file, as in production, so that threads and locks behave as they do there.
if "DATABASE_URL" not in os.environ:
    DATABASES["default"]["TEST"] = {"NAME": CIVIQ_HOME / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
    # Tests repeat more statements than the usual 128, and each would be compiled again.
    DATABASES["default"]["OPTIONS"]["cached_statements"] = 4096
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
STORAGES["staticfiles"] = {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
WHITENOISE_USE_FINDERS = True
