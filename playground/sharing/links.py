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
from .models import Share
from .subjects import SUBJECTS, drafted, snapshot_of, take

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
    if request.method == "GET":
        newest = _siblings(request, share).first() or share
        return _dialog(request, share, ShareForm(request.GET) if "audience" in request.GET else ShareForm.like(newest))
    if not (form := ShareForm(request.POST)).is_valid():
        return _dialog(request, share, form)
    form.apply(share)
    take(share, request.POST.get("head", "")).save()
    return _dialog(request, share, ShareForm.like(share), "The link is ready.")


@require_POST
def update(request: MemberRequest, pk: int) -> HttpResponse:
    """A new snapshot at the same address: of what the dialog shows, or else of what followed the last one."""
    share = get_object_or_404(shares_of(request.user), pk=pk)
    if not request.htmx:
        _retake(share, SUBJECTS[share.kind].onward(share.key, snapshot_of(share)))
        return _changed(request, share, "The link now shows the latest version, with the same switches.")
    if not (form := ShareForm(request.POST)).is_valid():
        return _dialog(request, share, form)
    kept = "" if form.apply(share) else " It keeps its own narrower terms, which are now the ones above."
    _retake(share, request.POST.get("head", ""))
    return _dialog(request, share, ShareForm.like(share), f"The link now shows the latest version.{kept}")


@require_POST
def revoke(request: MemberRequest, pk: int) -> HttpResponse:
    share = get_object_or_404(shares_of(request.user), pk=pk)
    share.delete()
    return _changed(request, share, "The link no longer works.")


def _retake(share: Share, place: str) -> None:
    take(share, place)
    # A share that was revoked meanwhile must not come back.
    names = "title", "taken", "pictures", "data", "included", "audience", "expires"
    Share.objects.filter(pk=share.pk).update(**{name: getattr(share, name) for name in names})


def _dialog(request: MemberRequest, share: Share, form: ShareForm, said: str = "") -> HttpResponse:
    head = (request.POST or request.GET).get("head", "")
    query = urlencode({"head": head, "include": form["include"].value() or []}, doseq=True)
    context = {
        "form": form,
        "head": head,
        "preview": f"{reverse('share-preview', args=[share.kind, share.key])}?{query}",
    }
    return render(request, "sharing/dialog.html", context | _links_of(request, share, said))


def _changed(request: MemberRequest, share: Share, said: str) -> HttpResponse:
    if request.htmx:
        return render(request, "sharing/links.html", _links_of(request, share, said))
    messages.success(request, said)
    return redirect("shares")


def _siblings(request: MemberRequest, share: Share) -> QuerySet[Share]:
    return shares_of(request.user).filter(archive=share.archive_id, kind=share.kind, key=share.key)


def _links_of(request: MemberRequest, share: Share, said: str) -> dict[str, Any]:
    return {"kind": share.kind, "key": share.key, "said": said} | _listed(request, _siblings(request, share))


def _listed(request: MemberRequest, shares: Iterable[Share]) -> dict[str, Any]:
    rows = [(s, public_address(request, s.get_absolute_url()), SUBJECTS[s.kind].address(s.key)) for s in shares]
    return {"rows": rows, "local": only_here(public_address(request, "/"))}
