// A dialog that opens when the server answers may open in the middle of typing. Those keys must not press its button.

let keystrokes = 0;

addEventListener(
  "keydown",
  ({ repeat }) => {
    if (!repeat) keystrokes++;
  },
  true,
);

/** Gives the function that says whether a key has been pressed since. */
export function watchKeys() {
  const before = keystrokes;
  return () => keystrokes > before;
}

/** Focuses the button for an Enter or a Tab. Any other first key was meant elsewhere, and moves the focus `aside`. */
export function offerToEnter(button: HTMLButtonElement, aside: HTMLElement) {
  button.focus();
  button.onkeydown = ({ key }) => {
    if (key === "Shift") return;
    button.onkeydown = null;
    if (key !== "Enter" && key !== "Tab") aside.focus();
  };
}
