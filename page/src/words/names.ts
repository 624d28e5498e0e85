// How people are told of clusters, images, times and sizes. None of it holds a ref.

import { counted } from "../dom.ts";
import { type Item, imageCount, isCluster, ROOT } from "../items.ts";

export function labelOf(item: Item) {
  if (!isCluster(item)) return item.file ?? "Image";
  return item.ref === ROOT.ref ? "Library" : (item.name ?? item.guess ?? "Unnamed cluster");
}

export const quoted = (text: string) => `“${text}”`;

/** A cluster inside a sentence. */
export function mention(cluster: Item) {
  if (cluster.ref === ROOT.ref) return "the library";
  if (cluster.name) return quoted(cluster.name);
  return cluster.guess ? `the cluster ${quoted(cluster.guess)}` : "an unnamed cluster";
}

export const wayOf = (path: Item[]) => path.map(labelOf).join(" › ");
export const imagesOf = (items: Item[]) => counted(imageCount(items), "image");
export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** A time without a zone, as a camera's is, stays as its clock showed it. */
export function timeOf(text: string) {
  const time = new Date(text);
  return Number.isNaN(time.getTime()) || !text.includes("T") ? text : WHEN.format(time);
}

export function sizeOf(bytes: number) {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

export function fileAndFolder(path: string) {
  const cut = Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\"));
  return { file: path.slice(cut + 1), folder: path.slice(0, Math.max(cut, 0)) };
}
