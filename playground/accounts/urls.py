from allauth.account import views as allauth
from django.urls import path

from . import views

urlpatterns = [
    path("enter/<str:token>", views.enter, name="enter"),
    path("sign-in", allauth.login, name="account_login"),
]
