// Pictures by ref, fetched in batches and kept for a while. They come as data, since a chat's frame can load no URL.

import { h } from "./dom.ts";
import { ask } from "./host.ts";

export const THUMBNAIL = 320;
const BATCH = 40;
const KEPT_CHARACTERS = 40e6;

const kept = new Map<string, string>();
/** The pixels of the picture that each element shows. */
const shownSides = new WeakMap<HTMLImageElement, number>();
let keptCharacters = 0;
let wanted: { element: HTMLImageElement; image: string; side: number }[] = [];
let fetching = 0;

/** Takes in what the server sent: JPEGs in base64, by ref. */
export function keepPictures(pictures: Record<string, string>, side = THUMBNAIL) {
  for (const [image, jpeg] of Object.entries(pictures)) {
    const [key, url] = [`${image} ${side}`, `data:image/jpeg;base64,${jpeg}`];
    keptCharacters += url.length - (kept.get(key)?.length ?? 0);
    kept.delete(key);
    kept.set(key, url);
  }
  for (const [oldest, { length }] of kept) {
    if (keptCharacters <= KEPT_CHARACTERS) break;
    keptCharacters -= length;
    kept.delete(oldest);
  }
}

function show(element: HTMLImageElement, url: string, side: number) {
  element.src = url;
  shownSides.set(element, side);
  return element;
}

async function fetchWanted() {
  // What was scrolled past in the meantime is never fetched.
  wanted = wanted.filter((wish) => wish.element.isConnected).sort((a, b) => a.side - b.side);
  if (!wanted[0] || fetching >= 2) return;
  const { side } = wanted[0];
  // Larger pictures are decoded from the originals, and come one by one.
  const small = wanted.filter((wish) => wish.side === THUMBNAIL).length;
  const batch = wanted.splice(0, Math.min(small, BATCH) || 1);
  fetching += 1;
  queueMicrotask(fetchWanted);
  const images = [...new Set(batch.map((wish) => wish.image))];
  // A failure leaves the tiles blank, and the pulse reports a server that has gone.
  const { pictures } = await ask("pictures", { images, side }).catch(() => ({ pictures: {} }));
  keepPictures(pictures, side);
  for (const { element, image } of batch) {
    const url = kept.get(`${image} ${side}`);
    if (url && side > (shownSides.get(element) ?? 0)) show(element, url, side);
  }
  fetching -= 1;
  fetchWanted();
}

/** The sizes that each element lacks. It asks for them once it is in the page, which may be long after it was made. */
const lacking = new WeakMap<Element, typeof wanted>();
const arrivals = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (!target.isConnected) continue;
    wanted.push(...(lacking.get(target) ?? []));
    arrivals.unobserve(target);
  }
  fetchWanted();
});

/** An image element that fills itself: with the thumbnail first, then at `side` pixels. */
export function picture(image: string | null | undefined, side = THUMBNAIL) {
  const element = h("img", { alt: "", draggable: false });
  if (!image) return element;
  const wishes: typeof wanted = [];
  for (const size of new Set([side, THUMBNAIL])) {
    const url = kept.get(`${image} ${size}`);
    if (url) {
      show(element, url, size);
      break;
    }
    wishes.push({ element, image, side: size });
  }
  lacking.set(element, wishes);
  if (wishes.length) arrivals.observe(element);
  return element;
}

/** A scan may have found a file edited in place. */
export function forgetPictures() {
  kept.clear();
  keptCharacters = 0;
}
