// Working through many cases. A key or a tap only marks one, which takes no time. All marks are then previewed together.

import "../styles/review.css";
import { $, button, closest, figure, fill, h, icon } from "./dom.ts";
import type { Intent } from "./intents/index.ts";
import { Memory } from "./memory.ts";
import { propose } from "./previews.ts";
import { viewAddress } from "./routes.ts";
import { on, state } from "./state.ts";

export type Verdict = "accept" | "reject";

const VERDICTS: Verdict[] = ["accept", "reject"];
const kept = new Memory<Record<string, Verdict>>("decisions", 20);
/** The board that each case's element belongs to. */
const boards = new WeakMap<Element, Board>();

interface Case {
  /** It changes whenever the question does, so that an old mark never answers a new question. */
  key: string;
  /** What stands for it in the intent. */
  ref: string;
  element: HTMLElement;
  /** The cases that are marked together by Shift or by a heading's button. */
  group?: string;
}

interface Marked extends Case {
  verdict?: Verdict;
  buttons: HTMLButtonElement[];
}

/** The cases on show, and their marks. */
export class Board {
  readonly #address = viewAddress(state.route);
  readonly #cases: Marked[] = [];
  readonly #intentOf: (accepted: string[], rejected: string[]) => Intent;
  readonly #tally = h("span.quiet.tally", { role: "status" });
  readonly #clear = button("Clear", () => this.#mark(this.#cases), "link");
  readonly #apply = button("Apply…", () => this.apply(), "primary");
  readonly #turners: [button: HTMLButtonElement, leadsSomewhere: boolean][] = [];

  /** Whether the marks have been previewed as they are now. */
  #proposed = false;

  constructor(intentOf: (accepted: string[], rejected: string[]) => Intent) {
    this.#intentOf = intentOf;
  }

  /** Gives the two buttons of the case. Pressing one again takes its mark off. */
  add(given: Case, labels: Record<Verdict, string>) {
    const buttons = VERDICTS.map((verdict) =>
      h(
        `button.plain.${verdict}`,
        { onclick: () => this.#mark([added], added.verdict === verdict ? undefined : verdict) },
        icon(verdict === "accept" ? "check" : "close"),
        labels[verdict],
      ),
    );
    const added: Marked = { ...given, buttons, verdict: kept.get(this.#address)?.[given.key] };
    given.element.classList.add("case");
    boards.set(given.element, this);
    this.#cases.push(added);
    return buttons;
  }

  /** Marks would be left behind on a page that is turned, so they are applied or cleared first. */
  pager(page: number, pages: number, turn: (page: number) => unknown) {
    const turner = (label: string, to: number) => {
      const element = button(label, () => turn(to), "plain");
      this.#turners.push([element, to >= 1 && to <= pages]);
      return element;
    };
    return pages > 1 && [turner("Previous", page - 1), `${page} of ${figure(pages)}`, turner("Next", page + 1)];
  }

  /** For the bar, once all cases have been added. */
  controls() {
    this.#draw();
    return this.#cases.length > 0 && h("div.deciding", {}, this.#tally, this.#clear, this.#apply);
  }

  markRest(group: string | undefined, verdict: Verdict) {
    const undecided = this.#cases.filter((each) => each.group === group && !each.verdict);
    this.#mark(undecided, verdict);
  }

  /** Marks the case that has the focus, and goes on. If none has, it only goes to the first open one in sight. */
  answer(verdict: Verdict | undefined, withRest: boolean) {
    const place = this.#cases.findIndex(({ element }) => element === closest(document.activeElement, ".case"));
    const current = this.#cases[place];
    if (current) this.#mark([current], verdict);
    if (current && !verdict) return;
    if (current && verdict && withRest) this.markRest(current.group, verdict);
    const { top } = $("stage").getBoundingClientRect();
    const open = this.#cases.slice(place + 1).filter((each) => !each.verdict);
    const next = open.find(({ element }) => current || element.getBoundingClientRect().top >= top) ?? open[0];
    next?.element.querySelector<HTMLElement>(".tile")?.focus({ preventScroll: true });
    next?.element.scrollIntoView({ block: "nearest" });
  }

  apply() {
    const [accepted, rejected] = [this.#refs("accept"), this.#refs("reject")];
    this.#proposed = accepted.length + rejected.length > 0;
    if (this.#proposed) propose(this.#intentOf(accepted, rejected));
  }

  /** The marked cases are about to go, and those that follow will start where the first of them is. */
  rewind() {
    if (this.#proposed) this.#cases.find((each) => each.verdict)?.element.scrollIntoView({ block: "nearest" });
  }

  #refs(verdict: Verdict) {
    return this.#cases.filter((each) => each.verdict === verdict).map(({ ref }) => ref);
  }

  #mark(cases: Marked[], verdict?: Verdict) {
    for (const each of cases) each.verdict = verdict;
    this.#proposed = false;
    const marks = this.#cases.flatMap((each) => (each.verdict ? [[each.key, each.verdict]] : []));
    kept.set(this.#address, Object.fromEntries(marks));
    this.#draw();
  }

  #draw() {
    for (const { element, buttons, verdict } of this.#cases) {
      if (element.dataset.verdict === (verdict ?? "")) continue;
      element.dataset.verdict = verdict ?? "";
      for (const each of buttons) each.ariaPressed = String(each.matches(`.${verdict}`));
    }
    const [accepted, rejected] = [this.#refs("accept").length, this.#refs("reject").length];
    const anyMarked = accepted + rejected > 0;
    fill(this.#tally, `${accepted} accepted · ${rejected} rejected · ${this.#cases.length - accepted - rejected} open`);
    this.#apply.disabled = this.#clear.disabled = !anyMarked;
    for (const [turner, leadsSomewhere] of this.#turners) turner.disabled = anyMarked || !leadsSomewhere;
  }
}

export const boardOnShow = () => boards.get($("panel").querySelector(".case") ?? $("panel"));

export const startDecisions = () => on("written", () => boardOnShow()?.rewind());

export function keyHints() {
  const hints = { y: "accept", x: "reject", u: "unmark", a: "apply" };
  return h(
    "span.key-hints.quiet",
    {},
    Object.entries(hints).map(([key, words]) => h("span", {}, h("kbd", {}, key), ` ${words}`)),
  );
}
