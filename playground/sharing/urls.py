from django.urls import path

from . import links, reading

urlpatterns = [
    path("s/<slug:token>", reading.page, name="share"),
    path("s/<slug:token>/images/<slug:digest>", reading.picture, name="share-picture"),
    path("shares", links.index, name="shares"),
    path("shares/<int:pk>/update", links.update, name="share-update"),
    path("shares/<int:pk>/revoke", links.revoke, name="share-revoke"),
    path("shares/of/<slug:kind>/<slug:key>", links.dialog, name="share-dialog"),
    path("shares/of/<slug:kind>/<slug:key>/preview", reading.preview, name="share-preview"),
]
