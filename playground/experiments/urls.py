from django.urls import path

from . import comparing, drafts, keeping, views

urlpatterns = [
    path("experiments", views.index, name="experiments"),
    path("experiments/comparisons", views.comparisons, name="comparisons"),
    path("experiments/new", drafts.new, name="experiment-new"),
    path("experiments/<slug:id>", views.detail, name="experiment"),
    path("experiments/<slug:id>/edit", drafts.edit, name="experiment-edit"),
    path("experiments/<slug:id>/duplicate", drafts.duplicate, name="experiment-duplicate"),
    path("experiments/<slug:id>/pause", views.pause, name="experiment-pause"),
    path("experiments/<slug:id>/resume", views.resume, name="experiment-resume"),
    path("experiments/<slug:id>/delete", views.delete, name="experiment-delete"),
    path("experiments/<slug:id>/results.csv", views.download, name="experiment-csv"),
    path("experiments/<slug:id>/cells/<int:number>", views.cell, name="experiment-cell"),
    path("experiments/<slug:id>/cells/<int:number>/thumb", views.thumb, name="experiment-thumb"),
    path("compare/<slug:id>", comparing.page, name="comparison"),
    path("compare/<slug:id>/delete", comparing.delete, name="comparison-delete"),
    path("compare/<slug:id>/columns/<int:pk>/ending", comparing.ending, name="column-ending"),
    path("compare/<slug:id>/columns/<int:pk>/continue", keeping.go_on, name="column-continue"),
    path("compare/<slug:id>/columns/<int:pk>/preset", keeping.save_preset, name="column-preset"),
    # These take the main screen's whole form.
    path("bench/compare/draw", comparing.draw, name="compare-draw"),
    path("bench/compare/send", comparing.send, name="compare-send"),
    path("bench/compare/experiment", comparing.to_experiment, name="compare-experiment"),
]
