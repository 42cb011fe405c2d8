from allauth.account import views as allauth
from django.urls import path
from django.views.decorators.http import require_POST

from . import member_views, views

urlpatterns = [
    path("enter/<str:token>", views.enter, name="enter"),
    path("sign-in", allauth.login, name="account_login"),
    path("sign-out", require_POST(allauth.logout), name="account_logout"),
    path("account", views.account, name="account"),
    path("account/members", member_views.index, name="members"),
    path("account/members/<int:pk>/link", member_views.new_link, name="member-link"),
    path("account/members/<int:pk>/remove", member_views.remove, name="member-remove"),
]
