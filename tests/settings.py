"""The product's settings, with a throwaway home folder."""

import atexit
import os
import secrets
import shutil
import tempfile
from pathlib import Path

_folder = Path(tempfile.mkdtemp(prefix="civiq-tests-"))
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ["CIVIQ_HOME"] = str(_folder / "home")
(_folder / "home" / "static").mkdir(parents=True)
(_folder / "home" / "secret-key").write_text(secrets.token_urlsafe(50))

for name in [name for name in os.environ if name.startswith(("CIVIQ_SMTP_", "CIVIQ_MAIL_"))]:
    del os.environ[name]  # Tests never reach a developer's own mail server.

from civiq.settings import *

# A file, as in production, so that threads and locks behave as they do there. It lies outside the
# home, which tests search for leaks. Closing any handle on a file drops all of this process's locks
# on it, and the next real command would then delete a write-ahead log that is in use.
if "DATABASE_URL" not in os.environ:
    DATABASES["default"]["TEST"] = {"NAME": _folder / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
    # Tests repeat more statements than the usual 128, and each would be compiled again.
    DATABASES["default"]["OPTIONS"]["cached_statements"] = 4096
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
STORAGES["staticfiles"] = {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
# Each test client has middleware of its own, which would otherwise list every static file first.
WHITENOISE_USE_FINDERS = WHITENOISE_AUTOREFRESH = True
