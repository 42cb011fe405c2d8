from django.db import models


class Endpoint(models.Model):
    """A server of the user's own."""

    id = models.SlugField(primary_key=True, max_length=80)
    name = models.CharField(max_length=60)
    base_url = models.CharField(max_length=500)
    formats = models.JSONField(default=list)
    model_names = models.JSONField(default=list)


class SavedKey(models.Model):
    """An encrypted key. It is only ever sent to the origin that it was saved for."""

    provider = models.SlugField(primary_key=True, max_length=80)
    origin = models.CharField(max_length=500)
    sealed = models.TextField()
