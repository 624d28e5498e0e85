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

/** 0:07, 12:30 or 1:02:03. */
export function lengthOf(seconds: number) {
  const [whole, padded] = [Math.round(seconds), (part: number) => String(part % 60).padStart(2, "0")];
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60)];
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole)}`;
}

/** A year, a month or a day, as in 2019-07. Any other text stays as it is. */
export function periodOf(text: string) {
  const date = new Date(text);
  if (!/^\d{4}(-\d\d){1,2}$/.test(text) || Number.isNaN(date.getTime())) return text;
  const day = text.length > 7 ? "numeric" : undefined;
  return date.toLocaleDateString("en-GB", { day, month: "long", year: "numeric", timeZone: "UTC" });
}

export function sizeOf(bytes: number) {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

export function fileAndFolder(path: string) {
  const cut = Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\"));
  return { file: path.slice(cut + 1), folder: path.slice(0, Math.max(cut, 0)) };
}
