from django.apps import AppConfig
from django.core import checks


class ProvidersConfig(AppConfig):
    name = "playground.providers"

    def ready(self) -> None:
        from .registry import check_environment

        checks.register(check_environment, "playground")
