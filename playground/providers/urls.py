from django.urls import path

from . import views

urlpatterns = [
    path("providers", views.index, name="providers"),
    path("providers/<slug:id>/key", views.save_key, name="provider-key"),
    path("endpoints/new", views.edit_endpoint, name="endpoint-new"),
    path("endpoints/<slug:id>/edit", views.edit_endpoint, name="endpoint"),
    path("endpoints/<slug:id>/delete", views.delete_endpoint, name="endpoint-delete"),
]
