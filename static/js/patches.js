// Applies the patches of playground/rendering/growing.py to an element whose children are the blocks.

const operations = {
  set(block, html) {
    keepingSelection(block, (replacement) => block.replaceWith(replacement), parse(html).firstChild);
  },
  text(block, text) {
    let node = block;
    while (node.lastChild) node = node.lastChild;
    node.appendData(text);
  },
  pieces(block, html) {
    const pieces = block.matches(".pieces") ? block : block.querySelector(".pieces");
    const swap = () => {
      pieces.lastChild?.remove();
      pieces.append(parse(html));
    };
    keepingSelection(block, swap, block, pieces.lastChild);
  },
};

export function applyPatch(container, [operation, index, content]) {
  operations[operation](blockAt(container, index), content);
}

// A late viewer can get a block before the ones above it.
function blockAt(container, index) {
  while (!container.children[index]) container.append(document.createElement("div"));
  return container.children[index];
}

function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

// Reading the selection forces a layout, so it is read when it changes, not for each patch.
let selected = null;
document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  selected = selection.isCollapsed ? null : selection.getRangeAt(0);
});

// An end of the selection that lies in what is removed moves to the same character of what takes its place.
function keepingSelection(block, change, replacement, removed = block) {
  const ends = selected && [
    [selected.startContainer, selected.startOffset],
    [selected.endContainer, selected.endOffset],
  ];
  const counts = ends?.map((end) => (removed?.contains(end[0]) ? charactersBefore(block, end) : null));
  change(replacement);
  if (!counts?.some((count) => count !== null)) return;
  const [start, end] = counts.map((count, i) => (count === null ? ends[i] : positionAfter(replacement, count)));
  getSelection().setBaseAndExtent(...start, ...end);
  selected = getSelection().getRangeAt(0);
}

function charactersBefore(block, [node, offset]) {
  const range = new Range();
  range.setStart(block, 0);
  range.setEnd(node, offset);
  return range.toString().length;
}

function positionAfter(block, count) {
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (count <= node.length) return [node, count];
    count -= node.length;
  }
  return [block, block.childNodes.length];
}
