// A dialog that opens when the server answers may open in the middle of typing. Those keys must not press its button.

const MODIFIERS = ["Alt", "Control", "Meta", "Shift"];
const MEANT_ELSEWHERE = ["ArrowLeft", "ArrowRight", "Backspace"];

let keystrokes = 0;

addEventListener(
  "keydown",
  ({ key, repeat }) => {
    if (!repeat && !MODIFIERS.includes(key)) keystrokes++;
  },
  true,
);

/** Gives the function that says whether a key has been pressed since. */
export function watchKeys() {
  const before = keystrokes;
  return () => keystrokes > before;
}

/** Focuses the button. A key that means nothing to it was meant elsewhere, and moves the focus `aside`. */
export function focusUntilTyping(button: HTMLButtonElement, aside: HTMLElement) {
  button.focus();
  button.onkeydown = ({ key, ctrlKey, metaKey }) => {
    const isLetter = key.length === 1 && key !== " " && !ctrlKey && !metaKey;
    if (isLetter || MEANT_ELSEWHERE.includes(key)) aside.focus();
  };
}
