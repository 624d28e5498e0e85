/* Generated from pibe_mcp/results by `npm run build`. Do not edit. */

export type Sent = Result | Refusal;
export type Result =
  | BackedUp
  | Browsed
  | ClustersFound
  | Committed
  | Compared
  | DeedsTold
  | DuplicatesFound
  | EventOpened
  | EventsListed
  | ExportSize
  | ExportState
  | Exported
  | FilesListed
  | Film
  | Gathered
  | Jpegs
  | ListPage
  | Looked
  | Marked
  | OccasionOpened
  | OccasionsFound
  | Offers
  | Outline
  | PhotoStory
  | PlayablesListed
  | PreviewState
  | Previewed
  | Pulse
  | Readiness
  | Replayed
  | Scanned
  | Searched
  | SessionStep
  | SessionsListed
  | StatusReport
  | StillRunning
  | Storyboard
  | Stretch
  | Suggested
  | TagOrder
  | TimelinePage
  | Turned
  | VectorsImported
  | Verified;

export interface BackedUp {
  kind: "backup";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  path: string;
}
export interface Browsed {
  kind: "browse";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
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
  order?: "date" | "given";
  by?: "date" | "place" | "person";
  periods?: Period[];
  lesser_occasions?: number;
  beyond_period?: number;
  place?: PlaceMeant;
  about?: string;
  standing_note?: string;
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
  kind?: "photo" | "video" | "screenshot";
  duration?: number;
  at?: number;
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
/**
 * The first and the last date in a group.
 */
export interface Period {
  ref: string;
  first: string;
  last: string;
}
/**
 * What `where.place` was taken for. Without a label, the collection has no such place.
 */
export interface PlaceMeant {
  label?: string;
  region?: string;
}
export interface ClustersFound {
  kind: "clusters";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  clusters: Cluster[];
}
export interface Committed {
  kind: "commit";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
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
  undated?: number;
  in_place?: string;
  provisional?: number;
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
  within?: Cluster;
  added: number;
  removed: number;
  moved: number;
  changed_album: number;
  clusters_touched: number;
  albums: AlbumChange[];
  texts: TextChange[];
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
  came_from: Flow[];
  went_to: Flow[];
  rearranged: boolean;
  confirmed?: number;
  unconfirmed?: number;
}
/**
 * So many images that came from an album, or went to it. Without `album`, that is no album.
 */
export interface Flow {
  album?: Cluster;
  count: number;
}
/**
 * An image's caption, an album's description or rule, or a tag's order. The root's is the standing note.
 */
export interface TextChange {
  what: "caption" | "description" | "rule" | "order";
  state: "new" | "gone" | "changed";
  image?: string;
  album?: Cluster;
  tag?: string;
  text?: string;
  former?: string;
  images?: string[];
}
/**
 * One part of a before-and-after. It is listed even if the sheet has no room for it.
 */
export interface ComparedSection {
  title: string;
  tiles: ShownTile[];
  others: Cluster[];
}
export interface DeedsTold {
  kind: "deeds";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  deeds: Deed[];
}
export interface Deed {
  event: string;
  kind: ("change" | "scan" | "rebuild" | "undo" | "redo" | "mark") | ("revert" | "return");
  tally: string;
  name?: string;
  arrived: number;
}
export interface DuplicatesFound {
  kind: "duplicates";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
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
  extras: number;
  settled: number;
  dismissed: number;
  unchecked: number;
  unread: number;
  leaks?: LeakedFiles[];
  page: number;
  pages: number;
}
export interface DuplicateGroup {
  group: number;
  kind: "exact" | "resized" | "version" | "burst";
  best: string;
  reason: string;
  decision?: "settled" | "dismissed";
  images: string[];
  paths: string[];
  sizes: [number, number][];
  albums: (Cluster | null)[];
  roles: ("best" | "extra" | "kept" | "version" | "burst" | "first folder" | "second folder")[];
  kept_because: string[];
}
/**
 * How many files of one folder have a picture that is in the other too.
 */
export interface LeakedFiles {
  folder: string;
  files: number;
}
export interface EventOpened {
  kind: "event";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  opened: HistoryEvent;
  cluster?: string;
  tally: string;
  albums: AlbumChange[];
  texts: TextChange[];
  groups: ImageGroup[];
  page: number;
  pages: number;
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
  reverted_by?: string;
  parts_reverted?: PartTaken[];
  names: string[];
  effects?: Effect[];
  albums?: AlbumChange[];
  texts?: TextChange[];
  reverts?: string[];
  returns_to?: string;
}
/**
 * An event that took back what another did to one album. Without `album`, it was to some images.
 */
export interface PartTaken {
  event: string;
  album?: string;
  name?: string;
}
/**
 * One thing that an event did to an image. `nested` and `named` happened to a cluster that it is in.
 */
export interface Effect {
  what:
    | "moved"
    | "filed"
    | "regrouped"
    | "added"
    | "excluded"
    | "nested"
    | "named"
    | "cover"
    | "edited"
    | "tagged"
    | "untagged"
    | "ordered"
    | "captioned"
    | "uncaptioned"
    | "confirmed"
    | "unconfirmed"
    | "held";
  cluster?: string;
  source?: string;
  album?: Cluster;
  former_album?: Cluster;
  tag?: string;
  text?: string;
  by?: "sort" | "rule";
  sureness?: number;
}
/**
 * Some images to which an event did the same. A move without an album is from or to no album.
 */
export interface ImageGroup {
  what: "moved" | "tagged" | "untagged" | "confirmed" | "unconfirmed" | "held" | "added";
  album?: Cluster;
  former_album?: Cluster;
  tag?: string;
  images: string[];
}
export interface EventsListed {
  kind: "history";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  events: HistoryEvent[];
  total: number;
  page: number;
  pages: number;
  provenance?: Provenance;
  album?: AlbumSubject;
  suggested?: string;
}
export interface Provenance {
  image: string;
  path: Cluster[];
  placed_by: Placing | null;
}
export interface Placing {
  event: string;
  who: string;
  via: string;
  reason: string;
  filed?: Effect;
}
/**
 * An album by its latest name. It has no count if it is gone.
 */
export interface AlbumSubject {
  ref: string;
  name: string;
  count?: number;
}
/**
 * An estimate of what an export would write.
 */
export interface ExportSize {
  kind: "export_size";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  at: string;
  in_order_of?: string;
  images: number;
  files: number;
  bytes?: number;
}
export interface ExportState {
  kind: "export_state";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  report: JobReport;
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
export interface Exported {
  kind: "export";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  path?: string;
  at: string;
  count: number;
  unit: "image" | "event" | "file";
  in_order_of?: string;
  size?: number;
  left_out: string[];
  left_out_reasons: string[];
  changed: string[];
  changed_count: number;
  stayed_behind: string[];
  stayed_behind_reasons: string[];
  stayed_behind_count: number;
}
export interface FilesListed {
  kind: "files";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  files: FileFacts[];
}
export interface FileFacts {
  path: string;
  size: number;
  taken: string | null;
}
export interface Film {
  kind: "film";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  is_video: boolean;
  frames: FilmFrame[];
}
export interface FilmFrame {
  seconds: number;
  jpeg: string;
}
export interface Gathered {
  kind: "gather";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  sheet: string;
  count: number;
}
export interface Jpegs {
  kind: "pictures";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  pictures: {
    [k: string]: string;
  };
}
export interface ListPage {
  kind: "listing";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  albums: ListedAlbum[];
  album_count: number;
  tags: {
    [k: string]: number;
  };
  tag_count: number;
  ordered_tags: string[];
  skipped: SkippedFile[];
  unreadable: number;
  show: "albums" | "tags" | "skipped";
  page: number;
  pages: number;
}
export interface ListedAlbum {
  ref: string;
  name: string;
  path: string;
  count: number;
  heading: string | null;
}
export interface SkippedFile {
  path: string;
  reason: string;
}
export interface Looked {
  kind: "look";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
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
  kind: "photo" | "video" | "screenshot";
  video?: VideoDetails;
  paths: string[];
  guess: string | null;
  width: number;
  height: number;
  format: string;
  taken: string | null;
  offset: string | null;
  dated_by: string | null;
  camera: string | null;
  rating: number | null;
  keywords: string[];
  caption: string | null;
  people: string[];
  favourite: boolean;
  source_albums: string[];
  left_out: string | null;
  tags: string[];
  missing: boolean;
  cluster: string;
  path: Cluster[];
  has_location: boolean;
  place?: PlaceDetails;
  location?: number[];
}
/**
 * Times are in seconds.
 */
export interface VideoDetails {
  duration: number;
  codec: string;
  frames: number[];
  partial: boolean;
}
/**
 * Far from any town there is only a country, and on the open sea not even that.
 */
export interface PlaceDetails {
  label: string;
  town: string | null;
  region: string | null;
  country: string | null;
}
export interface Marked {
  kind: "mark";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  event: string;
  digest: string;
  summary: string;
}
export interface OccasionOpened {
  kind: "occasion";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  group?: ShownTile;
}
export interface OccasionsFound {
  kind: "occasions";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  occasions: Occasion[];
}
export interface Occasion {
  month: string;
  image: string;
  name: string;
  count: number;
  is_trip: boolean;
}
export interface Offers {
  kind: "offers";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  offers: Offer[];
}
export interface Offer {
  topic: "date" | "place" | "person" | "album" | "tag" | "camera" | "caption" | "file";
  label: string;
  value: string;
}
export interface Outline {
  kind: "outline";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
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
/**
 * All of it is true of the version of the tree that was asked for.
 */
export interface PhotoStory {
  kind: "story";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  path: Cluster[];
  tags: string[];
  caption: string | null;
  placed_by: string | null;
  moved_by_preview: boolean;
  events: HistoryEvent[];
}
export interface PlayablesListed {
  kind: "session_list";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  sessions: Playable[];
  total: number;
  pages: number;
}
export interface Playable {
  session: string;
  who: string;
  began: string;
  changes: number;
  tally: string;
}
export interface PreviewState {
  kind: "preview_state";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  state: "open" | "stale" | "accepted" | "taken back";
  tally: string;
  event?: string;
}
export interface Previewed {
  kind: "preview";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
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
  sort?: SortReport;
  actions: number;
  albums: AlbumChange[];
  texts: TextChange[];
  tags_added: {
    [k: string]: number;
  };
  tags_removed: {
    [k: string]: number;
  };
  groups: ImageGroup[];
  page: number;
  pages: number;
}
export interface SortReport {
  albums: SortedAlbum[];
  headings: {
    [k: string]: number;
  };
  filed: number;
  unsure: number;
  nowhere: number;
  nowhere_subjects: {
    [k: string]: string;
  };
  remaining: number;
}
export interface SortedAlbum {
  ref: string;
  name: string | null;
  guess: string | null;
  count: number;
  path: string;
  filed: number;
  unsure: number;
  least_sure: string[];
}
export interface Pulse {
  kind: "pulse";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  scan: ScanProgress | null;
}
export interface ScanProgress {
  stage: string;
  done: number;
  total: number;
  rate: number;
}
export interface Readiness {
  kind: "readiness";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  scanned_once: boolean;
  awaits_model: boolean;
  by_colour: boolean;
}
export interface Replayed {
  kind: "replay";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  carried: number;
  changes: number;
  report: string[];
}
export interface Scanned {
  kind: "scan";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  albums: ListedAlbum[];
  album_count: number;
  tags: {
    [k: string]: number;
  };
  tag_count: number;
  ordered_tags: string[];
  skipped: SkippedFile[];
  unreadable: number;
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
  in_no_album: number;
  albums_to_import: number;
  videos: number;
  live_photos: number;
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
  collecting?: Collecting;
  jobs: JobReport[];
  session: string;
  undo: string | null;
  redo: string | null;
  outcome: "finished" | "running" | "stopped";
  found: Findings;
}
export interface Unanalysed {
  analyser: string;
  reason: string;
  images: number;
}
/**
 * Only for the user's own programs: folders in doubt with their remedies, and rules with their ignore files.
 */
export interface PrivateNames {
  doubts: [string, string][];
  unmatched_rules: [string, string][];
}
/**
 * The albums' rules, what they did with the latest scans' photos, and how many images wait for review in all.
 */
export interface Collecting {
  rules: AlbumRule[];
  collected: Collected[];
  filed: number;
  unsure: number;
  waiting: number;
}
export interface AlbumRule {
  album: Cluster;
  learns: boolean;
  where: {
    [k: string]: unknown;
  };
}
export interface Collected {
  event: string;
  album: Cluster;
  filed: number;
  unsure: number;
  images: string[];
}
/**
 * What scans have found since an event. `skipped` counts files, and the others images.
 */
export interface Findings {
  since: string;
  new: number;
  edited: number;
  moved: number;
  missing: number;
  back: number;
  excluded: number;
  skipped: number;
  skipped_files: SkippedFile[];
  rebuilt: boolean;
}
export interface Searched {
  kind: "search";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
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
  ranks: number;
  varied: boolean;
  hits: number;
  clusters: ClusterOfHits[];
  partly_filled: ClusterOfHits[];
  by_colour: boolean;
  coverage?: Coverage;
  outdated?: boolean;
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
/**
 * A step is a call, with `asked`, or a change, with `event`.
 */
export interface SessionStep {
  kind: "session_step";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  who: string;
  step: number;
  steps: number;
  time: string;
  asked?: Asked;
  seen?: SeenSheet;
  event?: string;
}
/**
 * A call's arguments, as far as a person is told of them. All are empty if the trail has lost them.
 */
export interface Asked {
  tool: string;
  failed: boolean;
  cluster?: Cluster;
  where: {
    [k: string]: unknown;
  };
  text?: string;
  reason?: string;
  verbs: string[];
  order?: string;
  by?: string;
  subtree: boolean;
  sideways: boolean;
  has_examples: boolean;
  further: boolean;
}
export interface SeenSheet {
  /**
   * @minItems 2
   * @maxItems 2
   */
  size: [number, number];
  tiles: ShownTile[];
  at: string;
  preview?: string;
}
export interface SessionsListed {
  kind: "sessions";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  sessions: Session[];
  total: number;
  page: number;
  pages: number;
}
export interface Session {
  session: string;
  who: string;
  via: string;
  began: string;
  ended: string;
  first: string;
  last: string;
  events: number;
  taken_back: number;
  tally: string;
  tallied: number;
  is_callers: boolean;
}
export interface StatusReport {
  kind: "status";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  albums: ListedAlbum[];
  album_count: number;
  tags: {
    [k: string]: number;
  };
  tag_count: number;
  ordered_tags: string[];
  skipped: SkippedFile[];
  unreadable: number;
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
  in_no_album: number;
  albums_to_import: number;
  videos: number;
  live_photos: number;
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
  collecting?: Collecting;
  jobs: JobReport[];
  session: string;
  undo: string | null;
  redo: string | null;
  dates?: DateSpan;
  standing_note?: string;
}
export interface DateSpan {
  earliest: string;
  latest: string;
  undated: number;
}
export interface StillRunning {
  kind: "job";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  job: string;
  tool: string;
}
export interface Storyboard {
  kind: "storyboard";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  path: string;
  calls: number;
  clicks: number;
  "tiles seen": number;
  events: number;
  errors: number;
  duration: string;
}
export interface Stretch {
  kind: "stretch";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  runs: [number, number][];
  last: number;
  total: number;
}
export interface Suggested {
  kind: "suggestions";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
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
  order: "misfiled" | "unsure";
  groups: SuggestedGroup[];
  ranked: number;
  remaining: number;
  preview?: string;
}
/**
 * The tiles of a sheet that are in one album, or in none, and are suggested for the same other.
 */
export interface SuggestedGroup {
  ref: string;
  home: Cluster | null;
  to: Cluster;
  images: string[];
  in_all: number;
}
export interface TagOrder {
  kind: "tag_order";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  images: string[];
}
export interface TimelinePage {
  kind: "timeline";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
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
  total: number;
  sections: TimelineSection[];
}
export interface TimelineSection {
  period: string;
  name: string;
  count: number;
}
export interface Turned {
  kind: "turn";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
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
  undated?: number;
  in_place?: string;
  provisional?: number;
  event: string;
  count: number;
  dimensions: number;
}
export interface Verified {
  kind: "verify";
  head: string;
  undated?: number;
  in_place?: string;
  provisional?: number;
  hash: string;
  digest: string;
  events: number;
  recomputed: boolean;
  estimates_lost?: boolean;
  noted?: string;
}
