// Everything that the server sends. Refs are strings such as c12, i345, e6, p7 and s8.

/** The answer to each `ask`. A tool that takes too long answers with a `Job` instead. */
export interface Results {
  browse: Browse;
  commit: Written;
  duplicates: Duplicates;
  export: Export;
  history: History | Diff;
  look: Look;
  mark: Written;
  outline: Outline;
  pictures: Pictures;
  preview: Preview;
  pulse: Pulse;
  redo: Written;
  scan: Status;
  search: Search;
  status: Status;
  undo: Written;
}

/** The body of a refusal over HTTP. */
export interface Refusal {
  error: string;
}

export interface Job {
  job: string;
  text: string;
}

export interface Tile {
  ref: string;
  image: string | null;
  count: number;
  name: string | null;
  /** Left, top, width and height. */
  box: [number, number, number, number];
  members?: string[];
  guess?: string;
  note?: string;
  mark?: "moved" | "new" | "out" | "best";
  section?: string;
}

export interface DetailedTile extends Tile {
  parent: string;
  file: string | null;
}

export interface Sheet {
  head: string;
  sheet: string;
  title: string;
  size: [number, number];
  tiles: Tile[];
}

/** A sheet that is laid out for the page's canvas. */
export interface CanvasSheet extends Sheet {
  tiles: DetailedTile[];
  limit: number | null;
  /** The thumbnails of the first screen. */
  pictures: Record<string, string>;
  /** Only while the collection is empty. */
  scan_command?: string;
}

export interface PathStep {
  ref: string;
  name: string | null;
  guess: string | null;
  count: number;
}

export interface Browse extends CanvasSheet {
  /** A horizontal step has none. */
  cluster?: string;
  path: PathStep[];
  total: number;
  page: number;
  pages: number;
}

export interface Search extends CanvasSheet {
  cut: number | null;
  ranked: number;
  clusters: { ref: string; hits: number; count: number }[];
}

export interface DuplicateGroup {
  group: number;
  kind: "exact" | "resized" | "burst";
  best: string;
  reason: string;
  /** One for each of `paths`, the best first. */
  images: string[];
  paths: string[];
}

export interface Duplicates extends Sheet {
  text: string;
  groups: DuplicateGroup[];
  total: number;
  page: number;
  pages: number;
}

export interface ImageDetails {
  ref: string;
  paths: string[];
  guess: string | null;
  width: number;
  height: number;
  format: string;
  taken: string | null;
  offset: string | null;
  camera: string | null;
  rating: number | null;
  keywords: string[];
  tags: string[];
  missing: boolean;
  cluster: string;
  where: string;
  has_location: boolean;
  location?: [number, number];
}

export interface Look extends Sheet {
  text: string;
  details: ImageDetails[];
}

export interface Preview extends Sheet {
  text: string;
  preview: string;
  summary: string;
  notes: string[];
  digest: string;
  moved: number;
  tagged: number;
  untagged: number;
  changed_album: number;
  clusters_touched: number;
  created: string[];
  left: string[];
}

export interface Written {
  head: string;
  text: string;
  event: string;
  digest: string;
  summary: string;
  /** Of a commit. */
  preview?: string;
  /** These are of an undo or a redo. */
  target?: string;
  moved?: number;
  tagged?: number;
  untagged?: number;
}

export interface Export {
  head: string;
  text: string;
  path: string;
  count: number;
  left_out: string[];
  changed: string[];
}

export interface HistoryEvent {
  event: string;
  kind: "change" | "scan" | "rebuild" | "undo" | "redo" | "mark";
  time: string;
  who: string;
  via: "mcp" | "cli" | "page" | "python" | "scan";
  session: string;
  summary: string;
  reason: string;
  target: string | null;
  name: string | null;
  digest: string;
  undone: boolean;
  names: string[];
  effect: string | null;
}

export interface History {
  head: string;
  text: string;
  events: HistoryEvent[];
  total: number;
  page: number;
  pages: number;
}

/** What `history` answers when it is given `diff`. */
export interface Diff extends Sheet {
  text: string;
  added: number;
  removed: number;
  moved: number;
  changed_album: number;
  albums: string[];
}

export interface ScanProgress {
  stage: string;
  done: number;
  total: number;
  rate: number;
}

export interface Album {
  ref: string;
  name: string;
  path: string;
  count: number;
}

export interface Status {
  head: string;
  text: string;
  images: number;
  missing: number;
  waiting: number;
  digest: string;
  descriptor: "color" | "imported" | "semantic";
  model: string | null;
  k: number | null;
  folders: string[];
  scanning: boolean;
  scan: ScanProgress | null;
  problem: string | null;
  read_only: boolean;
  albums: Album[];
  tags: Record<string, number>;
  skipped: { path: string; reason: string }[];
  unreadable: number;
  videos: number;
  other_files: number;
  passed: Record<string, number>;
  excluded: number;
  session: string;
  undo: string | null;
  redo: string | null;
}

export interface OutlineRow {
  ref: string;
  name: string | null;
  guess: string | null;
  count: number;
  image: string | null;
  parent: string;
  depth: number;
  children: number;
}

export interface Outline {
  rows: OutlineRow[];
}

export interface Pictures {
  /** JPEGs in base64, by ref. */
  pictures: Record<string, string>;
}

export interface Pulse {
  head: string;
  scan: ScanProgress | null;
}
