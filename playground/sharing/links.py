"""The owner's side of sharing: the dialog, the page of all links, Update and Revoke."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from playground.accounts.access import MemberRequest, only_here, public_address
from playground.accounts.models import User

from .forms import ShareForm
from .models import SWITCHES, Share
from .subjects import SUBJECTS, drafted, take

PAGE = 50


def shares_of(user: User) -> QuerySet[Share]:
    """The shares that this user may change."""
    return Share.objects.filter(archive__owner=user, archive__deleted=None).defer("data").order_by("-created")


@require_GET
def index(request: MemberRequest) -> HttpResponse:
    page = Paginator(shares_of(request.user), PAGE).get_page(request.GET.get("page"))
    return render(request, "sharing/index.html", {"page": page} | _listed(request, page))


@require_http_methods(["GET", "POST"])
def dialog(request: MemberRequest, kind: str, key: str) -> HttpResponse:
    """A POST makes a link. A GET that names the audience comes from the form, whose switches have changed."""
    share = drafted(request.user, kind, key)
    data = request.POST if request.method == "POST" else request.GET
    fresh = request.method == "GET" and "audience" not in data
    form = ShareForm({"include": list(SWITCHES), "audience": Share.Audience.ANYONE} if fresh else data)
    head, said = data.get("head", ""), ""
    if form.is_valid() and request.method == "POST":
        take(drafted(request.user, kind, key, **form.terms), head).save()
        said = "The link is ready."
    query = urlencode({"head": head, "include": form.cleaned_data.get("include", [])}, doseq=True)
    context = {"form": form, "head": head, "preview": f"{reverse('share-preview', args=[kind, key])}?{query}"}
    return render(request, "sharing/dialog.html", context | _links_of(request, share, said))


@require_POST
def update(request: MemberRequest, pk: int) -> HttpResponse:
    """The same address and switches, with a new snapshot."""
    share = take(get_object_or_404(shares_of(request.user), pk=pk), request.POST.get("head", ""))
    # A share that was revoked meanwhile must not come back.
    fields = {name: getattr(share, name) for name in ("title", "taken", "pictures", "data")}
    Share.objects.filter(pk=pk).update(**fields)
    return _changed(request, share, "The link now shows the latest version, with the switches it was made with.")


@require_POST
def revoke(request: MemberRequest, pk: int) -> HttpResponse:
    share = get_object_or_404(shares_of(request.user), pk=pk)
    share.delete()
    return _changed(request, share, "The link no longer works.")


def _changed(request: MemberRequest, share: Share, said: str) -> HttpResponse:
    if request.htmx:
        return render(request, "sharing/links.html", _links_of(request, share, said))
    messages.success(request, said)
    return redirect("shares")


def _links_of(request: MemberRequest, share: Share, said: str) -> dict[str, Any]:
    siblings = shares_of(request.user).filter(archive=share.archive_id, kind=share.kind, key=share.key)
    return {"kind": share.kind, "key": share.key, "said": said} | _listed(request, siblings)


def _listed(request: MemberRequest, shares: Iterable[Share]) -> dict[str, Any]:
    rows = [(s, public_address(request, s.get_absolute_url()), SUBJECTS[s.kind].address(s.key)) for s in shares]
    return {"rows": rows, "local": only_here(public_address(request, "/"))}
