from django.apps import AppConfig
from django.db.models.signals import post_delete


class CostsConfig(AppConfig):
    name = "playground.costs"

    def ready(self) -> None:
        from .repricing import forget_endpoint

        post_delete.connect(forget_endpoint, sender="providers.Endpoint")
