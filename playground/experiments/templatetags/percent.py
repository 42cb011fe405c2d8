from django import template

register = template.Library()


@register.filter
def percent(share: float) -> str:
    """Without its sign. Only all is 100 and only none is 0, so a share near either gets decimals."""
    return f"{100 * share:.0f}" if 0.01 <= share <= 0.99 else f"{round(100 * share, 3):g}"
