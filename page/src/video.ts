// A video in the viewer. It plays if the host can fetch it and the browser can decode it. Else its frames are shown.

import "../styles/video.css";
import { h } from "./dom.ts";
import { ask, host, isRefusal } from "./host.ts";
import type { FilmFrame } from "./results.d.ts";
import { lengthOf } from "./words/names.ts";

const urlOf = ({ jpeg }: FilmFrame) => `data:image/jpeg;base64,${jpeg}`;

function framesOf(frames: FilmFrame[], why: string) {
  const figure = (frame: FilmFrame) =>
    h("figure", {}, h("img", { src: urlOf(frame), alt: "" }), h("figcaption.note", {}, lengthOf(frame.seconds)));
  return h(
    "div.film",
    { tabIndex: 0, role: "group", "aria-label": "The video's frames" },
    h("p", {}, why, frames.length > 0 && " These are frames from it."),
    h("div", {}, frames.map(figure)),
  );
}

/** Takes the place of the still picture, if that is a video's and is still on show. `from` is in seconds. */
export async function playInstead(still: HTMLImageElement, image: string, from = 0) {
  // The panel reports a failure.
  const film = await ask("film", { image }).catch(() => undefined);
  if (!film?.is_video) return;
  if (!host.videoAddress) return still.replaceWith(framesOf(film.frames, "Videos don't play in a chat."));
  let address: string;
  try {
    address = await host.videoAddress(image);
  } catch (error) {
    const why = isRefusal(error, "bad_file")
      ? "Its file is away, or has changed since the scan."
      : "It can't be played.";
    return still.replaceWith(framesOf(film.frames, why));
  }
  if (!still.isConnected) return;
  const giveUp = () => {
    video.replaceWith(framesOf(film.frames, "This browser can't play this video."));
    release(video);
  };
  // Firefox focuses its large play button at a click, and then hides it, which leaves the focus on the body.
  const keepFocus = () => document.hasFocus() && document.activeElement === document.body && video.focus();
  const video: HTMLVideoElement = h("video", {
    controls: true,
    playsInline: true,
    preload: "metadata",
    src: `${address}#t=${from}`,
    "aria-label": "Video",
    onerror: giveUp,
    // Where the focus goes is known only after the event.
    onblur: () => setTimeout(keepFocus),
    // A browser that knows only the codec of the sound plays that, and reports no error.
    onloadedmetadata: () => video.videoWidth || giveUp(),
  });
  if (still.src && !from) video.poster = still.src;
  still.replaceWith(video);
}

/** A video that has left the page would hold its connection open, and a browser has only six. */
export function release(video: HTMLVideoElement | null) {
  video?.removeAttribute("src");
  video?.load();
}
