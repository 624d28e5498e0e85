// Every screen, in the order of the sidebar.

import { browseScreen } from "./browse.ts";
import { duplicatesScreen } from "./duplicates.ts";
import { peopleScreen, placesScreen } from "./groups.ts";
import { playerScreen } from "./player.ts";
import { reviewScreen } from "./review.ts";
import type { Screen } from "./screen.ts";
import { searchScreen } from "./search.ts";
import { sessionsScreen } from "./sessions.ts";
import { timelineScreen } from "./timeline.ts";

export const SCREENS: Screen[] = [
  browseScreen,
  timelineScreen,
  placesScreen,
  peopleScreen,
  searchScreen,
  reviewScreen,
  duplicatesScreen,
  sessionsScreen,
  playerScreen,
];
