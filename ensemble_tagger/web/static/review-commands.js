// Commands run one after another, so that keys typed ahead of the server land where they were meant to.
// After a failure those already waiting are dropped: an Enter must not confirm a tag that was never stored.

import { complain, say } from "./common.js";

let line = Promise.resolve();
let waiting = 0;
let failures = 0;
let draw;

export function afterEachCommand(redraw) {
  draw = redraw;
}

// A command that runs `quietly` is not the user's: it leaves the message and the scrolling alone.
export function run(command, { quietly = false } = {}) {
  const failuresBefore = failures;
  document.body.ariaBusy = Boolean(++waiting);
  line = line.then(async () => {
    try {
      if (!quietly && failures === failuresBefore) say();
      if (quietly || failures === failuresBefore) await command();
    } catch (error) {
      failures++;
      complain(error);
    }
    document.body.ariaBusy = Boolean(--waiting);
    draw({ quietly });
  }).catch(complain);
}

// The second click of a double click would land on whatever the first has brought up.
export function onClick(node, handle) {
  node.addEventListener("click", (event) => event.detail > 1 || handle(event));
}
