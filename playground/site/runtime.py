"""Builds the runtime. This is the only place where the folders are wired together."""

from functools import partial

from django.contrib.sessions.backends.db import SessionStore

from playground.accounts import links
from playground.conversations.library import deletion, places, staging
from playground.conversations.library import providers as library_providers
from playground.conversations.search import index
from playground.costs.ledger import budgets, endpoints
from playground.costs.reports import past_days
from playground.experiments.drafts import rows as draft_rows
from playground.experiments.execution import cap, judging, rechecking
from playground.experiments.models import experiment_places, team_archives
from playground.experiments.results.display.shared import SharedResults
from playground.experiments.results.versions import forget_costs, latest_scores
from playground.experiments.suites import providers as suite_providers
from playground.prompts import lookup as prompts
from playground.runs.archive.images import remove_unused_images
from playground.runs.archive.records import places_of_runs, visible_run_ids
from playground.runs.execution import pipeline, submissions
from playground.runs.runtime import Runtime
from playground.sharing.comparison import Comparisons
from playground.sharing.conversation import Conversations
from playground.storage.write_ahead_log import empty_write_ahead_log
from playground.traffic.deletion import RETENTION_SECONDS, delete_expired
from playground.traffic.diagnosis.analysis import backlog
from playground.traffic.pages import figures
from playground.traffic.pages.places import of_sessions
from playground.traffic.pages.shared import SharedSessions
from playground.traffic.sessions import grouping
from playground.traffic.views.logs import answer_paste

TIDY_SECONDS = 30
JUDGE_SECONDS = 3


def build_runtime() -> Runtime:
    runtime = Runtime()

    slots = runtime.slots
    slots.on_run_ended += [index.add_replies, judging.note_endings, grouping.note_endings]
    slots.on_costs_changed += [forget_costs, cap.recount_changed, rechecking.recheck_costs, figures.forget_sums]
    slots.on_costs_changed += [past_days.forget_days]
    slots.on_endpoint_removed += [endpoints.forget_endpoint]
    slots.on_member_added += [budgets.give_default]
    slots.on_member_removed += [partial(pipeline.stop_runs_of_member, runtime)]
    slots.named_providers += [each.named_providers for each in (endpoints, library_providers, suite_providers)]
    slots.named_providers += [prompts.named_providers]
    slots.visible_runs = partial(visible_run_ids, slots)
    slots.team_archives = team_archives
    slots.version_scores = latest_scores
    slots.archive_places += [places.of_conversations, experiment_places, of_sessions]
    slots.run_places = partial(places_of_runs, slots)
    slots.paste_readers += [answer_paste]
    subjects = (Conversations(), Comparisons(), SharedResults(), SharedSessions())
    slots.share_subjects = {subject.kind: subject for subject in subjects}

    runtime.worker.query_every(TIDY_SECONDS, tidy)
    runtime.worker.query_every(staging.RENEW_SECONDS, staging.tend_leases)
    runtime.worker.every(JUDGE_SECONDS, partial(judging.judge_all_abandoned, runtime.worker))
    runtime.worker.query_apart_every(backlog.HURRIED_ROUND_SECONDS, backlog.Rounds().analyse_if_due)
    runtime.worker.query_every(RETENTION_SECONDS, partial(delete_expired, runtime))
    runtime.worker.query_every(figures.SUM_SECONDS, figures.sum_long_sessions)
    runtime.worker.query_every(draft_rows.FORGET_SECONDS, draft_rows.forget_rows)
    runtime.worker.query_every(past_days.SUM_SECONDS, past_days.sum_past_days)
    return runtime


def tidy() -> None:
    """Remove what can no longer be restored and what has expired, and then its traces in the database's log."""
    deletion.remove_past_undo()
    remove_unused_images()
    submissions.remove_old()
    SessionStore.clear_expired()
    links.remove_expired()
    empty_write_ahead_log()
