from django.urls import path

from . import inspector_views, stored_views, views

urlpatterns = [
    path("runs/<slug:id>", inspector_views.inspect, name="run"),
    path("runs/<slug:id>/tab/<slug:tab>", inspector_views.inspect, name="run-tab"),
    path("runs/<slug:id>/file/<str:name>", inspector_views.download, name="run-file"),
    path("runs/<slug:id>/stop", views.stop, name="run-stop"),
    path("runs/<slug:id>/feed", views.poll, name="run-feed"),
    path("images", views.upload, name="upload"),
    path("images/<slug:digest>", views.picture, name="picture"),
    path("stored", stored_views.index, name="stored"),
    path("stored/<int:pk>", stored_views.detail, name="stored-detail"),
    path("stored/<int:pk>/items", stored_views.detail, {"items": True}, name="stored-items"),
    path("stored/<int:pk>/delete", stored_views.delete, name="stored-delete"),
]
