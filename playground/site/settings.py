"""Django's settings. docs/settings.md lists the variables that change them."""

import zlib
from urllib.parse import urlsplit

from .environment import ROOT, open_data_folder, public_url, seconds, secret, setting
from .services import cache, channel_layers, database

DATA_DIR = open_data_folder()
PUBLIC_URL = public_url()
DEBUG = setting("PLAYGROUND_DEBUG").lower() in ("1", "true")
SECRET_KEY = secret("PLAYGROUND_SECRET_KEY", DATA_DIR / "secret.key")
ENCRYPTION_KEY = secret("PLAYGROUND_ENCRYPTION_KEY", DATA_DIR / "encryption.key")
READ_TIMEOUT = seconds("PLAYGROUND_READ_TIMEOUT", 900)

INSTALLED_APPS = [
    "playground.site",
    "daphne",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "allauth",
    "allauth.account",
    "playground.accounts",
    "playground.providers",
    "playground.costs",
    "playground.runs",
    "playground.conversations",
    "playground.sharing",
    "playground.experiments",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "playground.accounts.access.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "playground.site.middleware.guard",
]
ROOT_URLCONF = "playground.site.urls"
ASGI_APPLICATION = "playground.site.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ROOT / "templates"],
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "playground.site.tags", "playground.costs.figures"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
USE_I18N = False
TIME_ZONE = "UTC"

STATICFILES_DIRS = [ROOT / "static"]
# The address changes with the files, so that browsers can keep them for good.
_stamps = [(path.name, path.stat().st_mtime, path.stat().st_size) for path in sorted((ROOT / "static").rglob("*.*"))]
STATIC_URL = f"/static/{zlib.crc32(repr(_stamps).encode()):08x}/"

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES = {"default": database(DATA_DIR)}
CACHES = {"default": cache()}
CHANNEL_LAYERS = channel_layers()

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"

_secure = PUBLIC_URL.startswith("https://")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _public_host := urlsplit(PUBLIC_URL).hostname:
    ALLOWED_HOSTS.append(f"[{_public_host}]" if ":" in _public_host else _public_host)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
# Other apps on localhost share cookies whatever the port.
SESSION_COOKIE_NAME = "glm_playground_session"
CSRF_COOKIE_NAME = "glm_playground_csrf"
SESSION_COOKIE_AGE = 90 * 24 * 3600
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _secure
CSRF_COOKIE_HTTPONLY = True
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

# A million-token prompt in Chinese, percent-encoded, is about 15 MB.
DATA_UPLOAD_MAX_MEMORY_SIZE = 48 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
