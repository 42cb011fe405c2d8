"""Django's settings. docs/settings.md lists the variables that change them."""

import hashlib
import zlib
from urllib.parse import urlsplit

from playground.site.configuration import single_sign_on
from playground.site.configuration.environment import (
    PACKAGE,
    ROOT,
    host_in_url,
    open_data_folder,
    public_url,
    seconds,
    secret,
    setting,
)
from playground.site.configuration.services import cache, channel_layers, database

DATA_DIR = open_data_folder()
PUBLIC_URL = public_url()
DEBUG = setting("PLAYGROUND_DEBUG").lower() in ("1", "true")
SECRET_KEY = secret("PLAYGROUND_SECRET_KEY", DATA_DIR / "secret.key")
ENCRYPTION_KEY = secret("PLAYGROUND_ENCRYPTION_KEY", DATA_DIR / "encryption.key")
READ_TIMEOUT = seconds("PLAYGROUND_READ_TIMEOUT", 900)

# Daphne is not listed, because its app loads Twisted for every command. `playground.site` has its `runserver`.
INSTALLED_APPS = [
    "playground.site",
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
    "playground.images",
    "playground.costs",
    "playground.runs",
    "playground.prompts",
    "playground.conversations",
    "playground.sharing",
    "playground.experiments",
    "playground.experiments.sets",
    "playground.traffic",
    "playground.team",
    "playground.conformance",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "playground.site.appearance.appearance_middleware",
    "playground.accounts.languages.language_middleware",
    "playground.site.repeats.SettleClaims",
    "playground.accounts.cookies.plain_cookie_names",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "playground.accounts.access.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "playground.site.middleware.site_middleware",
    "playground.site.middleware.NotFoundMiddleware",
    "playground.site.repeats.ClaimPosts",
]
ROOT_URLCONF = "playground.site.urls"
ASGI_APPLICATION = "playground.site.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ROOT / "templates"],
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "playground.site.tags",
                "playground.site.assets.tags",
                "playground.site.prepared_tags",
                "playground.site.translation_tags",
                "playground.costs.formatting",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "playground.accounts.access.sign_on_context",
            ],
        },
    }
]
# The templates that higher folders put into lower folders' pages, by the name in `{% slot %}`.
TEMPLATE_SLOTS = {
    "conversation_actions": ["sharing/actions.html"],
    "comparison_actions": ["sharing/comparison_button.html"],
    "selection_actions": ["transfer/export_selected.html"],
    "conversation_menu": ["sharing/menu.html"],
    "reply_actions": ["experiments/sets/add_test_button.html"],
    "compare_actions": ["experiments/from_columns_button.html"],
    "version_actions": ["experiments/from_version_button.html"],
    "import_help": ["traffic/import_offer.html"],
    "inspector_actions": ["traffic/call_actions.html"],
    "after_turns": ["traffic/original.html"],
    "experiment_actions": ["evaluation/download.html"],
    "visibility": ["team/control.html"],
    "editor_scripts": ["conformance/scripts.html"],
    "missing_key": ["conformance/missing_key.html"],
    "refused_key": ["conformance/refused_key.html"],
    "field_evidence": ["conformance/evidence.html"],
    "key_actions": ["conformance/key_actions.html"],
    "provider_card": ["conformance/provider_card.html"],
}

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("es", "Español"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_NAME = "glm_playground_language"
LOCALE_PATHS = [PACKAGE / "language" / "locale"]
FORMAT_MODULE_PATH = "playground.language.locale"
TIME_ZONE = "UTC"

STATICFILES_DIRS = [ROOT / "static"]
# The address changes with the files, so that browsers can keep them for good.
_static_files = sorted((ROOT / "static").rglob("*.*"))
_static_stamps = [(path.name, path.stat().st_mtime, path.stat().st_size) for path in _static_files]
STATIC_URL = f"/static/{zlib.crc32(repr(_static_stamps).encode()):08x}/"

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES = {"default": database(DATA_DIR)}
# Django's `cache` tag uses `template_fragments`. That stays in this process, so an upgrade empties it.
CACHES = {
    "default": cache(),
    "template_fragments": {
        "BACKEND": f"django.core.cache.backends.{'dummy.DummyCache' if DEBUG else 'locmem.LocMemCache'}",
        "LOCATION": "template_fragments",
    },
}
CHANNEL_LAYERS = channel_layers()

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["playground.accounts.sessions.MemberBackend"]
SESSION_ENGINE = "playground.accounts.sessions"
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
ACCOUNT_ADAPTER = "playground.accounts.adapter.AccountAdapter"
ACCOUNT_FORMS = {"login": "playground.accounts.forms.SignInForm"}
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_PRESERVE_USERNAME_CASING = False
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_RATE_LIMITS = {"login": "60/m/ip", "login_failed": "10/m/ip,5/5m/key", "change_password": "10/m/user"}
SOCIALACCOUNT_ADAPTER = "playground.accounts.sso.calls.CallingAdapter"
OIDC_ISSUER = single_sign_on.issuer()
OIDC_CLIENT_ID = setting("PLAYGROUND_OIDC_CLIENT_ID")
OIDC_CLIENT_SECRET = setting("PLAYGROUND_OIDC_CLIENT_SECRET")
OIDC_DOMAINS = single_sign_on.domains()

_uses_https = PUBLIC_URL.startswith("https://")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
_public_host = urlsplit(PUBLIC_URL).hostname
if _public_host:
    ALLOWED_HOSTS.append(host_in_url(_public_host))
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
# All the ports of a host share its cookies, so each installation names its own. A copied data folder is another one.
_installation = hashlib.sha256(f"{SECRET_KEY} {DATABASES['default']['NAME']}".encode()).hexdigest()[:10]
SESSION_COOKIE_NAME = f"glm_playground_session_{_installation}"
CSRF_COOKIE_NAME = f"glm_playground_csrf_{_installation}"
SESSION_COOKIE_AGE = 90 * 24 * 3600
SESSION_COOKIE_SECURE = _uses_https
CSRF_COOKIE_SECURE = _uses_https
CSRF_COOKIE_HTTPONLY = True
if _uses_https:
    # Nothing needs the header. Where the proxy sends it, Django also sends HSTS.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SILENCED_SYSTEM_CHECKS = [
        # The proxy redirects to https. Doing it here would loop without the header, and break /healthz on loopback.
        "security.W008",
        # HSTS for subdomains and the preload list is for whoever owns the domain to decide.
        "security.W005",
        "security.W021",
    ]
    if urlsplit(PUBLIC_URL).port or _public_host == "localhost":
        # HSTS covers every port of a host, so it would break the plain HTTP services beside this one.
        SILENCED_SYSTEM_CHECKS.append("security.W004")
    else:
        SECURE_HSTS_SECONDS = 180 * 24 * 3600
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

# A million-token prompt is 4 to 7 MB. A page that shows it can take sixty times its size.
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000

# Not translated: the log is in English.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "()": "playground.accounts.logs.TokenHidingFormatter",
            "fmt": "{asctime} {levelname} {name}: {message}",
            "style": "{",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.security.RequestDataTooBig": {"level": "CRITICAL"},
    },
}
