"""The page of all of a member's links, and Revoke."""

from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST
from msgspec import Struct

from playground.accounts.access import MemberRequest, public_address
from playground.accounts.addresses import is_local_address
from playground.sharing.comments import CommentCounts, counts_by_share
from playground.sharing.models import Share
from playground.sharing.publishing import revoke_link, shares_of
from playground.sharing.subjects import Subject

from .lookups import get_subject_or_404

LINKS_A_PAGE = 50


class LinkRow(Struct, frozen=True):
    share: Share
    subject: Subject[Any]
    public_url: str
    comments: CommentCounts

    @property
    def source_url(self) -> str:
        return self.subject.source_url(self.share.key)


@require_GET
def index(request: MemberRequest) -> HttpResponse:
    page = Paginator(shares_of(request.user), LINKS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "sharing/index.html", {"page": page} | link_list_context(request, page))


@require_POST
def revoke(request: MemberRequest, pk: int) -> HttpResponse:
    revoke_link(request.user, pk)
    messages.success(request, _("The link was revoked and no longer works."))
    return redirect("shares")


def link_list_context(request: MemberRequest, shares: Iterable[Share]) -> dict[str, Any]:
    """Return the context of sharing/rows.html."""
    shares = list(shares)
    counts = counts_by_share(shares)
    rows = []
    for share in shares:
        subject = get_subject_or_404(request, share.kind)
        address = public_address(request, share.get_absolute_url())
        rows.append(LinkRow(share, subject, address, counts.get(share.pk, CommentCounts())))
    return {"rows": rows, "is_local": is_local_address(public_address(request, "/"))}
