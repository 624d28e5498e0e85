// "Collect new photos": the rule by which an album takes photos after each scan.

import type { Item } from "./items.ts";
import { menu, type Place, toast } from "./overlays.ts";
import type { Action } from "./plans.ts";
import { propose } from "./previews.ts";
import { filters } from "./routes.ts";
import { mention } from "./words/names.ts";
import { filterWords, ruleWords } from "./words/rules.ts";

const ONLY_NEW = "Photos that are in the library already stay where they are.";
const NO_FILTER = "Filter the view first, by a date, a camera or the like. Then choose this again.";

export function offerCollect(place: Place, album: Item) {
  const [{ where }, name] = [filters(), mention(album)];
  const collect = (title: string, fields: Omit<Action, "do">, ...remarks: string[]) =>
    propose({
      title,
      actions: [{ do: "collect", cluster: album.ref, ...fields }],
      remarks,
      refusals: {
        bad_argument: "An album can't collect by this filter. The details say why.",
        no_change: "It collects in that way already.",
        not_allowed: "The album needs three images of its own to learn from. Add some, or collect by a filter.",
      },
    });
  const start = (fields: Omit<Action, "do">, how: string) =>
    collect(`Collect new photos in ${name}`, fields, how, ONLY_NEW);
  const byLook = () => start({}, "It takes new photos that look like its own. The unsure wait in Review.");
  const byFilter = () =>
    where
      ? start({ where, all: true }, `It takes every new photo that passes this filter: ${filterWords(where)}.`)
      : toast(NO_FILTER);
  menu(place, ruleWords(album) ?? "Collect new photos", [
    ["By look", byLook, "Those that look like its images"],
    ["By the current filter", byFilter, where ? filterWords(where) : "No filter is set"],
    ruleWords(album) && ["Off", () => collect(`Stop collecting in ${name}`, { off: true }), "It keeps its images"],
  ]);
}
