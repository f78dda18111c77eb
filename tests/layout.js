// What a reader would see of a page. The `layout` fixture calls these by name.
({
  // Pairs of texts under `selector` that are printed over each other, leaving out what is clipped away.
  overlaps(selector) {
    const boxes = [];
    for (const root of document.querySelectorAll(selector)) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      for (let node; (node = walker.nextNode()); ) {
        if (!node.data.trim()) continue;
        const range = new Range();
        range.selectNodeContents(node);
        for (let { left, right, top, bottom } of range.getClientRects()) {
          // A line's box is taller than its letters.
          const { fontSize, writingMode } = getComputedStyle(node.parentElement);
          const slack = 0.2 * parseFloat(fontSize);
          if (writingMode.startsWith("vertical")) [left, right] = [left + slack, right - slack];
          else [top, bottom] = [top + slack, bottom - slack];
          for (let outer = node.parentElement; outer; outer = outer.parentElement) {
            const [style, clip] = [getComputedStyle(outer), outer.getBoundingClientRect()];
            if (style.overflowX === "visible") continue;
            [left, right] = [Math.max(left, clip.left), Math.min(right, clip.right)];
            [top, bottom] = [Math.max(top, clip.top), Math.min(bottom, clip.bottom)];
          }
          boxes.push({ node, left, right, top, bottom });
        }
      }
    }
    const share = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]) > 1;
    const collide = (a, b) => a.node !== b.node && share(a, b, "left", "right") && share(a, b, "top", "bottom");
    return boxes.flatMap((a, at) => boxes.slice(0, at).filter((b) => collide(a, b)).map((b) => [b.node.data, a.node.data]));
  },

  // Whether the element is in the window from end to end, with nothing over it.
  inView(selector) {
    const node = document.querySelector(selector);
    const { left, right, top, bottom } = node.getBoundingClientRect();
    const points = [[left + 4, top + 4], [right - 4, bottom - 4]]; // inside any rounded corner
    return points.every(([x, y]) => node.contains(document.elementFromPoint(x, y)));
  },

  fitsWidth: () => document.documentElement.scrollWidth <= document.documentElement.clientWidth,
});
