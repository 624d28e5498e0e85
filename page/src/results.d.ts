/* Generated from pibe_mcp/results by `npm run build`. Do not edit. */

export type Sent = Result | Refusal;
export type Result =
  | BackedUp
  | Browsed
  | Committed
  | Compared
  | DuplicatesFound
  | EventsListed
  | Exported
  | Jpegs
  | Looked
  | Marked
  | Outline
  | Previewed
  | Pulse
  | Replayed
  | Searched
  | StatusReport
  | StillRunning
  | Storyboard
  | Turned
  | VectorsImported
  | Verified;

export interface BackedUp {
  kind: "backup";
  head: string;
  path: string;
}
export interface Browsed {
  kind: "browse";
  head: string;
  sheet: string;
  title: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  size: [number, number];
  tiles: ShownTile[];
  limit?: number;
  pictures?: {
    [k: string]: string;
  };
  cluster?: string;
  path: Cluster[];
  total: number;
  page: number;
  pages: number;
  pruned_to?: string;
  scan_command?: string;
}
export interface ShownTile {
  ref: string;
  image: string | null;
  count: number;
  name: string | null;
  /**
   * @minItems 4
   * @maxItems 4
   */
  box: [number, number, number, number];
  members?: string[];
  guess?: string;
  note?: string;
  mark?: "moved" | "new" | "out" | "best";
  section?: string;
  rank?: number;
  parent?: string;
  file?: string;
  subject?: string;
  taken?: string;
  missing?: boolean;
  home?: Cluster;
  stays?: boolean;
  to?: string;
  caption?: string;
  holds?: Cluster[];
  holds_more?: boolean;
}
export interface Cluster {
  ref: string;
  name: string | null;
  guess: string | null;
  count: number;
}
export interface Committed {
  kind: "commit";
  head: string;
  event: string;
  digest: string;
  summary: string;
  preview: string;
  repeated: boolean;
  next_to_undo: boolean;
}
export interface Compared {
  kind: "diff";
  head: string;
  sheet: string;
  title: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  size: [number, number];
  tiles: ShownTile[];
  first: string;
  second: string;
  earlier: string;
  added: number;
  removed: number;
  moved: number;
  changed_album: number;
  clusters_touched: number;
  albums: AlbumChange[];
  tags_added: {
    [k: string]: number;
  };
  tags_removed: {
    [k: string]: number;
  };
  sections: ComparedSection[];
}
export interface AlbumChange {
  album: Cluster;
  state: "new" | "gone" | "changed";
  former_name?: string;
  new_heading?: Cluster;
  new_cover: boolean;
  gained: number;
  lost: number;
}
/**
 * One part of a before-and-after. It is listed even if the sheet has no room for it.
 */
export interface ComparedSection {
  title: string;
  tiles: ShownTile[];
  others: Cluster[];
}
export interface DuplicatesFound {
  kind: "duplicates";
  head: string;
  sheet: string;
  title: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  size: [number, number];
  tiles: ShownTile[];
  groups: DuplicateGroup[];
  total: number;
  page: number;
  pages: number;
}
export interface DuplicateGroup {
  group: number;
  kind: "exact" | "resized" | "burst";
  best: string;
  reason: string;
  images: string[];
  paths: string[];
  sizes: [number, number][];
  albums: (Cluster | null)[];
}
export interface EventsListed {
  kind: "history";
  head: string;
  events: HistoryEvent[];
  total: number;
  page: number;
  pages: number;
  provenance?: Provenance;
}
export interface HistoryEvent {
  event: string;
  kind: "change" | "scan" | "rebuild" | "undo" | "redo" | "mark";
  time: string;
  who: string;
  via: string;
  session: string;
  summary: string;
  reason: string;
  target: string | null;
  name: string | null;
  digest: string;
  undone: boolean;
  undone_by?: string;
  names: string[];
  effects?: Effect[];
}
/**
 * One thing that an event did to an image. `nested` and `named` happened to a cluster that it is in.
 */
export interface Effect {
  what: "moved" | "regrouped" | "added" | "excluded" | "nested" | "named" | "cover" | "edited" | "tagged" | "untagged";
  cluster?: string;
  source?: string;
  tag?: string;
}
export interface Provenance {
  image: string;
  path: Cluster[];
  placed_by: Placing | null;
}
export interface Placing {
  event: string;
  who: string;
  reason: string;
}
export interface Exported {
  kind: "export";
  head: string;
  path?: string;
  at: string;
  count: number;
  unit: "image" | "event";
  left_out: string[];
  left_out_reasons: string[];
  changed: string[];
  changed_count: number;
}
export interface Jpegs {
  kind: "pictures";
  head: string;
  pictures: {
    [k: string]: string;
  };
}
export interface Looked {
  kind: "look";
  head: string;
  sheet: string;
  title: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  size: [number, number];
  tiles: ShownTile[];
  details: ImageDetails[];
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
  path: Cluster[];
  has_location: boolean;
  location?: number[];
}
export interface Marked {
  kind: "mark";
  head: string;
  event: string;
  digest: string;
  summary: string;
}
export interface Outline {
  kind: "outline";
  head: string;
  rows: OutlineRow[];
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
export interface Previewed {
  kind: "preview";
  head: string;
  sheet: string;
  title: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  size: [number, number];
  tiles: ShownTile[];
  preview: string;
  summary: string;
  notes: string[];
  digest: string;
  moved: number;
  tagged: number;
  untagged: number;
  changed_album: number;
  regrouped: number;
  left_in_other_albums: number;
  clusters_touched: number;
  clusters_added: number;
  clusters_removed: number;
  created: string[];
  left: string[];
  sections: ComparedSection[];
}
export interface Pulse {
  kind: "pulse";
  head: string;
  scan: ScanProgress | null;
}
export interface ScanProgress {
  stage: string;
  done: number;
  total: number;
  rate: number;
}
export interface Replayed {
  kind: "replay";
  head: string;
  carried: number;
  changes: number;
  report: string[];
}
export interface Searched {
  kind: "search";
  head: string;
  sheet: string;
  title: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  size: [number, number];
  tiles: ShownTile[];
  limit?: number;
  pictures?: {
    [k: string]: string;
  };
  order: "best" | "spread" | "outliers";
  cut: number | null;
  ranked: number;
  hits: number;
  clusters: ClusterOfHits[];
  partly_filled: ClusterOfHits[];
  by_colour: boolean;
  coverage?: Coverage;
}
export interface ClusterOfHits {
  ref: string;
  name: string | null;
  guess: string | null;
  count: number;
  hits: number;
}
export interface Coverage {
  embedded: number;
  images: number;
}
export interface StatusReport {
  kind: "status";
  head: string;
  images: number;
  missing: number;
  waiting: number;
  digest: string;
  descriptor: string;
  vectors: string;
  model: string | null;
  k: number | null;
  outgrown: boolean;
  folders: string[];
  absent_folders: string[];
  scanning: boolean;
  scan: ScanProgress | null;
  scan_stopped: boolean;
  added_after: string | null;
  problem: string | null;
  unanalysed: Unanalysed[];
  read_only: boolean;
  albums: ListedAlbum[];
  album_count: number;
  tags: {
    [k: string]: number;
  };
  tag_count: number;
  skipped: SkippedFile[];
  unreadable: number;
  videos: number;
  other_files: number;
  passed: {
    [k: string]: number;
  };
  has_exclusions: boolean;
  excluded: number;
  hidden: number;
  doubts: number;
  doubt_causes: string[];
  unmatched_rules: number;
  private?: PrivateNames;
  scan_command?: string;
  status_command?: string;
  jobs: JobReport[];
  session: string;
  undo: string | null;
  redo: string | null;
}
export interface Unanalysed {
  analyser: string;
  reason: string;
  images: number;
}
export interface ListedAlbum {
  ref: string;
  name: string;
  path: string;
  count: number;
}
export interface SkippedFile {
  path: string;
  reason: string;
}
/**
 * Only for the user's own programs: folders in doubt with their remedies, and rules with their ignore files.
 */
export interface PrivateNames {
  doubts: [string, string][];
  unmatched_rules: [string, string][];
}
/**
 * One that has ended has a result or an error, unless exclusions have changed since.
 */
export interface JobReport {
  job: string;
  tool: string;
  state: "running" | "cancelled" | "failed" | "done";
  done: number;
  total: number;
  result?: Result;
  error?: Refusal;
}
export interface Refusal {
  kind: "refusal";
  code:
    | "bad_argument"
    | "bad_file"
    | "not_found"
    | "ambiguous"
    | "exists"
    | "limit"
    | "no_change"
    | "in_other_albums"
    | "not_allowed"
    | "stale"
    | "other_author"
    | "read_only"
    | "private"
    | "no_model"
    | "damaged"
    | "format"
    | "disk"
    | "stopped"
    | "fault";
  message: string;
  hint: string;
  head?: string;
}
export interface StillRunning {
  kind: "job";
  head: string;
  job: string;
  tool: string;
}
export interface Storyboard {
  kind: "storyboard";
  head: string;
  path: string;
  calls: number;
  clicks: number;
  "tiles seen": number;
  events: number;
  errors: number;
  duration: string;
}
export interface Turned {
  kind: "turn";
  head: string;
  event: string;
  digest: string;
  summary: string;
  direction: "undo" | "redo";
  target: string;
  repeated: boolean;
  notes: string[];
  made_by?: string;
  moved?: number;
  tagged?: number;
  untagged?: number;
}
export interface VectorsImported {
  kind: "vectors";
  head: string;
  event: string;
  count: number;
  dimensions: number;
}
export interface Verified {
  kind: "verify";
  head: string;
  hash: string;
  digest: string;
  events: number;
  recomputed: boolean;
  noted?: string;
}
