// Every session, the latest first: who it was, and what they changed.

import { button, counted, h, technical } from "../dom.ts";
import { ask } from "../host.ts";
import type { Playable } from "../results.d.ts";
import { amend } from "../routes.ts";
import { capitalised, timeOf } from "../words/names.ts";
import { playButton } from "./player.ts";
import { notice, type Screen } from "./screen.ts";

const row = ({ session, who, began, changes, tally }: Playable) =>
  h(
    "li",
    {},
    h(
      "div",
      {},
      h("h2", {}, h("bdi", {}, capitalised(who))),
      h("p", {}, changes ? `${counted(changes, "change")}.` : "No changes.", tally && ` ${capitalised(tally)}.`),
      h("small.quiet", {}, timeOf(began)),
      technical(session),
    ),
    playButton(session, who, began),
  );

export const sessionsScreen: Screen = {
  name: "sessions",
  entries: () => [{ label: "Sessions", icon: "play" }],
  async load(args) {
    const page = Number(args.page ?? 1);
    const { sessions, total, pages } = await ask("session_list", { page });
    return {
      view: { title: "Sessions", size: counted(total, "session") },
      bar: [
        page > 1 && button("Later sessions", () => amend({ page: page - 1 }), "plain"),
        page < pages && button("Earlier sessions", () => amend({ page: page + 1 }), "plain"),
      ],
      panel: total
        ? h("ol.sessions", {}, sessions.map(row))
        : notice("No sessions yet", "What you and your assistant do in the library can be played again here."),
    };
  },
};
