from django.apps import AppConfig


class SharingConfig(AppConfig):
    name = "playground.sharing"

    def ready(self) -> None:
        from .conversation import Conversations
        from .subjects import register

        register(Conversations())
