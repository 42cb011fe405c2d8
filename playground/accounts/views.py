from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from . import links


@login_not_required
@require_GET
def enter(request: HttpRequest, token: str) -> HttpResponse:
    if user := links.redeem(token):
        login(request, user)
    return redirect("/") if request.user.is_authenticated else render(request, "accounts/used_link.html", status=404)
