// Keeps a scrolling element at its end while the reader is there, and leaves it alone once they scroll up.
export function follower(element) {
  let atEnd = true;
  let scheduled = false;
  let last = 0;
  element.addEventListener("scroll", () => {
    const top = element.scrollTop;
    const gap = element.scrollHeight - element.clientHeight - top;
    if (gap < 4 || (top > last && gap < 40)) atEnd = true;
    else if (top < last) atEnd = false;
    last = top;
  }, { passive: true });

  function follow() {
    if (scheduled || !atEnd) return;
    scheduled = true;
    requestAnimationFrame(() => {
      scheduled = false;
      if (!atEnd) return;
      element.scrollTop = element.scrollHeight;
      last = element.scrollTop;
    });
  }
  function toEnd() {
    atEnd = true;
    follow();
  }
  return { follow, toEnd };
}
