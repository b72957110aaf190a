"""Define Django's settings. Whatever an operator may change comes from the environment."""

import os
from ipaddress import ip_network
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url

from civiq import home, smtp
from studies.errors import Refused

CIVIQ_HOME = home.folder()

# The wheel carries templates and static files inside this package; a checkout has them beside it.
_package = Path(__file__).parent
_assets = _package if (_package / "templates").is_dir() else _package.parent

# The address at which people reach the site, if that is not this machine's loopback.
CIVIQ_URL = os.environ.get("CIVIQ_URL", "").rstrip("/")
if CIVIQ_URL and not CIVIQ_URL.startswith(("http://", "https://")):
    raise Refused(f"CIVIQ_URL is {CIVIQ_URL!r}; start it with https:// or http://.")
# Where it is served on this machine. The server sets this, for itself and for its workers.
CIVIQ_LOCAL_URL = os.environ.get("CIVIQ_LOCAL_URL", "")

# Private networks from which sources may be fetched all the same, such as 10.2.0.0/16.
CIVIQ_FETCH_NETWORKS = os.environ.get("CIVIQ_FETCH_NETWORKS", "")

SECRET_KEY = home.secret(CIVIQ_HOME / "secret-key")
DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", urlsplit(CIVIQ_URL).hostname or "localhost"]
CSRF_TRUSTED_ORIGINS = [CIVIQ_URL] if CIVIQ_URL else []
_has_tls = CIVIQ_URL.startswith("https:")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _has_tls
SECURE_REDIRECT_EXEMPT = ["^health/$", "^static/"]
SECURE_HSTS_SECONDS, SECURE_HSTS_INCLUDE_SUBDOMAINS = 365 * 24 * 3600 * _has_tls, True
# Browsers' preload list is for a whole domain and hard to leave, so it is not ours to ask for.
SILENCED_SYSTEM_CHECKS = ["security.W021"]
# The proxies whose word is taken for a visitor's address and for TLS.
CIVIQ_PROXIES = os.environ.get("CIVIQ_PROXIES", "127.0.0.1,::1")
for _proxy in filter(None, map(str.strip, CIVIQ_PROXIES.split(","))):
    try:
        if CIVIQ_PROXIES != "*":
            ip_network(_proxy)
    except ValueError:
        raise Refused(
            f"CIVIQ_PROXIES holds {_proxy!r}; list addresses or networks, such as 10.2.0.0/16, "
            "with commas between."
        ) from None

REDIS_URL = os.environ.get("REDIS_URL", "")
CIVIQ_ON_QUEUEING = REDIS_URL and "civiq.celery.wake_a_worker"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_otp",
    "django_otp.plugins.otp_static",
    "django_otp.plugins.otp_totp",
    "studies",
    "llms",
    "coins",
    "items",
    "surveys",
    "weighting",
    "governance",
    "scoring",
    "civiq.backups",
]

MIDDLEWARE = [
    "civiq.web.misconfiguration.explain",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "civiq.web.middleware.private_pages",
    "studies.csv_downloads.mark_csv",
    "studies.api.middleware.divert",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_otp.middleware.OTPMiddleware",
    "civiq.web.middleware.limit_uploads",
    "civiq.web.middleware.explain_buttons",
    "studies.accounts.second_factor.middleware.ask_for_code",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

CSRF_FAILURE_VIEW = "surveys.respondent.error_pages.stale_form"
ROOT_URLCONF = "civiq.urls"
# Apart, so that a process loads the API and its libraries only once somebody uses it.
CIVIQ_API_URLCONF = "civiq.api_urls"

REST_FRAMEWORK = {
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["studies.api.parser.LimitedJSONParser"],
    "DEFAULT_AUTHENTICATION_CLASSES": ["studies.api.authentication.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "civiq",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1/(studies/{study}/)?",
    "POSTPROCESSING_HOOKS": ["studies.api.schema.close_requests"],
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "studies.navigation.context",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "studies.tags",
                "surveys.language.tags",
            ],
        },
    }
]
FORM_RENDERER = "studies.forms.Renderer"

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": CIVIQ_HOME / "db.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # Deferred transactions fail, instead of waiting, when two of them start to write.
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            # An answer is on disk before the phone hears "saved"; deleted rows are overwritten.
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
            ),
        },
    }
}
if os.environ.get("DATABASE_URL"):
    try:
        _named = dict(dj_database_url.config(conn_max_age=None, conn_health_checks=True))
    except ValueError:  # The address may hold a password, so it is not repeated.
        raise Refused(
            "DATABASE_URL cannot be read; write it as postgres://USER:PASSWORD@HOST/NAME, "
            "with any punctuation in the password percent-encoded."
        ) from None
    if _named["ENGINE"] == DATABASES["default"]["ENGINE"]:
        DATABASES["default"]["NAME"] = _named["NAME"]
    else:
        DATABASES["default"] = _named
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "studies.User"
# The life of every link to an account. Pages and mail say "three days".
PASSWORD_RESET_TIMEOUT = 3 * 24 * 3600
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 12},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
OTP_TOTP_ISSUER = "civiq"
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "front"

_smtp = smtp.read(os.environ)
EMAIL_BACKEND = (
    "django.core.mail.backends.smtp.EmailBackend" if _smtp.host else "studies.mail.folder.Backend"
)
EMAIL_FILE_PATH = CIVIQ_HOME / "mail"
EMAIL_HOST, EMAIL_PORT, DEFAULT_FROM_EMAIL = _smtp.host, _smtp.port, _smtp.sender
EMAIL_USE_TLS, EMAIL_USE_SSL = _smtp.security == "starttls", _smtp.security == "tls"
EMAIL_HOST_USER = os.environ.get("CIVIQ_SMTP_USER", "")
EMAIL_HOST_PASSWORD = os.environ.get("CIVIQ_SMTP_PASSWORD", "")
EMAIL_TIMEOUT = 20

LANGUAGE_CODE = "en"
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATIC_ROOT = CIVIQ_HOME / "static"
STATICFILES_DIRS = [_assets / "static"]
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "whitenoise.storage.CompressedManifestStaticFilesStorage"},
}

# Uploads always arrive as files on disk, which is what the table reader takes.
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]
# Well above the form's own limit for sources, so that a folder too large gets a clear refusal.
DATA_UPLOAD_MAX_NUMBER_FILES = 500

# Errors only, and no request log: a line per request would say when each respondent answered.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"discreet": {"()": "civiq.logs.Discreet"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "level": "ERROR", "formatter": "discreet"}
    },
    "root": {"handlers": ["stderr"]},
}
